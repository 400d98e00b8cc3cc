"""Takes in a recording: its audio first, then its row and its ticket in one transaction."""

import hashlib
import json
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from datetime import datetime, timedelta
from typing import BinaryIO

from sqlalchemy import delete, select
from sqlalchemy.exc import SQLAlchemyError
from sqlalchemy.orm import Session, undefer

from wellheard.content.topic import check_prompt
from wellheard.report import Accent
from wellheard.text.choices import check_choices
from wellheard.text.words import check_text
from wellheard_app.access.caller import Caller
from wellheard_app.access.credentials import hash_secret
from wellheard_app.assessments.attempts import admit_attempt
from wellheard_app.classes.enrolment import admit_upload
from wellheard_app.platform.changes import next_change
from wellheard_app.platform.errors import InvalidError, ServiceError
from wellheard_app.platform.store import Store
from wellheard_app.queue.tickets import add_ticket, check_room, lane_of
from wellheard_app.tables import Assessment, Class, Document, LooseAudio, new_id, now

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
    choices: list[str] | None = None
    prompt: str | None = None
    accent: Accent | None = None
    item_id: str | None = None

    def check(self) -> None:
        """Refuses at once what the worker would refuse later."""
        if self.item_id and (self.text or self.choices or self.prompt or self.exercise):
            detail = "An `item` supplies the text, choices, prompt and exercise. Leave them out."
            raise InvalidError("item_conflict", detail)
        if self.listener and self.text is None:
            raise InvalidError("text_required", "`listener` needs the text that was read.")
        if self.text and self.choices:
            raise InvalidError("bad_choices", "Give a text or choices, not both.")
        if self.text is not None:
            check_text(self.text)
        if self.choices:
            check_choices(self.choices)
        if self.prompt:
            check_prompt(self.prompt, has_text=bool(self.text or self.choices))


def submit(
    store: Store,
    caller: Caller,
    upload: Upload,
    audio: BinaryIO,
    duration_s: float,
    waiting: bool = False,
    idempotency_key: str | None = None,
) -> Assessment:
    """The new assessment or, for a repeated idempotency key, the one that it made before."""
    # A token's uploads go to its learner and class unless they say otherwise.
    upload = replace(
        upload,
        learner_id=upload.learner_id or caller.learner_id,
        class_id=upload.class_id or caller.class_id,
    )
    columns = asdict(upload) | {"recorded_at": upload.recorded_at or now()}
    del columns["item_id"]
    assessment = Assessment(
        **columns,
        id=new_id(),
        key_id=caller.key_id,
        teacher_id=caller.teacher_id,
        duration_s=round(duration_s, 3),
        report=None,
    )
    if idempotency_key:
        assessment.idempotency_hash = hash_secret(f"{caller.quota_key}\n{idempotency_key}")
        assessment.upload_hash = _upload_hash(upload, audio)
    store.keep_reserve()

    with store.transaction() as session:
        if earlier := _earlier(session, assessment):
            return earlier
        check_room(session, caller.quota_key, store.settings.max_queue)
        session.add(LooseAudio(name=assessment.id, remove_at=now() + ABANDONED_AFTER))
    with store.session() as session:
        try:
            store.audio.put(assessment.id, audio)
            assessment.change = next_change(session)
            # A retry may have overtaken this request while its audio was being stored.
            if earlier := _earlier(session, assessment):
                store.audio.remove(assessment.id)
                return earlier
            if upload.item_id:
                admit_attempt(session, caller, upload.item_id, assessment)
            else:
                admit_upload(session, caller, upload.learner_id, upload.class_id, assessment.change)
            of_class = session.scalar(select(Class.accent).where(Class.id == assessment.class_id))
            assessment.accent = assessment.accent or of_class or store.settings.accent
            session.add(assessment)
            session.execute(delete(LooseAudio).where(LooseAudio.name == assessment.id))
            check_room(session, caller.quota_key, store.settings.max_queue)
            add_ticket(session, assessment, lane_of(caller.quota_key, waiting))
            session.flush()
        except OSError, SQLAlchemyError, ServiceError:
            with suppress(OSError):
                store.audio.remove(assessment.id)
            raise
        # A commit that seems to fail may have gone through, so the audio stays; if the commit
        # really failed, the note of loose audio stays too.
        session.commit()
    return assessment


def _upload_hash(upload: Upload, audio: BinaryIO) -> str:
    audio.seek(0)
    # Without the later fields that are unused, so that a retry still matches across an upgrade.
    fields = {
        name: value
        for name, value in asdict(upload).items()
        if value or name not in ("choices", "prompt", "accent", "item_id")
    }
    digest = hashlib.sha256(json.dumps(fields, default=str, sort_keys=True).encode())
    hashlib.file_digest(audio, lambda: digest)  # type: ignore[call-overload]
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
        raise InvalidError("idempotency_key_reused", detail)
    session.expunge(earlier)
    return earlier
