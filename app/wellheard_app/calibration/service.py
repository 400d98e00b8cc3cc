"""What an admin does with stored models: list them, change the live one, and evaluate one."""

from sqlalchemy.orm import Session

from wellheard.calibration.evaluation import evaluate
from wellheard.calibration.ratings import RatedSet
from wellheard.calibration.results import MIN_LEARNERS, MIN_RECORDINGS, Evaluation, Statistics
from wellheard.scoring.regression import default_regression
from wellheard_app.calibration import models
from wellheard_app.calibration.rated import count_rated, count_stale, rated_recordings
from wellheard_app.calibration.schemas import ModelDetail, ModelList, ModelSummary, RatingSelection
from wellheard_app.platform.errors import InvalidError
from wellheard_app.tables import Model


def describe_models(session: Session) -> ModelList:
    live = models.live_regression(session).name
    recordings, learners = count_rated(session)
    return ModelList(
        live=live,
        extractor=default_regression().extractor,
        can_roll_back=models.can_roll_back(session),
        rated_recordings=recordings,
        rated_learners=learners,
        needed_recordings=MIN_RECORDINGS,
        needed_learners=MIN_LEARNERS,
        stale_recordings=count_stale(session),
        items=[_summarise(model, live) for model in [*models.list_models(session), None]],
    )


def describe_model(session: Session, name: str) -> ModelDetail:
    model = models.find_model(session, name)
    return ModelDetail(
        **dict(_summarise(model, models.live_regression(session).name)),
        regression=models.regression_of(model),
        statistics=Statistics.model_validate(model.statistics) if model else None,
    )


def activate_model(session: Session, name: str) -> ModelList:
    models.activate(session, name)
    session.commit()
    return describe_models(session)


def roll_back_model(session: Session) -> ModelList:
    models.roll_back(session)
    session.commit()
    return describe_models(session)


def evaluate_model(session: Session, name: str, selection: RatingSelection) -> Evaluation:
    regression = models.usable_regression(session, name)
    recordings = rated_recordings(session, selection)
    if not recordings:
        raise InvalidError("no_ratings", "No rated recording with a score fits that selection.")
    return evaluate(regression, RatedSet.of(recordings, regression))


def _summarise(model: Model | None, live: str) -> ModelSummary:
    regression = models.regression_of(model)
    state = {"usable": models.is_usable(regression), "live": regression.name == live}
    return ModelSummary(**dict(regression), **state, created_at=model and model.created_at)
