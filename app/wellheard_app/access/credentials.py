"""Turns a key, a token or a cookie into its caller.

Each secret is 256 random bits, so a plain SHA-256 is all that needs storing.
"""

import hashlib
import secrets
from typing import Any

from sqlalchemy import Row, bindparam, select
from sqlalchemy.orm import Session

from wellheard_app.access.caller import Caller, Role
from wellheard_app.tables import Key, Token, now

LEARNER_TOKEN_PREFIX = "whl"

_KEY = select(Key.role, Key.id, Key.teacher_id).where(
    Key.hash == bindparam("hash"), Key.revoked_at.is_(None)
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


def caller_with_key(session: Session, secret: str) -> Caller | None:
    """The holder of a key or of a learner's token."""
    if secret.startswith(LEARNER_TOKEN_PREFIX):
        return _caller_with_token(session, secret)
    if key := session.connection().execute(_KEY, {"hash": hash_secret(secret)}).first():
        return Caller(key.role, key.id, key.teacher_id)
    return None


def caller_with_cookie(session: Session, secret: str) -> Caller | None:
    """Whoever signed in: with a key, or else with a teacher's password."""
    if token := _live_token(session, "sign_in", secret):
        role: Role = token.role or "teacher"
        return Caller(role, token.key_id, token.teacher_id, sign_in=hash_secret(secret))
    return None


def _caller_with_token(session: Session, secret: str) -> Caller | None:
    if token := _live_token(session, "learner", secret):
        return Caller(
            "learner",
            token.key_id,
            learner_id=token.learner_id,
            class_id=token.class_id,
            token=hash_secret(secret),
        )
    return None


def _live_token(session: Session, kind: str, secret: str) -> Row[*tuple[Any, ...]] | None:
    wanted = {"hash": hash_secret(secret), "kind": kind, "now": now()}
    return session.connection().execute(_TOKEN, wanted).first()
