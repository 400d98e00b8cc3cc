"""Signing in to the dashboard, and the tokens that keep an app's key off a learner's device."""

from datetime import timedelta

from sqlalchemy import delete
from sqlalchemy.orm import Session

from wellheard_app.access.caller import Caller
from wellheard_app.access.credentials import (
    LEARNER_TOKEN_PREFIX,
    caller_with_key,
    hash_secret,
    new_secret,
)
from wellheard_app.accounts.passwords import is_password_of, set_password
from wellheard_app.accounts.schemas import (
    Credentials,
    LearnerToken,
    Me,
    PasswordChange,
    TokenRequest,
)
from wellheard_app.accounts.teachers import teacher_named
from wellheard_app.platform.changes import lock_writes
from wellheard_app.platform.database import insert_new
from wellheard_app.platform.errors import (
    ConflictError,
    ForbiddenError,
    InvalidError,
    UnauthenticatedError,
)
from wellheard_app.tables import Class, Key, Learner, Teacher, Token, now

SIGN_IN_LASTS = timedelta(hours=12)


def identify(session: Session, given: Credentials) -> Caller:
    if not given.key:
        teacher = teacher_named(session, given.teacher or "")
        if is_password_of(teacher, given.password or "") and teacher:
            return Caller("teacher", teacher_id=teacher.id)
        raise UnauthenticatedError("bad_sign_in", "That name or password is wrong.")
    caller = caller_with_key(session, given.key.strip())
    if caller is None:
        raise UnauthenticatedError("bad_sign_in", "That key is unknown or revoked.")
    if not caller.is_staff:
        raise ForbiddenError("wrong_role", "Only an admin's or a teacher's key can sign in.")
    return caller


def start_sign_in(session: Session, caller: Caller) -> str:
    """The cookie's value."""
    secret = new_secret("whs")
    token = Token(hash=hash_secret(secret), kind="sign_in", expires_at=now() + SIGN_IN_LASTS)
    token.key_id, token.teacher_id = caller.key_id, caller.teacher_id
    session.add(token)
    session.commit()
    return secret


def end_sign_in(session: Session, caller: Caller) -> None:
    session.execute(delete(Token).where(Token.hash == caller.sign_in))
    session.commit()


def change_password(session: Session, caller: Caller, change: PasswordChange) -> None:
    if caller.teacher_id is None:
        raise ConflictError("no_password", "An admin signs in with a key, and has no password.")
    teacher = session.get_one(Teacher, caller.teacher_id)
    if not is_password_of(teacher, change.current):
        raise InvalidError("wrong_password", "That is not your current password.")
    set_password(session, teacher, change.new, keep=caller.sign_in)
    session.commit()


def describe_caller(session: Session, caller: Caller, csrf_token: str | None) -> Me:
    if caller.teacher_id:
        name = session.get_one(Teacher, caller.teacher_id).name or caller.teacher_id
    else:
        name = caller.learner_id or session.get_one(Key, caller.key_id).name or caller.role
    return Me(
        role=caller.role,
        name=name,
        teacher=caller.teacher_id,
        learner=caller.learner_id,
        rater=caller.rater if caller.is_staff else None,
        csrf_token=csrf_token,
    )


def create_learner_token(session: Session, app: Caller, wanted: TokenRequest) -> LearnerToken:
    """The learner and the class are created if they are new."""
    lock_writes(session)
    insert_new(session, Learner, id=wanted.learner)
    if wanted.class_id:
        insert_new(session, Class, id=wanted.class_id)
    secret = new_secret(LEARNER_TOKEN_PREFIX)
    expires_at = now() + timedelta(seconds=wanted.expires_in_s)
    token = Token(hash=hash_secret(secret), kind="learner", expires_at=expires_at)
    token.key_id, token.learner_id, token.class_id = app.key_id, wanted.learner, wanted.class_id
    session.add(token)
    session.commit()
    return LearnerToken(token=secret, learner=wanted.learner, expires_at=expires_at)
