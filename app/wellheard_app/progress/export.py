"""A class's recordings as a spreadsheet, scored by the live model."""

from collections.abc import Iterator

from sqlalchemy import select
from sqlalchemy.orm import Session

from wellheard.measures.catalogue import MEASURES
from wellheard.spreadsheet import write_table
from wellheard_app.access.caller import Caller
from wellheard_app.calibration.models import live_regression
from wellheard_app.classes.service import find_class, recorded_for
from wellheard_app.tables import Assessment, Learner

EXPORT_COLUMNS = [
    *("assessment", "learner", "name", "first_language", "exercise", "recorded_at_utc"),
    *("duration_s", "text", "live_score", "live_model", "reported_score", *MEASURES),
]


def class_table(session: Session, caller: Caller, class_id: str) -> bytes:
    find_class(session, caller, class_id)
    return write_table(EXPORT_COLUMNS, _export_rows(session, class_id))


def _export_rows(session: Session, class_id: str) -> Iterator[list[object]]:
    model = live_regression(session)
    query = (
        select(Assessment, Learner)
        .outerjoin(Learner)
        .where(recorded_for(class_id), Assessment.score.is_not(None))
    )
    query = query.order_by(Assessment.recorded_at, Assessment.id)
    for batch in session.execute(query.execution_options(yield_per=500)).partitions():
        usable = {
            row.id: row.measures or {} for row, _ in batch if row.extractor == model.extractor
        }
        live_scores = dict(zip(usable, model.scores(list(usable.values())), strict=True))
        for row, learner in batch:
            measures = usable.get(row.id, {})
            yield [
                *(
                    row.id,
                    row.learner_id,
                    learner and learner.name,
                    learner and learner.first_language,
                ),
                *(row.exercise, f"{row.recorded_at:%Y-%m-%d %H:%M:%S}", row.duration_s, row.text),
                *(live_scores.get(row.id), model.name, row.score),
                *(round(measures[name], 3) if name in measures else None for name in MEASURES),
            ]
