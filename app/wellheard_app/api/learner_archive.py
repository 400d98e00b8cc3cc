"""A learner's data as a ZIP, sent as it is written so that its size does not matter."""

import io
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any
from zipfile import ZipFile

from pydantic_core import to_json
from sqlalchemy.orm import Session

from wellheard.audio.decoding import file_extension
from wellheard_app.api.assessment_schemas import Assessment
from wellheard_app.errors import Problem
from wellheard_app.store import Store, learner_records
from wellheard_app.store.access import Principal
from wellheard_app.store.assessments import find_assessment
from wellheard_app.store.tables import Document


def learner_archive(store: Store, caller: Principal, learner_id: str) -> Iterator[bytes]:
    """Raises at once, and not part of the way through the answer, if there is no such learner."""
    with store.session() as session:
        profile = learner_records.profile(session, caller, learner_id)
        ids = learner_records.assessment_ids(session, caller, learner_id)
    return _zipped(store, caller, profile, ids)


class _Outbox(io.RawIOBase):
    """A file that cannot seek, which makes `ZipFile` write each byte once and in order."""

    def __init__(self) -> None:
        self._written = bytearray()

    def write(self, data: Any) -> int:
        self._written += data
        return len(data)

    def take(self) -> bytes:
        taken, self._written = bytes(self._written), bytearray()
        return taken


def _zipped(
    store: Store, caller: Principal, profile: Document, ids: Sequence[str]
) -> Iterator[bytes]:
    outbox = _Outbox()
    with ZipFile(outbox, "w") as archive:
        archive.writestr("learner.json", to_json(profile, indent=2))
        for assessment_id in ids:
            # The audio may have expired, or the whole assessment been deleted meanwhile.
            with suppress(FileNotFoundError, Problem):
                with store.session() as session:
                    record = _record(session, caller, assessment_id)
                archive.writestr(f"assessments/{assessment_id}.json", to_json(record, indent=2))
                with store.audio.open(assessment_id) as audio:
                    name = f"assessments/{assessment_id}.{file_extension(audio)}"
                    audio.seek(0)
                    with archive.open(name, "w") as member:
                        while block := audio.read(1 << 20):
                            member.write(block)
                            yield outbox.take()
            yield outbox.take()
    yield outbox.take()


def _record(session: Session, caller: Principal, assessment_id: str) -> Document:
    found = find_assessment(session, caller, assessment_id, with_report=True)
    answer = Assessment.model_validate(found).model_dump(mode="json", by_alias=True)
    return answer | learner_records.judgements(session, caller, assessment_id)
