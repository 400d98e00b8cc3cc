"""Deletes what a caller asks to have deleted, and what has outlived its time.

Rows and audio cannot go in one transaction. So the transaction notes the audio as loose, and
the note stays until the audio has really gone.
"""

from contextlib import suppress
from datetime import timedelta

from sqlalchemy import ColumnElement, delete, exists, insert, literal, or_, select, update
from sqlalchemy.orm import Session

from wellheard_app.access.caller import Caller
from wellheard_app.access.rules import visible_assessments, visible_learners
from wellheard_app.assessments.listing import find_assessment
from wellheard_app.calibration import models
from wellheard_app.platform.changes import (
    lock_writes,
    mark_assessments,
    mark_learner,
    next_change,
    note_deletions,
)
from wellheard_app.platform.errors import not_found
from wellheard_app.platform.store import Store
from wellheard_app.studies.service import rerun_studies_of
from wellheard_app.tables import Assessment, Heartbeat, Learner, LooseAudio, Token, UtcTime, now

BATCH = 500


def erase_assessment(store: Store, caller: Caller, assessment_id: str) -> None:
    with store.transaction() as session:
        change = next_change(session)
        assessment = find_assessment(session, caller, assessment_id)
        _erase(session, Assessment.id == assessment.id)
        mark_learner(session, assessment.learner_id, change)
    _purge(store)


def erase_learner(store: Store, caller: Caller, learner_id: str) -> None:
    """An app erases what it submitted, and the learner only if nobody else knows of them."""
    named = Learner.id == learner_id
    theirs = Assessment.learner_id == learner_id
    tokens = (Token.learner_id == learner_id) & (Token.key_id == caller.key_id)
    with store.transaction() as session:
        change = next_change(session)
        # An app may have deleted its recordings one by one, and its tokens may have expired.
        may_erase = visible_learners(caller) | exists().where(tokens) | ~_is_in_use()
        if not session.scalar(select(Learner.id).where(named, may_erase)):
            raise not_found("learner")
        _erase(session, theirs & visible_assessments(caller))
        session.execute(delete(Token).where(tokens))
        if caller.role == "admin" or not session.scalar(select(_is_in_use()).where(named)):
            session.execute(delete(Learner).where(named))
            models.forget_retrainings_naming(session, learner_id)
        mark_learner(session, learner_id, change)
    _purge(store)


def remove_expired(store: Store) -> None:
    """Applies the retention period, and clears what has expired or was left by a crash."""
    if store.settings.audio_retention_days is not None:
        while _expire_audio(store, timedelta(days=store.settings.audio_retention_days)):
            _remove_loose_audio(store)
    _remove_loose_audio(store)
    with store.transaction() as session:
        session.execute(delete(Token).where(Token.expires_at < now()))
        session.execute(delete(Heartbeat).where(Heartbeat.alive_until < now()))


def _is_in_use() -> ColumnElement[bool]:
    """Whether staff know of a learner, or any key has a recording or a token of theirs."""
    return or_(
        Learner.known_to_staff,
        exists().where(Assessment.learner_id == Learner.id),
        exists().where(Token.learner_id == Learner.id, Token.expires_at > now()),
    )


def _purge(store: Store) -> None:
    with suppress(OSError):  # The notes of loose audio remain, and `remove_expired` tries again.
        _remove_loose_audio(store)
    if store.engine.name == "sqlite":
        # The deleted rows' last versions are still in the write-ahead log.
        with store.engine.connect() as connection:
            connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)")


def _erase(session: Session, which: ColumnElement[bool]) -> None:
    rerun_studies_of(session, which)
    note_deletions(session, which)
    _mark_audio_loose(session, which)
    session.execute(delete(Assessment).where(which).execution_options(synchronize_session=False))


def _mark_audio_loose(session: Session, which: ColumnElement[bool]) -> None:
    kept = select(Assessment.id, literal(now(), UtcTime)).where(which, Assessment.audio_kept)
    session.execute(insert(LooseAudio).from_select(["name", "remove_at"], kept))


def _expire_audio(store: Store, retention: timedelta) -> bool:
    old = select(Assessment.id).where(
        Assessment.audio_kept == True,  # noqa: E712 (SQLite uses the index only for an equality)
        Assessment.created_at < now() - retention,
        Assessment.finished_at.is_not(None),
    )
    with store.transaction() as session:
        if not (ids := session.scalars(old.limit(BATCH)).all()):
            return False
        lock_writes(session)
        mark_assessments(session, Assessment.id.in_(ids))
        _mark_audio_loose(session, Assessment.id.in_(ids))
        session.execute(update(Assessment).where(Assessment.id.in_(ids)).values(audio_kept=False))
    return True


def _remove_loose_audio(store: Store) -> None:
    due = select(LooseAudio.name).where(LooseAudio.remove_at <= now()).limit(BATCH)
    while True:
        with store.session() as session:
            names = session.scalars(due).all()
        if not names:
            return
        for name in names:
            store.audio.remove(name)
        with store.transaction() as session:
            session.execute(delete(LooseAudio).where(LooseAudio.name.in_(names)))
