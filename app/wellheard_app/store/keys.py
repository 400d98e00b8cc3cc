"""Keys and tokens. Each is 256 random bits, so a plain SHA-256 is all that needs storing."""

import hashlib
import secrets
from collections.abc import Sequence
from dataclasses import replace

from sqlalchemy import bindparam, delete, select
from sqlalchemy.orm import Session

from wellheard_app.errors import not_found
from wellheard_app.store.access import Principal
from wellheard_app.store.changes import next_change
from wellheard_app.store.database import upsert
from wellheard_app.store.tables import Key, KeyRole, Teacher, Token, new_id, now

_LIVE_KEYS = select(Key.id, Key.role, Key.teacher_id).where(Key.revoked_at.is_(None))
_KEY_BY_HASH = _LIVE_KEYS.where(Key.hash == bindparam("hash"))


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
        key.teacher_id = teacher_id or f"teacher-{key.id[:6]}"
        session.execute(upsert(session, Teacher).values(id=key.teacher_id).on_conflict_do_nothing())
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
    if key := session.execute(_KEY_BY_HASH, {"hash": hash_secret(secret)}).first():
        return _holder(*key)
    token = _live_token(session, secret)
    if token and token.kind == "learner" and _minter(session, token):
        return Principal("learner", token.key_id, None, token.learner_id, token.class_id)
    return None


def cookie_principal(session: Session, secret: str) -> Principal | None:
    """Whoever signed in, with a key or as a teacher."""
    token = _live_token(session, secret)
    if token is None or token.kind != "sign_in":
        return None
    if token.key_id is None:
        return Principal("teacher", teacher_id=token.teacher_id, sign_in=token.hash)
    holder = _minter(session, token)
    return holder and replace(holder, sign_in=token.hash)


def _live_token(session: Session, secret: str) -> Token | None:
    token = session.get(Token, hash_secret(secret))
    return token if token and token.expires_at > now() else None


def _minter(session: Session, token: Token) -> Principal | None:
    key = session.execute(_LIVE_KEYS.where(Key.id == token.key_id)).first()
    return _holder(*key) if key else None


def _holder(key_id: str, role: KeyRole, teacher_id: str | None) -> Principal | None:
    if role == "teacher" and teacher_id is None:
        return None  # The teacher has been deleted.
    return Principal(role, key_id, teacher_id)
