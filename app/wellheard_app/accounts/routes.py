"""Signing in, and an admin's management of keys and teachers."""

from fastapi import APIRouter, Request, Response

from wellheard_app.accounts import keys, sign_ins, teachers
from wellheard_app.accounts.schemas import (
    Credentials,
    Key,
    KeyList,
    KeyRequest,
    LearnerToken,
    Me,
    NewKey,
    NewTeacher,
    PasswordChange,
    Teacher,
    TeacherChange,
    TeacherList,
    TeacherWithPassword,
    TokenRequest,
)
from wellheard_app.http.dependencies import Anyone, Apps, Db, Staff, StoreDep, allow
from wellheard_app.http.gate import COOKIE, csrf_token

router = APIRouter(prefix="/v1", tags=["Signing in"])
key_router = APIRouter(prefix="/v1/admin/keys", tags=["Keys"], dependencies=[allow()])
teacher_router = APIRouter(prefix="/v1/admin/teachers", tags=["Teachers"], dependencies=[allow()])


@router.post("/session")
def sign_in(
    request: Request, response: Response, store: StoreDep, db: Db, credentials: Credentials
) -> Me:
    """Sign in for 12 hours, with an HttpOnly cookie."""
    caller = sign_ins.identify(db, credentials)
    cookie = store.write_even_if_full(lambda session: sign_ins.start_sign_in(session, caller))
    # Behind a proxy that ends HTTPS, the browser's Origin is the surest sign of it.
    is_https = request.headers.get("origin", request.url.scheme).startswith("https")
    lasts_s = int(sign_ins.SIGN_IN_LASTS.total_seconds())
    response.set_cookie(COOKIE, cookie, lasts_s, secure=is_https, httponly=True, samesite="strict")
    return sign_ins.describe_caller(db, caller, csrf_token(cookie))


@router.delete("/session", status_code=204)
def sign_out(response: Response, caller: Staff, store: StoreDep) -> None:
    store.write_even_if_full(lambda session: sign_ins.end_sign_in(session, caller))
    response.delete_cookie(COOKIE, httponly=True, samesite="strict")


@router.get("/me")
def get_me(request: Request, caller: Anyone, db: Db) -> Me:
    """Who the key, token or cookie belongs to."""
    token = csrf_token(request.cookies[COOKIE]) if caller.sign_in else None
    return sign_ins.describe_caller(db, caller, token)


@router.put("/me/password", status_code=204)
def change_password(caller: Staff, db: Db, change: PasswordChange) -> None:
    """Change a teacher's own password, which ends their other sign-ins."""
    sign_ins.change_password(db, caller, change)


@router.post("/tokens", status_code=201)
def create_token(caller: Apps, db: Db, wanted: TokenRequest) -> LearnerToken:
    """Make a short-lived token that can send and read only one learner's recordings."""
    return sign_ins.create_learner_token(db, caller, wanted)


@key_router.get("")
def list_keys(db: Db) -> KeyList:
    return KeyList.model_validate({"items": keys.list_keys(db)})


@key_router.post("", status_code=201)
def create_key(db: Db, wanted: KeyRequest) -> NewKey:
    key, secret = keys.create_key(db, wanted.role, wanted.name, wanted.teacher)
    return NewKey(**dict(Key.model_validate(key)), key=secret)


@key_router.post("/{key_id}/rotate")
def rotate_key(db: Db, key_id: str) -> NewKey:
    """Give a key a new secret. It still sees what it submitted; the old one and its tokens die."""
    key, secret = keys.rotate_key(db, key_id)
    return NewKey(**dict(Key.model_validate(key)), key=secret)


@key_router.delete("/{key_id}", status_code=204)
def revoke_key(db: Db, key_id: str) -> None:
    """Revoke a key, and with it the tokens and sign-ins that it made."""
    keys.revoke_key(db, key_id, keep_an_admin=True)


@teacher_router.get("")
def list_teachers(db: Db) -> TeacherList:
    return TeacherList(items=teachers.list_teachers(db))


@teacher_router.post("", status_code=201)
def create_teacher(db: Db, wanted: NewTeacher) -> TeacherWithPassword:
    return teachers.create_teacher(db, wanted)


@teacher_router.patch("/{teacher_id}")
def update_teacher(db: Db, teacher_id: str, change: TeacherChange) -> Teacher:
    """Change what is given. `classes` replaces the whole list; the other two lists edit it."""
    return teachers.update_teacher(db, teacher_id, change)


@teacher_router.post("/{teacher_id}/password")
def reset_password(db: Db, teacher_id: str) -> TeacherWithPassword:
    """Give a teacher a new password, which ends their sign-ins."""
    return teachers.reset_password(db, teacher_id)


@teacher_router.delete("/{teacher_id}", status_code=204)
def delete_teacher(db: Db, teacher_id: str) -> None:
    """End a teacher's sign-ins and keys. Their classes and ratings stay."""
    teachers.delete_teacher(db, teacher_id)
