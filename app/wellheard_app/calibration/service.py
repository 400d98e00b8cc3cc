"""What an admin does with stored models: list them, change the live one, and evaluate one."""

from sqlalchemy import select
from sqlalchemy.orm import Session

from wellheard.calibration.evaluation import evaluate
from wellheard.calibration.fit import check_model
from wellheard.calibration.ratings import RatedSet
from wellheard.calibration.results import MIN_LEARNERS, MIN_RECORDINGS, Evaluation
from wellheard.scoring.regression import Regression
from wellheard_app.calibration import models
from wellheard_app.calibration.rated import count_rated, count_stale, rated_recordings
from wellheard_app.calibration.schemas import (
    Extraction,
    JobState,
    ModelDetail,
    ModelList,
    ModelSummary,
    RatingSelection,
    Retraining,
)
from wellheard_app.platform.errors import InvalidError
from wellheard_app.tables import Extractor, Job, Model


def describe_models(session: Session) -> ModelList:
    live, default = models.live_regression(session), models.current_default(session)
    recordings, learners = count_rated(session)
    stored = session.scalars(select(Model).order_by(Model.version.desc()))
    return ModelList(
        live=live.name,
        extractor=default.extractor,
        can_roll_back=models.can_roll_back(session),
        upgrading=bool(session.scalar(select(Extractor.upgrading))),
        rated_recordings=recordings,
        rated_learners=learners,
        needed_recordings=MIN_RECORDINGS,
        needed_learners=MIN_LEARNERS,
        stale_recordings=count_stale(session),
        items=[_describe(model, live, default) for model in [*stored, None]],
    )


def describe_model(session: Session, name: str) -> ModelDetail:
    model, default = models.find_model(session, name), models.current_default(session)
    return ModelDetail(
        **dict(_describe(model, models.live_regression(session), default)),
        regression=model.regression if model else default,
        statistics=models.statistics_of(session, model),
    )


def describe_retraining(session: Session, job: Job) -> Retraining:
    result = job.result or {}
    model = models.find_model(session, result["model"]) if "model" in result else None
    return Retraining(
        **dict(JobState.model_validate(job)),
        **result,
        statistics=models.statistics_of(session, model),
    )


def describe_extraction(job: Job) -> Extraction:
    return Extraction(**dict(JobState.model_validate(job)), **(job.result or job.progress or {}))


def import_model(session: Session, regression: Regression) -> ModelDetail:
    check_model(regression, models.current_default(session).extractor)
    name = models.save_model(session, regression, [], None)
    session.commit()
    return describe_model(session, name)


def activate_model(session: Session, name: str) -> ModelList:
    models.activate(session, name)
    session.commit()
    return describe_models(session)


def roll_back_model(session: Session, expected_live: str | None) -> ModelList:
    models.roll_back(session, expected_live)
    session.commit()
    return describe_models(session)


def evaluate_model(session: Session, name: str, selection: RatingSelection) -> Evaluation:
    regression = models.usable_regression(session, name)
    recordings = list(rated_recordings(session, selection).values())
    if not recordings:
        raise InvalidError("no_ratings", "No rated recording with a score fits that selection.")
    return evaluate(regression, RatedSet.of(recordings, regression))


def _describe(model: Model | None, live: Regression, default: Regression) -> ModelSummary:
    regression = Regression.model_validate(model.regression) if model else default
    state = {
        "usable": regression.extractor == default.extractor,
        "live": regression.name == live.name,
    }
    return ModelSummary(**dict(regression), **state, created_at=model and model.created_at)
