"""Takes in a recording: its audio first, then its row and its ticket in one transaction."""

import hashlib
import json
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from datetime import datetime, timedelta
from typing import BinaryIO

from sqlalchemy import delete, select, update
from sqlalchemy.exc import SQLAlchemyError
from sqlalchemy.orm import Session, undefer

from wellheard_app.errors import Problem
from wellheard_app.store import Store, queue
from wellheard_app.store.access import Principal, visible_classes
from wellheard_app.store.changes import mark_learner, next_change
from wellheard_app.store.classes import learners_of_others
from wellheard_app.store.database import insert_new
from wellheard_app.store.keys import hash_secret
from wellheard_app.store.tables import (
    Assessment,
    Class,
    Document,
    Enrolment,
    Learner,
    LooseAudio,
    TeacherClass,
    new_id,
    now,
)

# No upload takes this long between storing its audio and committing its row.
ABANDONED_AFTER = timedelta(minutes=30)


@dataclass(frozen=True)
class Upload:
    """What a caller says about a recording."""

    text: str | None = None
    learner_id: str | None = None
    class_id: str | None = None
    exercise: str | None = None
    listener: bool = False
    recorded_at: datetime | None = None
    caller_metadata: Document | None = None


def submit(
    store: Store,
    principal: Principal,
    upload: Upload,
    audio: BinaryIO,
    *,
    duration_s: float,
    waiting: bool = False,
    idempotency_key: str | None = None,
) -> Assessment:
    """The new assessment or, for a repeated idempotency key, the one that it made before."""
    upload = _within_token(principal, upload)
    assessment = Assessment(
        **asdict(upload) | {"recorded_at": upload.recorded_at or now()},
        id=new_id(),
        key_id=principal.key_id,
        teacher_id=principal.teacher_id,
        duration_s=round(duration_s, 3),
        report=None,
    )
    if idempotency_key:
        assessment.idempotency_hash = hash_secret(f"{principal.caller}\n{idempotency_key}")
        assessment.upload_hash = _upload_hash(upload, audio)
    lane = queue.lane_of(principal.caller, waiting)

    with store.transaction() as session:
        if earlier := _earlier(session, assessment):
            return earlier
        ahead = queue.check_room(session, lane, store.settings.max_queue)
        session.add(LooseAudio(name=assessment.id, remove_at=now() + ABANDONED_AFTER))
    with store.session() as session:
        try:
            store.audio.put(assessment.id, audio)
            assessment.change = next_change(session)
            # A retry may have overtaken this request while its audio was being stored.
            if earlier := _earlier(session, assessment):
                store.audio.remove(assessment.id)
                return earlier
            _admit(session, principal, upload, assessment.change)
            session.add(assessment)
            session.execute(delete(LooseAudio).where(LooseAudio.name == assessment.id))
            queue.add_ticket(session, assessment, lane, ahead)
            session.flush()
        except OSError, SQLAlchemyError, Problem:
            with suppress(OSError):
                store.audio.remove(assessment.id)
            raise
        # A commit that seems to fail may have gone through, so the audio stays; if the commit
        # really failed, the note of loose audio stays too.
        session.commit()
    return assessment


def _within_token(principal: Principal, upload: Upload) -> Upload:
    if principal.role != "learner":
        return upload
    if upload.learner_id not in (None, principal.learner_id):
        raise Problem(403, "wrong_learner", "This token is for another learner.")
    if upload.class_id not in (None, principal.class_id):
        raise Problem(403, "wrong_class", "This token is not for that class.")
    return replace(upload, learner_id=principal.learner_id, class_id=principal.class_id)


def _upload_hash(upload: Upload, audio: BinaryIO) -> str:
    audio.seek(0)
    digest = hashlib.sha256(json.dumps(asdict(upload), default=str, sort_keys=True).encode())
    while block := audio.read(1 << 20):
        digest.update(block)
    return digest.hexdigest()


def _earlier(session: Session, assessment: Assessment) -> Assessment | None:
    if assessment.idempotency_hash is None:
        return None
    same_key = Assessment.idempotency_hash == assessment.idempotency_hash
    earlier = session.scalar(select(Assessment).where(same_key).options(undefer(Assessment.report)))
    if earlier is None:
        return None
    if earlier.upload_hash != assessment.upload_hash:
        detail = "This Idempotency-Key was already used for a different upload."
        raise Problem(422, "idempotency_key_reused", detail)
    session.expunge(earlier)
    return earlier


def _admit(session: Session, principal: Principal, upload: Upload, change: int) -> None:
    """Creates the learner and the class on first use, and puts one in the other."""
    if principal.role == "teacher":
        _check_teacher(session, principal, upload)
    if upload.class_id and insert_new(session, Class, id=upload.class_id) and principal.teacher_id:
        session.add(TeacherClass(teacher_id=principal.teacher_id, class_id=upload.class_id))
    if upload.learner_id:
        # A token that was checked just before its learner was deleted must not bring them back.
        if insert_new(session, Learner, id=upload.learner_id) and principal.role == "learner":
            raise Problem(401, "bad_key", "This token's learner has been deleted.")
        if principal.is_staff:
            named = update(Learner).where(Learner.id == upload.learner_id)
            session.execute(named.values(known_to_staff=True))
        enrolment = {"class_id": upload.class_id, "learner_id": upload.learner_id}
        if upload.class_id and insert_new(session, Enrolment, **enrolment):
            mark_learner(session, upload.learner_id, change)


def _check_teacher(session: Session, teacher: Principal, upload: Upload) -> None:
    """Enrolling another teacher's learner would reveal that learner's recordings."""
    others_class = select(Class.id).where(Class.id == upload.class_id, ~visible_classes(teacher))
    if session.scalar(others_class):
        raise Problem(403, "wrong_class", "That class is not one of yours.")
    if upload.learner_id and learners_of_others(session, teacher, [upload.learner_id]):
        raise Problem(403, "wrong_learner", "That learner is not in one of your classes.")
