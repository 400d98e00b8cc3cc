"""Each recording's confusion counts, kept beside its report so that sums read no report."""

from collections import defaultdict
from datetime import datetime

from sqlalchemy import ColumnElement, delete, select
from sqlalchemy.orm import Session

from wellheard.confusions.annotations import tally_annotation
from wellheard.confusions.counts import Source, Tally, tally_listener, tally_report
from wellheard.report import Report
from wellheard_app.store.tables import Annotation, Assessment, SoundCounts, now


def save_report_counts(session: Session, assessment_id: str, report: Report) -> None:
    # An error in a word that was never meant says nothing about the learner's sounds.
    if report.status != "scored" or report.words_guessed:
        return
    session.add(counts_row(assessment_id, "wellheard", tally_report(report)))
    if listener := report.listener:
        session.add(counts_row(assessment_id, "asr", tally_listener(listener), listener.model))


def counts_row(
    assessment_id: str, source: Source, tally: Tally, model: str | None = None
) -> SoundCounts:
    return SoundCounts(
        assessment_id=assessment_id,
        source=source,
        cells=tally.cells,
        word_count=tally.word_count,
        word_errors=tally.word_errors,
        model=model,
    )


def save_annotation(
    session: Session, assessment_id: str, canonical: str, perceived: str
) -> Annotation:
    """Replaces the recording's annotation. Raises AnnotationError."""
    session.merge(counts_row(assessment_id, "human", tally_annotation(canonical, perceived)))
    return session.merge(
        Annotation(
            assessment_id=assessment_id,
            canonical=" ".join(canonical.split()),
            perceived=" ".join(perceived.split()),
            created_at=now(),
        )
    )


def delete_annotation(session: Session, assessment_id: str) -> None:
    session.execute(delete(Annotation).filter_by(assessment_id=assessment_id))
    session.execute(delete(SoundCounts).filter_by(assessment_id=assessment_id, source="human"))


def recorded(
    exercise: str | None, after: datetime | None, before: datetime | None
) -> list[ColumnElement[bool]]:
    """The conditions that limit assessments to an exercise and a period."""
    conditions = []
    if exercise:
        conditions.append(Assessment.exercise == exercise)
    if after:
        conditions.append(Assessment.recorded_at >= after)
    if before:
        conditions.append(Assessment.recorded_at < before)
    return conditions


def tallies_by_learner(
    session: Session, *conditions: ColumnElement[bool], source: Source
) -> dict[str, list[Tally]]:
    """One tally for each assessment that meets the conditions and has counts from the source."""
    query = (
        select(
            Assessment.learner_id,
            SoundCounts.cells,
            SoundCounts.word_count,
            SoundCounts.word_errors,
        )
        .join_from(Assessment, SoundCounts)
        .where(SoundCounts.source == source, *conditions)
    )
    tallies = defaultdict(list)
    for learner, cells, word_count, word_errors in session.execute(query):
        if learner is not None:
            tallies[learner].append(Tally(cells, word_count, word_errors))
    return dict(tallies)
