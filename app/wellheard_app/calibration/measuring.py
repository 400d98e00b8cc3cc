"""Measures stored audio again."""

from collections.abc import Sequence
from contextlib import suppress
from itertools import accumulate, batched
from typing import TYPE_CHECKING

from wellheard.report import Report
from wellheard_app.assessments.requests import request_for
from wellheard_app.platform.audio import AudioStore
from wellheard_app.tables import Assessment

if TYPE_CHECKING:
    from wellheard import Assessor


def first_seconds(assessments: Sequence[Assessment], seconds: float) -> Sequence[Assessment]:
    """As many as fit in that much audio, and at least one."""
    totals = accumulate(assessment.duration_s for assessment in assessments)
    return assessments[: max(1, sum(total <= seconds for total in totals))]


def measure_again(
    audio: AudioStore, assessor: Assessor, assessments: Sequence[Assessment]
) -> dict[Assessment, Report]:
    """The new reports of those that still have their audio, and still get a score."""
    reports = {}
    for batch in batched(assessments, assessor.batch_size, strict=False):
        requests = {}
        for assessment in batch:
            with suppress(FileNotFoundError, PermissionError):
                requests[assessment] = request_for(assessment, audio, measures_only=True)
        outcomes = assessor.assess_many(list(requests.values())) if requests else []
        for assessment, outcome in zip(requests, outcomes, strict=True):
            if isinstance(outcome, Report) and outcome.comprehensibility:
                reports[assessment] = outcome
    return reports
