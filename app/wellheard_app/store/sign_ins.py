"""Passwords, sign-in cookies and learners' tokens."""

import hashlib
import hmac
import secrets
import threading
from datetime import datetime, timedelta

from sqlalchemy import delete
from sqlalchemy.orm import Session

from wellheard_app.store.access import Principal
from wellheard_app.store.changes import next_change
from wellheard_app.store.database import insert_new
from wellheard_app.store.keys import LEARNER_TOKEN_PREFIX, hash_secret, new_secret
from wellheard_app.store.tables import Class, Learner, Teacher, Token, now
from wellheard_app.store.teachers import teacher_named

SIGN_IN_LASTS = timedelta(hours=12)
# scrypt's N, r and p: as strong as N = 2**17 with p = 1, in an eighth of the memory.
SCRYPT_COST = (2**14, 8, 5)
# No letter or digit that can be taken for another.
PASSWORD_ALPHABET = "abcdefghjkmnpqrstuvwxyz23456789"

# Each hash takes 16 MB, so a rush of sign-ins takes turns.
_hashing = threading.Lock()


def new_password() -> str:
    return "-".join("".join(secrets.choice(PASSWORD_ALPHABET) for _ in range(4)) for _ in range(4))


def set_password(
    session: Session, teacher: Teacher, password: str, keep: str | None = None
) -> None:
    """Ends the teacher's sign-ins, but for the one whose hash is `keep`."""
    teacher.password_hash = _hash_password(password, secrets.token_hex(16), *SCRYPT_COST)
    theirs = Token.teacher_id == teacher.id
    session.execute(delete(Token).where(theirs, Token.hash.is_distinct_from(keep)))


def teacher_with_password(session: Session, teacher_id: str, password: str) -> Teacher | None:
    teacher = teacher_named(session, teacher_id)
    if teacher is None or teacher.password_hash is None:
        _hash_password(password, "", *SCRYPT_COST)  # An unknown name takes as long to refuse.
        return None
    _, n, r, p, salt, _ = teacher.password_hash.split("$")
    attempt = _hash_password(password, salt, int(n), int(r), int(p))
    return teacher if hmac.compare_digest(attempt, teacher.password_hash) else None


def start_sign_in(session: Session, principal: Principal) -> str:
    """The cookie's value."""
    secret = new_secret("whs")
    session.add(
        Token(
            hash=hash_secret(secret),
            kind="sign_in",
            key_id=principal.key_id,
            teacher_id=principal.teacher_id,
            expires_at=now() + SIGN_IN_LASTS,
        )
    )
    return secret


def end_sign_in(session: Session, principal: Principal) -> None:
    session.execute(delete(Token).where(Token.hash == principal.sign_in))


def mint_token(
    session: Session, app: Principal, learner_id: str, class_id: str | None, expires_at: datetime
) -> str:
    """A learner's token. The learner and the class are created if they are new."""
    next_change(session)
    insert_new(session, Learner, id=learner_id)
    if class_id:
        insert_new(session, Class, id=class_id)
    secret = new_secret(LEARNER_TOKEN_PREFIX)
    session.add(
        Token(
            hash=hash_secret(secret),
            kind="learner",
            key_id=app.key_id,
            learner_id=learner_id,
            class_id=class_id,
            expires_at=expires_at,
        )
    )
    return secret


def _hash_password(password: str, salt: str, n: int, r: int, p: int) -> str:
    with _hashing:
        digest = hashlib.scrypt(
            password.encode(errors="replace"), salt=salt.encode(), n=n, r=r, p=p
        )
    return f"scrypt${n}${r}${p}${salt}${digest.hex()}"
