"""Deletes a recording or a learner, with everything that was derived from them."""

from contextlib import suppress

from sqlalchemy import ColumnElement, delete, exists, or_, select, update
from sqlalchemy.exc import DBAPIError
from sqlalchemy.orm import Session

from wellheard_app.access.caller import Caller
from wellheard_app.access.rules import visible_assessments, visible_learners
from wellheard_app.assessments.listing import find_assessment
from wellheard_app.assessments.playback import forget_playbacks
from wellheard_app.calibration.models import forget_retrainings_naming, forget_unlinked_points
from wellheard_app.platform.changes import mark_learner, next_change, note_deletions
from wellheard_app.platform.database import empty_write_ahead_log
from wellheard_app.platform.errors import not_found
from wellheard_app.platform.store import Store
from wellheard_app.privacy.housekeeping import mark_audio_loose, remove_loose_audio
from wellheard_app.studies.service import rerun_studies_of
from wellheard_app.tables import Assessment, Learner, LooseAudio, Token, now


def erase_assessment(store: Store, caller: Caller, assessment_id: str) -> None:
    def erase(session: Session) -> None:
        change = next_change(session)
        assessment = find_assessment(session, caller, assessment_id)
        _erase_assessments(session, Assessment.id == assessment.id)
        mark_learner(session, assessment.learner_id, change)
        session.commit()

    store.write_even_if_full(erase)
    _purge(store)


def erase_learner(store: Store, caller: Caller, learner_id: str) -> None:
    """An app erases what it submitted, and the learner only if nobody else knows of them."""
    store.write_even_if_full(lambda session: _erase_learner(session, caller, learner_id))
    _purge(store)


def _erase_learner(session: Session, caller: Caller, learner_id: str) -> None:
    named = Learner.id == learner_id
    tokens = (Token.learner_id == learner_id) & (Token.key_id == caller.key_id)
    change = next_change(session)
    # An app may have deleted its recordings one by one, and its tokens may have expired.
    may_erase = visible_learners(caller) | exists().where(tokens) | ~_is_in_use()
    if not session.scalar(select(Learner.id).where(named, may_erase)):
        raise not_found("learner")
    _erase_assessments(session, (Assessment.learner_id == learner_id) & visible_assessments(caller))
    session.execute(delete(Token).where(tokens))
    if caller.role == "admin" or not session.scalar(select(_is_in_use()).where(named)):
        session.execute(delete(Learner).where(named))
        forget_retrainings_naming(session, learner_id)
    # Any of the audio that has lost its row may be theirs.
    session.execute(update(LooseAudio).where(LooseAudio.is_orphan).values(remove_at=now()))
    mark_learner(session, learner_id, change)
    session.commit()


def _is_in_use() -> ColumnElement[bool]:
    """Whether staff know of a learner, or any key has a recording or a token of theirs."""
    return or_(
        Learner.known_to_staff,
        exists().where(Assessment.learner_id == Learner.id),
        exists().where(Token.learner_id == Learner.id, Token.expires_at > now()),
    )


def _erase_assessments(session: Session, which: ColumnElement[bool]) -> None:
    rerun_studies_of(session, which)
    forget_unlinked_points(session, which)
    note_deletions(session, which)
    mark_audio_loose(session, which)
    session.execute(delete(Assessment).where(which).execution_options(synchronize_session=False))


def _purge(store: Store) -> None:
    """Removes what outlasts the rows. Whatever fails here, housekeeping tries again."""
    forget_playbacks()
    with suppress(OSError, DBAPIError):
        remove_loose_audio(store)
    empty_write_ahead_log(store.engine)
