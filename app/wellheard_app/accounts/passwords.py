"""Teachers' passwords, which are stored as scrypt hashes."""

import hashlib
import hmac
import secrets
import threading

from sqlalchemy import delete
from sqlalchemy.orm import Session

from wellheard_app.tables import Teacher, Token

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


def is_password_of(teacher: Teacher | None, password: str) -> bool:
    if teacher is None or teacher.password_hash is None:
        _hash_password(password, "", *SCRYPT_COST)  # An unknown name takes as long to refuse.
        return False
    _, n, r, p, salt, _ = teacher.password_hash.split("$")
    attempt = _hash_password(password, salt, int(n), int(r), int(p))
    return hmac.compare_digest(attempt, teacher.password_hash)


def _hash_password(password: str, salt: str, n: int, r: int, p: int) -> str:
    with _hashing:
        digest = hashlib.scrypt(
            password.encode(errors="replace"), salt=salt.encode(), n=n, r=r, p=p
        )
    return f"scrypt${n}${r}${p}${salt}${digest.hex()}"
