"""People's ratings, and the models that are fitted to them."""

from sqlalchemy.orm import Mapped, mapped_column

from wellheard_app.tables.base import Document, GivenId, Now, Table, link, owner


class Rating(Table):
    __tablename__ = "ratings"

    assessment_id: Mapped[GivenId] = mapped_column(owner("assessments.id"))
    rater: Mapped[GivenId] = mapped_column(index=True)
    score: Mapped[float]
    rated_at: Mapped[Now]
    entered_by: Mapped[str | None] = mapped_column(link("teachers.id"))


class Model(Table):
    __tablename__ = "models"

    version: Mapped[int] = mapped_column(primary_key=True)
    name: Mapped[str] = mapped_column(unique=True)
    regression: Mapped[Document]
    statistics: Mapped[Document | None] = mapped_column(deferred=True)
    folds: Mapped[Document | None] = mapped_column(deferred=True)
    """Its copies from cross-validation, each fitted without some of the learners."""
    created_at: Mapped[Now]


class Activation(Table):
    __tablename__ = "activations"

    id: Mapped[int] = mapped_column(primary_key=True)
    model_version: Mapped[int | None] = mapped_column(owner("models.version"))
    """Null stands for the shipped default."""
    activated_at: Mapped[Now]


class ModelPoint(Table):
    """A point of a model's plot, kept apart so that it is deleted with its recording."""

    __tablename__ = "model_points"

    model_version: Mapped[int] = mapped_column(owner("models.version"), primary_key=True)
    position: Mapped[int] = mapped_column(primary_key=True)
    assessment_id: Mapped[str | None] = mapped_column(owner("assessments.id"), index=True)
    """Null in a model from release 0.1, which did not record it."""
    point: Mapped[Document]


class Extractor(Table):
    """One row: how the workers measure recordings, as the last one to start recorded it."""

    __tablename__ = "extractor"

    id: Mapped[int] = mapped_column(primary_key=True, autoincrement=False, default=1)
    default_regression: Mapped[Document]
    upgrading: Mapped[bool]
    """Whether recordings from an earlier extractor are still to be measured again."""
    interim_regression: Mapped[Document | None]
    """Scores new measures on the scale of the school's model until that has been refitted."""


class KeptScore(Table):
    """The score that a recording had when the extractor changed. Pages show it while it lasts."""

    __tablename__ = "kept_scores"

    assessment_id: Mapped[GivenId] = mapped_column(owner("assessments.id"))
    score: Mapped[float]
