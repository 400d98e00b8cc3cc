"""An admin's management of keys."""

from datetime import datetime

from fastapi import APIRouter
from pydantic import Field

from wellheard_app.api.dependencies import Db, allow
from wellheard_app.api.schemas import Id, Label, Schema, Strict
from wellheard_app.store import keys
from wellheard_app.store.tables import KeyRole

router = APIRouter(prefix="/v1/admin/keys", tags=["Keys"], dependencies=[allow()])


class KeyRequest(Strict):
    role: KeyRole = Field(examples=["app"])
    name: Label | None = Field(None, examples=["Reading app"])
    teacher: Id | None = Field(None, description="Whose key a teacher's key is", examples=[None])


class Key(Schema):
    id: str
    role: KeyRole
    name: str | None
    teacher_id: str | None = Field(serialization_alias="teacher")
    created_at: datetime
    revoked_at: datetime | None


class NewKey(Key):
    key: str = Field(description="Shown this once")


class KeyList(Schema):
    items: list[Key]


@router.get("")
def list_keys(db: Db) -> KeyList:
    return KeyList.model_validate({"items": keys.list_keys(db)})


@router.post("", status_code=201)
def create_key(db: Db, wanted: KeyRequest) -> NewKey:
    key, secret = keys.create_key(db, wanted.role, wanted.name, wanted.teacher)
    db.commit()
    return NewKey(**dict(Key.model_validate(key)), key=secret)


@router.post("/{key_id}/rotate")
def rotate_key(db: Db, key_id: str) -> NewKey:
    """Give a key a new secret. It still sees what it submitted; the old one and its tokens die."""
    key, secret = keys.rotate_key(db, key_id)
    db.commit()
    return NewKey(**dict(Key.model_validate(key)), key=secret)


@router.delete("/{key_id}", status_code=204)
def revoke_key(db: Db, key_id: str) -> None:
    """Revoke a key, and with it the tokens and sign-ins that it made."""
    keys.revoke_key(db, key_id)
    db.commit()
