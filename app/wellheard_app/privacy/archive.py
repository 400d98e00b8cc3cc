"""A learner's data as a ZIP, sent as it is written so that its size does not matter."""

import io
from collections.abc import Iterator, Sequence
from contextlib import suppress
from zipfile import ZipFile

from pydantic_core import to_json
from sqlalchemy import select
from sqlalchemy.orm import Session

from wellheard.audio.decoding import file_extension
from wellheard_app.access.caller import Caller
from wellheard_app.access.rules import visible_assessments
from wellheard_app.assessments.listing import find_assessment
from wellheard_app.assessments.masking import describe_assessment
from wellheard_app.assignments.comments import find_comments
from wellheard_app.assignments.own_work import assignments_of
from wellheard_app.classes.learners import describe_learner, find_learner
from wellheard_app.platform.errors import NotFoundError
from wellheard_app.platform.store import Store
from wellheard_app.tables import Annotation, Assessment, Document, Rating


def learner_archive(store: Store, caller: Caller, learner_id: str) -> Iterator[bytes]:
    """Raises at once, and not part of the way through the answer, if there is no such learner."""
    theirs = (
        select(Assessment.id).filter_by(learner_id=learner_id).where(visible_assessments(caller))
    )
    with store.session() as session:
        learner = find_learner(session, caller, learner_id)
        profile: Document = {"id": learner.id}
        if caller.is_staff:  # An app can name any learner that it likes, so it gets no details.
            profile = dict(
                describe_learner(session, caller, learner_id), created_at=learner.created_at
            )
        homework = assignments_of(session, caller, learner_id)
        profile["assignments"] = [each.model_dump(by_alias=True) for each in homework]
        ids = session.scalars(theirs.order_by(Assessment.recorded_at)).all()
    return _zipped(store, caller, profile, ids)


class _ZipBuffer(io.BytesIO):
    """A file that cannot seek, which makes `ZipFile` write each byte once and in order."""

    def tell(self) -> int:
        raise io.UnsupportedOperation

    def take(self) -> bytes:
        taken = self.getvalue()
        self.truncate(self.seek(0))
        return taken


def _zipped(store: Store, caller: Caller, profile: Document, ids: Sequence[str]) -> Iterator[bytes]:
    buffer = _ZipBuffer()
    with ZipFile(buffer, "w") as archive:
        archive.writestr("learner.json", to_json(profile, indent=2))
        for assessment_id in ids:
            # The audio may have expired, or the whole assessment been deleted meanwhile.
            with suppress(FileNotFoundError, NotFoundError):
                with store.session() as session:
                    record = _record(session, caller, assessment_id)
                archive.writestr(f"assessments/{assessment_id}.json", to_json(record, indent=2))
                with store.audio.open(assessment_id) as audio:
                    name = f"assessments/{assessment_id}.{file_extension(audio)}"
                    audio.seek(0)
                    with archive.open(name, "w") as member:
                        while block := audio.read(1 << 20):
                            member.write(block)
                            yield buffer.take()
            yield buffer.take()
    yield buffer.take()


def _record(session: Session, caller: Caller, assessment_id: str) -> Document:
    found = find_assessment(session, caller, assessment_id, with_report=True)
    answer = describe_assessment(caller, found).model_dump(mode="json", by_alias=True)
    return answer | _judgements(session, caller, assessment_id)


def _judgements(session: Session, caller: Caller, assessment_id: str) -> Document:
    """What people made of a recording that the caller can see."""
    ratings = select(Rating.score, Rating.rated_at).where(Rating.assessment_id == assessment_id)
    if caller.is_staff:  # Who gave a rating is the rater's own data.
        ratings = ratings.add_columns(Rating.rater)
    annotation = session.execute(
        select(Annotation.canonical, Annotation.perceived).filter_by(assessment_id=assessment_id)
    ).first()
    return {
        "ratings": [rating._asdict() for rating in session.execute(ratings)],
        "annotation": annotation and annotation._asdict(),
        "comments": find_comments(session, caller, Assessment.id == assessment_id),
    }
