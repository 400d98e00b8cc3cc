"""Creates, rotates and revokes keys."""

from collections.abc import Sequence

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from wellheard_app.access.credentials import hash_secret, new_secret
from wellheard_app.accounts.teachers import add_teacher, teacher_named
from wellheard_app.platform.changes import lock_writes
from wellheard_app.platform.errors import not_found
from wellheard_app.tables import Key, KeyRole, Token, new_id, now


def create_key(
    session: Session, role: KeyRole, name: str | None = None, teacher_id: str | None = None
) -> tuple[Key, str]:
    """The new key and its secret. A teacher's key makes the teacher, if they are new."""
    secret = new_secret("wh")
    key = Key(id=new_id(), hash=hash_secret(secret), role=role, name=name)
    if role == "teacher":
        lock_writes(session)
        wanted = teacher_id or f"teacher-{key.id[:6]}"
        key.teacher_id = (teacher_named(session, wanted) or add_teacher(session, wanted)).id
    session.add(key)
    session.commit()
    return key, secret


def create_first_admin_key(session: Session) -> str | None:
    """A secret, unless there has ever been an admin key."""
    lock_writes(session)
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
    session.commit()
    return key, secret


def revoke_key(session: Session, key_id: str) -> None:
    key = _find_key(session, key_id)
    key.revoked_at = key.revoked_at or now()
    session.commit()


def _find_key(session: Session, key_id: str) -> Key:
    if key := session.get(Key, key_id):
        return key
    raise not_found("key")
