"""Signing in to the dashboard, and tokens that keep an app's key off a learner's device."""

from datetime import datetime, timedelta
from typing import Annotated, Self

from fastapi import APIRouter, Request, Response
from pydantic import Field, model_validator
from sqlalchemy.orm import Session

from wellheard_app.api.dependencies import Anyone, Apps, Db, Staff
from wellheard_app.api.gate import COOKIE, csrf_token
from wellheard_app.api.schemas import Id, Label, Schema, Strict
from wellheard_app.errors import Problem
from wellheard_app.store import keys, sign_ins, tables
from wellheard_app.store.access import Principal, Role
from wellheard_app.store.ratings import rater_name

MIN_PASSWORD_LENGTH = 12

router = APIRouter(prefix="/v1", tags=["Signing in"])

Secret = Annotated[str, Field(max_length=200)]


class Credentials(Strict):
    """A teacher's name and password, or an admin's or teacher's key."""

    teacher: Label | None = Field(None, examples=["ms-okafor"])
    password: Secret | None = Field(None, examples=["k3mp-7xqa-wn5e-r2hd"])
    key: Secret | None = Field(None, examples=[None])

    @model_validator(mode="after")
    def _complete(self) -> Self:
        if not self.key and not (self.teacher and self.password):
            raise ValueError("should hold a key, or a teacher and a password")
        return self


class Me(Schema):
    role: Role
    name: str
    teacher: str | None
    learner: str | None
    rater: str | None = Field(description="The name under which the caller's ratings are kept")
    csrf_token: str | None = Field(description="With the cookie, send it as `X-CSRF-Token`")


class PasswordChange(Strict):
    current: Secret
    new: Secret = Field(min_length=MIN_PASSWORD_LENGTH)


class TokenRequest(Strict):
    learner: Id = Field(examples=["ana"])
    class_id: Id | None = Field(None, alias="class", description="Where its uploads go")
    expires_in_s: int = Field(900, ge=1, le=86_400)


class LearnerToken(Schema):
    token: str
    learner: str
    expires_at: datetime


@router.post("/session")
def sign_in(request: Request, response: Response, db: Db, credentials: Credentials) -> Me:
    """Sign in for 12 hours, with an HttpOnly cookie."""
    principal = _identify(db, credentials)
    cookie = sign_ins.start_sign_in(db, principal)
    db.commit()
    # Behind a proxy that ends HTTPS, the browser's Origin is the surest sign of it.
    is_https = request.headers.get("origin", request.url.scheme).startswith("https")
    lasts_s = int(sign_ins.SIGN_IN_LASTS.total_seconds())
    response.set_cookie(COOKIE, cookie, lasts_s, secure=is_https, httponly=True, samesite="strict")
    return _describe(db, principal, cookie)


@router.delete("/session", status_code=204)
def sign_out(response: Response, caller: Staff, db: Db) -> None:
    sign_ins.end_sign_in(db, caller)
    db.commit()
    response.delete_cookie(COOKIE, httponly=True, samesite="strict")


@router.get("/me")
def get_me(request: Request, caller: Anyone, db: Db) -> Me:
    """Who the key, token or cookie belongs to."""
    return _describe(db, caller, request.cookies[COOKIE] if caller.sign_in else None)


@router.put("/me/password", status_code=204)
def change_password(caller: Staff, db: Db, change: PasswordChange) -> None:
    """Change a teacher's own password, which ends their other sign-ins."""
    if caller.teacher_id is None:
        raise Problem(409, "no_password", "An admin signs in with a key, and has no password.")
    teacher = sign_ins.teacher_with_password(db, caller.teacher_id, change.current)
    if teacher is None:
        raise Problem(422, "wrong_password", "That is not your current password.")
    sign_ins.set_password(db, teacher, change.new, keep=caller.sign_in)
    db.commit()


@router.post("/tokens", status_code=201)
def create_token(caller: Apps, db: Db, wanted: TokenRequest) -> LearnerToken:
    """Make a short-lived token that can send and read only one learner's recordings."""
    expires_at = tables.now() + timedelta(seconds=wanted.expires_in_s)
    token = sign_ins.mint_token(db, caller, wanted.learner, wanted.class_id, expires_at)
    db.commit()
    return LearnerToken(token=token, learner=wanted.learner, expires_at=expires_at)


def _identify(db: Session, given: Credentials) -> Principal:
    if not given.key:
        if teacher := sign_ins.teacher_with_password(db, given.teacher or "", given.password or ""):
            return Principal("teacher", teacher_id=teacher.id)
        raise Problem(401, "bad_sign_in", "That name or password is wrong.")
    principal = keys.bearer_principal(db, given.key.strip())
    if principal is None:
        raise Problem(401, "bad_sign_in", "That key is unknown or revoked.")
    if not principal.is_staff:
        raise Problem(403, "wrong_role", "Only an admin's or a teacher's key can sign in.")
    return principal


def _describe(db: Session, principal: Principal, cookie: str | None) -> Me:
    if principal.teacher_id:
        name = db.get_one(tables.Teacher, principal.teacher_id).name or principal.teacher_id
    else:
        name = (
            principal.learner_id or db.get_one(tables.Key, principal.key_id).name or principal.role
        )
    return Me(
        role=principal.role,
        name=name,
        teacher=principal.teacher_id,
        learner=principal.learner_id,
        rater=rater_name(principal) if principal.is_staff else None,
        csrf_token=cookie and csrf_token(cookie),
    )
