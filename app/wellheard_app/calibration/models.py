"""The school's own models, and which one is live.

Activations form a stack: the top one is live, and a rollback removes it. Beneath them all is the
default regression, which the workers record, since it depends on their settings.
"""

from collections.abc import Sequence

from sqlalchemy import ColumnElement, delete, func, select, update
from sqlalchemy.orm import Session, defer

from wellheard.calibration.results import Statistics
from wellheard.scoring.regression import Regression, default_regression
from wellheard_app.platform.changes import lock_writes
from wellheard_app.platform.errors import ConflictError, not_found
from wellheard_app.tables import Activation, Assessment, Document, Extractor, Job, Model, ModelPoint

RETRAINING = "retrain"
REMEASURING = "extract"

_TOP = select(Activation).order_by(Activation.id.desc()).limit(1)
DEFAULT_DOCUMENT = select(Extractor.default_regression).scalar_subquery()
LIVE_DOCUMENT = func.coalesce(
    select(Extractor.interim_regression).scalar_subquery(),
    _TOP.outerjoin(Model).with_only_columns(Model.regression).scalar_subquery(),
    DEFAULT_DOCUMENT,
)
"""A column for `regression_from`, so that a poll learns the live model in its own query."""


def regression_from(document: Document | None) -> Regression:
    """The shipped default stands in until a worker has started."""
    return Regression.model_validate(document) if document else default_regression()


def live_regression(session: Session) -> Regression:
    return regression_from(session.scalar(select(LIVE_DOCUMENT)))


def current_default(session: Session) -> Regression:
    """Its `extractor` is the version of the measures that new recordings get."""
    return regression_from(session.scalar(select(DEFAULT_DOCUMENT)))


def regression_for(session: Session, workers_default: Regression) -> Regression:
    """The live model, as a worker applies it.

    One whose settings differ from those of the last to start still keeps to the school's scale.
    """
    live = live_regression(session)
    if live.extractor == workers_default.extractor:
        return live
    measured = {term.measure for term in workers_default.terms}
    if live_model(session) and all(term.measure in measured for term in live.terms):
        return live.model_copy(update={"extractor": workers_default.extractor})
    return workers_default


def live_model(session: Session) -> Model | None:
    """None stands for the default, here and below."""
    return session.scalar(
        select(Model).where(
            Model.version == _TOP.with_only_columns(Activation.model_version).scalar_subquery()
        )
    )


def find_model(session: Session, name: str) -> Model | None:
    model = session.scalar(select(Model).where(Model.name == name))
    if model is None and name != current_default(session).name:
        raise not_found("model")
    return model


def usable_regression(session: Session, name: str) -> Regression:
    if (live := live_regression(session)).name == name:
        return live
    model, default = find_model(session, name), current_default(session)
    regression = Regression.model_validate(model.regression) if model else default
    if regression.extractor != default.extractor:
        detail = f"{name} was fitted on measures from an earlier extractor. Retrain to replace it."
        raise ConflictError("extractor_mismatch", detail)
    return regression


def statistics_of(session: Session, model: Model | None) -> Statistics | None:
    if model is None or not model.statistics:
        return None
    points = (
        select(ModelPoint.point)
        .filter_by(model_version=model.version)
        .order_by(ModelPoint.position)
    )
    return Statistics.model_validate(model.statistics | {"points": session.scalars(points).all()})


def save_model(
    session: Session,
    regression: Regression,
    folds: Sequence[Regression],
    statistics: Document | None,
    plotted_ids: Sequence[str] = (),
) -> str:
    """Stores it as the next version, and returns its name.

    A point of its plot is kept only with its recording's id, so that it can be erased with it.
    """
    lock_writes(session)
    version = (session.scalar(select(func.max(Model.version))) or 0) + 1
    name = f"school-{version}"
    model = Model(
        version=version,
        name=name,
        regression=regression.model_dump(mode="json") | {"name": name},
        folds={"regressions": [fold.model_dump(mode="json") for fold in folds]},
        statistics=statistics and statistics | {"points": []},
    )
    session.add(model)
    session.flush()
    remaining = set(session.scalars(select(Assessment.id).where(Assessment.id.in_(plotted_ids))))
    points = zip(plotted_ids, (statistics or {}).get("points", []), strict=False)
    session.add_all(
        ModelPoint(model_version=version, position=position, assessment_id=recording, point=point)
        for position, (recording, point) in enumerate(points)
        if recording in remaining
    )
    return name


def activate(session: Session, name: str) -> None:
    lock_writes(session)
    if usable_regression(session, name).name != live_regression(session).name:
        model = find_model(session, name)
        _end_interim(session)
        session.add(Activation(model_version=model.version if model else None))
        session.flush()


def can_roll_back(session: Session) -> bool:
    return session.scalar(_TOP) is not None


def roll_back(session: Session, expected_live: str | None) -> None:
    lock_writes(session)
    if expected_live not in (None, live := live_regression(session).name):
        detail = f"The live model is now {live}, not {expected_live}. Nothing was rolled back."
        raise ConflictError("live_model_changed", detail)
    if not can_roll_back(session):
        raise ConflictError("nothing_to_roll_back", "There is no earlier model to go back to.")
    session.delete(session.scalar(_TOP))
    _end_interim(session)


def forget_retrainings_naming(session: Session, learner_id: str) -> None:
    """Deletes the requests that chose this learner by id. The models that they made stay."""
    for job in session.scalars(select(Job).filter_by(kind=RETRAINING).options(defer(Job.result))):
        if learner_id in job.params["learners"]:
            session.delete(job)


def forget_unlinked_points(session: Session, recordings: ColumnElement[bool]) -> None:
    """Deletes the plots, from release 0.1, that may show these recordings and cannot say where."""
    earliest = select(func.min(Assessment.created_at)).where(
        recordings, Assessment.score.is_not(None)
    )
    fitted_later = select(Model.version).where(Model.created_at >= earliest.scalar_subquery())
    unlinked = delete(ModelPoint).filter_by(assessment_id=None)
    session.connection().execute(unlinked.where(ModelPoint.model_version.in_(fitted_later)))


def _end_interim(session: Session) -> None:
    """The interim regression stands for the model that was live, and goes when that does."""
    if session.scalar(select(Extractor.interim_regression)):
        session.execute(delete(Activation))
        session.execute(update(Extractor).values(interim_regression=None))
