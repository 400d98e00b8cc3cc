"""A class's recordings as a spreadsheet, scored by the live model."""

from collections.abc import Iterator, Sequence
from typing import Any, Literal

from sqlalchemy import Select, select
from sqlalchemy.orm import Session, undefer

from wellheard.exports import TABLES
from wellheard.measures.catalogue import MEASURES
from wellheard.report import Report
from wellheard.spreadsheet import write_table
from wellheard_app.access.caller import Caller
from wellheard_app.access.rules import recorded_for
from wellheard_app.calibration.models import live_regression
from wellheard_app.calibration.scores import MEASURED, Measured, shown_scores
from wellheard_app.classes.learners import details_for
from wellheard_app.classes.service import find_class, member_ids
from wellheard_app.tables import Assessment, Learner

type ExportTable = Literal["recordings", "words", "phones"]
type Rows = Iterator[list[object]]

ROWS_PER_FETCH = 500
# A report is thousands of objects, which the garbage collector walks for as long as they are held.
REPORTS_PER_FETCH = 4
LEADING_COLUMNS = ["assessment", "learner", "name", "first_language", "exercise", "recorded_at_utc"]
RECORDING_COLUMNS = [
    *("duration_s", "text", "live_score", "live_model", "reported_score"),
    *(*MEASURES, "status", "enrolled"),
]


def class_table(session: Session, caller: Caller, class_id: str, table: ExportTable) -> bytes:
    find_class(session, caller, class_id)
    name, first_language = details_for(caller)
    query = (
        select(Assessment, name, first_language)
        .outerjoin_from(Assessment, Learner)
        .where(recorded_for([class_id]), Assessment.finished_at.is_not(None))
        .order_by(Assessment.recorded_at, Assessment.id)
        .execution_options(yield_per=ROWS_PER_FETCH)
    )
    if table == "recordings":
        members = set(session.scalars(member_ids(class_id)))
        return write_table(
            LEADING_COLUMNS + RECORDING_COLUMNS, _recording_rows(session, query, members)
        )
    reports = query.options(undefer(Assessment.report))
    rows = (
        [*_leading_cells(assessment, details), *cells]
        for assessment, *details in session.execute(
            reports.execution_options(yield_per=REPORTS_PER_FETCH)
        )
        if assessment.report
        for cells in TABLES[table].rows(Report.model_validate(assessment.report))
    )
    return write_table([*LEADING_COLUMNS, *TABLES[table].columns], rows)


def _leading_cells(assessment: Assessment, details: Sequence[object]) -> list[object]:
    time = f"{assessment.recorded_at:%Y-%m-%d %H:%M:%S}"
    return [assessment.id, assessment.learner_id, *details, assessment.exercise, time]


def _recording_rows(session: Session, query: Select[*tuple[Any, ...]], members: set[str]) -> Rows:
    model = live_regression(session)
    for batch in session.execute(query.add_columns(*MEASURED)).partitions():
        scored = [Measured(*row[3:]) for row in batch if row[0].score]
        scores = dict(zip((each.id for each in scored), shown_scores(model, scored), strict=True))
        for assessment, name, first_language, *_ in batch:
            measures = assessment.measures or {}
            yield [
                *_leading_cells(assessment, [name, first_language]),
                *(assessment.duration_s, assessment.text, scores.get(assessment.id), model.name),
                assessment.score,
                *(round(measures[each], 3) if each in measures else None for each in MEASURES),
                _status(assessment),
                "yes" if assessment.learner_id in members else "no",
            ]


def _status(assessment: Assessment) -> str:
    """`scored`, or why it has no score."""
    if assessment.state == "failed":
        return "failed"
    return assessment.unscorable or ("scored" if assessment.score else "too_few_words")
