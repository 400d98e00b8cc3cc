"""A class's recordings as a spreadsheet, scored by the live model."""

from collections.abc import Iterator
from urllib.parse import quote

from fastapi import APIRouter, Response
from sqlalchemy.orm import Session

from wellheard.measures.catalogue import MEASURES
from wellheard.spreadsheet import write_table
from wellheard_app.api.dependencies import Db, Staff
from wellheard_app.store import classes, progress
from wellheard_app.store.models import live_regression

EXPORT_COLUMNS = [
    *("assessment", "learner", "name", "first_language", "exercise", "recorded_at_utc"),
    *("duration_s", "text", "live_score", "live_model", "reported_score", *MEASURES),
]

router = APIRouter(prefix="/v1/classes/{class_id}", tags=["Classes"])


@router.get("/export", response_class=Response, responses={200: {"content": {"text/csv": {}}}})
def export_class(caller: Staff, db: Db, class_id: str) -> Response:
    """A CSV with a row for each of the class's recordings that has a score."""
    classes.find_class(db, caller, class_id)
    table = write_table(EXPORT_COLUMNS, _export_rows(db, class_id))
    attachment = f"attachment; filename*=UTF-8''{quote(class_id, safe='')}.csv"
    return Response(table, media_type="text/csv", headers={"Content-Disposition": attachment})


def _export_rows(db: Session, class_id: str) -> Iterator[list[object]]:
    model = live_regression(db)
    for batch in progress.all_scored(db, classes.recorded_for(class_id)):
        usable = {row.id: row.measures for row in batch if row.extractor == model.extractor}
        live_scores = dict(zip(usable, model.scores(list(usable.values())), strict=True))
        for row in batch:
            measures = usable.get(row.id, {})
            yield [
                row.id,
                row.learner_id,
                row.name,
                row.first_language,
                row.exercise,
                f"{row.recorded_at:%Y-%m-%d %H:%M:%S}",
                row.duration_s,
                row.text,
                live_scores.get(row.id),
                model.name,
                row.score,
                *(round(measures[name], 3) if name in measures else None for name in MEASURES),
            ]
