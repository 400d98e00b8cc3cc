"""The job that fits a new model to the stored ratings. It reads no audio."""

from collections.abc import Sequence

from sqlalchemy.orm import Session

from wellheard.calibration.retrain import Model, Retrained, retrain
from wellheard.errors import ModelError
from wellheard.scoring.regression import Regression
from wellheard_app.calibration import models
from wellheard_app.calibration.models import current_default
from wellheard_app.calibration.rated import rated_recordings
from wellheard_app.calibration.schemas import RetrainingRequest
from wellheard_app.queue.jobs import Finished, JobContext


def run_retraining(job: JobContext) -> Finished:
    session, wanted = job.session, RetrainingRequest.model_validate(job.params)
    live = models.live_regression(session)
    recordings = rated_recordings(session, wanted)
    try:
        current = Model(live, _folds_of(session, live))
        result = retrain(
            list(recordings.values()), current, current_default(session), wanted.method
        )
    except ModelError as too_few:
        return Finished({"activated": False, "message": too_few.message})

    name = save_retrained(session, result, list(recordings))
    still_live = models.live_regression(session).name
    activated = result.is_better and wanted.activate and still_live == live.name
    if activated:
        models.activate(session, name)
        outcome = f"{name} is now live."
    elif still_live == live.name:
        outcome = f"{live.name} stays live."
    else:
        outcome = f"{still_live} went live in the meantime, and stays live."
    return Finished(
        {"model": name, "activated": activated, "message": f"{result.verdict} {outcome}"}
    )


def save_retrained(session: Session, result: Retrained, recording_ids: Sequence[str]) -> str:
    plotted = [recording_ids[position] for position in result.plotted]
    statistics = result.statistics.model_dump(mode="json")
    return models.save_model(
        session, result.model.regression, result.model.folds, statistics, plotted
    )


def _folds_of(session: Session, live: Regression) -> list[Regression]:
    model = models.live_model(session)
    if model is None or not model.folds or model.regression["extractor"] != live.extractor:
        return []
    return [Regression.model_validate(document) for document in model.folds["regressions"]]
