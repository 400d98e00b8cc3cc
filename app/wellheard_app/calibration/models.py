"""The school's own models, and which one is live.

Activations form a stack: the top one is live, and a rollback removes it.
"""

from collections.abc import Sequence

from sqlalchemy import func, select
from sqlalchemy.orm import Session, defer

from wellheard.scoring.regression import Regression, default_regression
from wellheard_app.platform.changes import lock_writes
from wellheard_app.platform.errors import ConflictError, not_found
from wellheard_app.tables import Activation, Document, Job, Model

RETRAINING = "retrain"

_TOP = select(Activation).order_by(Activation.id.desc()).limit(1)
LIVE_DOCUMENT = _TOP.outerjoin(Model).with_only_columns(Model.regression).scalar_subquery()
"""A column for `live_from`, so that a poll learns the live model in its own query."""


def live_regression(session: Session) -> Regression:
    return live_from(session.scalar(select(LIVE_DOCUMENT)))


def live_from(document: Document | None) -> Regression:
    """The default takes over from a model that a new extractor has made unusable."""
    regression = Regression.model_validate(document) if document else default_regression()
    return regression if is_usable(regression) else default_regression()


def is_usable(regression: Regression) -> bool:
    return regression.extractor == default_regression().extractor


def list_models(session: Session) -> Sequence[Model]:
    return session.scalars(select(Model).order_by(Model.version.desc())).all()


def find_model(session: Session, name: str) -> Model | None:
    """None stands for the shipped default."""
    model = session.scalar(select(Model).where(Model.name == name))
    if model is None and name != default_regression().name:
        raise not_found("model")
    return model


def regression_of(model: Model | None) -> Regression:
    return Regression.model_validate(model.regression) if model else default_regression()


def usable_regression(session: Session, name: str) -> Regression:
    regression = regression_of(find_model(session, name))
    if not is_usable(regression):
        detail = f"{name} was fitted on measures from an earlier extractor. Retrain to replace it."
        raise ConflictError("extractor_mismatch", detail)
    return regression


def folds_of(model: Model | None) -> list[Regression]:
    documents = model.folds["regressions"] if model and model.folds else []
    return [Regression.model_validate(document) for document in documents]


def save_model(
    session: Session, regression: Regression, folds: Sequence[Regression], statistics: Document
) -> str:
    """Stores it as the next version, and returns its name."""
    lock_writes(session)
    version = (session.scalar(select(func.max(Model.version))) or 0) + 1
    name = f"school-{version}"
    model = Model(
        version=version,
        name=name,
        regression=regression.model_dump(mode="json") | {"name": name},
        folds={"regressions": [fold.model_dump(mode="json") for fold in folds]},
        statistics=statistics,
    )
    session.add(model)
    session.flush()
    return name


def activate(session: Session, name: str) -> None:
    lock_writes(session)
    if usable_regression(session, name).name != live_regression(session).name:
        model = find_model(session, name)
        session.add(Activation(model_version=model.version if model else None))
        session.flush()


def can_roll_back(session: Session) -> bool:
    top = session.scalar(_TOP)
    return top is not None and is_usable(regression_of(_model_of(session, top)))


def roll_back(session: Session) -> None:
    lock_writes(session)
    if not can_roll_back(session):
        raise ConflictError("nothing_to_roll_back", "There is no earlier model to go back to.")
    session.delete(session.scalar(_TOP))
    session.flush()


def forget_retrainings_naming(session: Session, learner_id: str) -> None:
    """Deletes the requests that chose this learner by id. The models that they made stay."""
    for job in session.scalars(select(Job).filter_by(kind=RETRAINING).options(defer(Job.result))):
        if learner_id in job.params["learners"]:
            session.delete(job)


def _model_of(session: Session, activation: Activation) -> Model | None:
    version = activation.model_version
    return None if version is None else session.get(Model, version)
