"""The score that a page shows for a stored recording, which reads no report."""

from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import select

from wellheard.scoring.regression import Regression
from wellheard_app.tables import Assessment, Document, KeptScore


class Measured(NamedTuple):
    id: str
    recorded_at: datetime
    exercise: str | None
    extractor: str
    measures: Document
    reported_score: float
    kept_score: float | None


MEASURED = [
    *(Assessment.id, Assessment.recorded_at, Assessment.exercise, Assessment.extractor),
    *(Assessment.measures, Assessment.score),
    select(KeptScore.score).where(KeptScore.assessment_id == Assessment.id).scalar_subquery(),
]
"""The columns of a `Measured`."""


def shown_scores(model: Regression, recordings: Sequence[Measured]) -> list[float]:
    """The model's scores. A recording that it cannot score keeps the score that it had."""
    usable = {each.id: each.measures for each in recordings if each.extractor == model.extractor}
    rescored = dict(zip(usable, model.scores(list(usable.values())), strict=True))
    return [each.kept_score or rescored.get(each.id, each.reported_score) for each in recordings]
