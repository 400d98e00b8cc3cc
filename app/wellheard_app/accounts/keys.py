"""Creates, rotates and revokes keys."""

from collections.abc import Sequence

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from wellheard_app.access.caller import LINK_PREFIX
from wellheard_app.access.credentials import hash_secret, new_secret
from wellheard_app.accounts.teachers import add_teacher, teacher_named
from wellheard_app.platform.changes import lock_writes
from wellheard_app.platform.errors import ConflictError, not_found
from wellheard_app.tables import Key, KeyRole, Token, new_id, now

# The keys behind learners' links are managed as links, and must never be given a secret.
_KEYS = select(Key).where(~Key.id.startswith(LINK_PREFIX))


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
    earlier = select(Key.id).filter_by(role="admin").limit(1)
    if session.scalar(earlier):  # Looks before it writes, so that a full disk stops no start.
        return None
    lock_writes(session)
    return None if session.scalar(earlier) else create_key(session, "admin", "first admin key")[1]


def list_keys(session: Session) -> Sequence[Key]:
    return session.scalars(_KEYS.order_by(Key.created_at)).all()


def rotate_key(session: Session, key_id: str) -> tuple[Key, str]:
    """Gives a key a new secret. A revoked key comes back into use, with none of its tokens."""
    lock_writes(session)
    key = _find_key(session, key_id)
    if key.role == "teacher" and key.teacher_id is None:
        raise ConflictError("teacher_deleted", "This key's teacher has been deleted.")
    secret = new_secret("wh")
    key.hash = hash_secret(secret)
    key.revoked_at = None
    session.execute(delete(Token).where(Token.key_id == key_id))
    session.commit()
    return key, secret


def revoke_key(session: Session, key_id: str, *, keep_an_admin: bool = False) -> None:
    lock_writes(session)
    key = _find_key(session, key_id)
    live_admins = select(Key.id).filter_by(role="admin", revoked_at=None)
    if keep_an_admin and session.scalars(live_admins).all() == [key.id]:
        detail = "This is the last admin key. Make another first, or rotate this one."
        raise ConflictError("last_admin_key", detail)
    key.revoked_at = key.revoked_at or now()
    session.commit()


def _find_key(session: Session, key_id: str) -> Key:
    if key := session.scalar(_KEYS.where(Key.id == key_id)):
        return key
    raise not_found("key")
