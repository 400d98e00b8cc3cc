"""The job that fits a new model to the stored ratings. It reads no audio."""

from wellheard.calibration.retrain import Model, retrain
from wellheard.errors import ModelError
from wellheard.scoring.regression import default_regression
from wellheard_app.calibration import models
from wellheard_app.calibration.rated import rated_recordings
from wellheard_app.calibration.schemas import RetrainingRequest
from wellheard_app.queue.jobs import Finished, JobContext


def run_retraining(job: JobContext) -> Finished:
    session = job.session
    live = models.live_regression(session)
    current = Model(live, models.folds_of(models.find_model(session, live.name)))
    recordings = rated_recordings(session, RetrainingRequest.model_validate(job.params))
    try:
        result = retrain(recordings, current, default_regression(), job.params["method"])
    except ModelError as too_few:
        return Finished({"activated": False, "message": too_few.message})

    statistics = result.statistics.model_dump(mode="json")
    name = models.save_model(session, result.model.regression, result.model.folds, statistics)
    still_live = models.live_regression(session).name
    activated = result.is_better and job.params["activate"] and still_live == live.name
    if activated:
        models.activate(session, name)
        outcome = f"{name} is now live."
    elif still_live == live.name:
        outcome = f"{live.name} stays live."
    else:
        outcome = f"{still_live} went live in the meantime, and stays live."
    message = f"{result.verdict} {outcome}"
    return Finished(
        {"model": name, "activated": activated, "message": message, "statistics": statistics}
    )
