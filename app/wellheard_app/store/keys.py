"""Keys and tokens. Each is 256 random bits, so a plain SHA-256 is all that needs storing."""

import hashlib
import secrets
from collections.abc import Sequence
from typing import Any

from sqlalchemy import Row, bindparam, delete, or_, select
from sqlalchemy.orm import Session

from wellheard_app.errors import not_found
from wellheard_app.store.access import Principal, Role
from wellheard_app.store.changes import next_change
from wellheard_app.store.tables import Key, KeyRole, Token, new_id, now
from wellheard_app.store.teachers import create_teacher, teacher_named

LEARNER_TOKEN_PREFIX = "whl"

_KEY = select(Key.role, Key.id, Key.teacher_id).where(
    Key.hash == bindparam("hash"),
    Key.revoked_at.is_(None),
    # A teacher's key dies with the teacher, as their sign-ins do.
    or_(Key.role != "teacher", Key.teacher_id.is_not(None)),
)
_TOKEN = (
    select(Key.role, Token.key_id, Token.teacher_id, Token.learner_id, Token.class_id)
    .outerjoin_from(Token, Key)
    .where(
        Token.hash == bindparam("hash"),
        Token.kind == bindparam("kind"),
        Token.expires_at > bindparam("now"),
        Key.revoked_at.is_(None),
    )
)


def new_secret(prefix: str) -> str:
    return f"{prefix}_{secrets.token_urlsafe(32)}"


def hash_secret(secret: str) -> str:
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


def create_key(
    session: Session, role: KeyRole, name: str | None = None, teacher_id: str | None = None
) -> tuple[Key, str]:
    """The new key and its secret. A teacher's key makes the teacher, if they are new."""
    secret = new_secret("wh")
    key = Key(id=new_id(), hash=hash_secret(secret), role=role, name=name)
    if role == "teacher":
        next_change(session)
        wanted = teacher_id or f"teacher-{key.id[:6]}"
        key.teacher_id = (teacher_named(session, wanted) or create_teacher(session, wanted)).id
    session.add(key)
    session.flush()
    return key, secret


def create_first_admin_key(session: Session) -> str | None:
    """A secret, unless there has ever been an admin key."""
    next_change(session)
    if session.scalar(select(Key.id).where(Key.role == "admin").limit(1)):
        return None
    return create_key(session, "admin", "first admin key")[1]


def list_keys(session: Session) -> Sequence[Key]:
    return session.scalars(select(Key).order_by(Key.created_at)).all()


def rotate_key(session: Session, key_id: str) -> tuple[Key, str]:
    """Gives a key a new secret. A revoked key comes back into use, with none of its tokens."""
    key = _find_key(session, key_id)
    secret = new_secret("wh")
    key.hash = hash_secret(secret)
    key.revoked_at = None
    session.execute(delete(Token).where(Token.key_id == key_id))
    return key, secret


def revoke_key(session: Session, key_id: str) -> None:
    key = _find_key(session, key_id)
    key.revoked_at = key.revoked_at or now()


def _find_key(session: Session, key_id: str) -> Key:
    if key := session.get(Key, key_id):
        return key
    raise not_found("key")


def bearer_principal(session: Session, secret: str) -> Principal | None:
    """The holder of a key or of a learner's token."""
    if secret.startswith(LEARNER_TOKEN_PREFIX):
        return _learner_principal(session, secret)
    if key := session.connection().execute(_KEY, {"hash": hash_secret(secret)}).first():
        return Principal(key.role, key.id, key.teacher_id)
    return None


def cookie_principal(session: Session, secret: str) -> Principal | None:
    """Whoever signed in: with a key, or else with a teacher's password."""
    if token := _live_token(session, "sign_in", secret):
        role: Role = token.role or "teacher"
        return Principal(role, token.key_id, token.teacher_id, sign_in=hash_secret(secret))
    return None


def _learner_principal(session: Session, secret: str) -> Principal | None:
    if token := _live_token(session, "learner", secret):
        return Principal(
            "learner", token.key_id, learner_id=token.learner_id, class_id=token.class_id
        )
    return None


def _live_token(session: Session, kind: str, secret: str) -> Row[*tuple[Any, ...]] | None:
    wanted = {"hash": hash_secret(secret), "kind": kind, "now": now()}
    return session.connection().execute(_TOKEN, wanted).first()
