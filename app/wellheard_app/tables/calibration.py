"""People's ratings, and the models that are fitted to them."""

from sqlalchemy.orm import Mapped, mapped_column

from wellheard_app.tables.base import Document, GivenId, Now, Table, owner


class Rating(Table):
    __tablename__ = "ratings"

    assessment_id: Mapped[GivenId] = mapped_column(owner("assessments.id"))
    rater: Mapped[GivenId]
    score: Mapped[float]
    rated_at: Mapped[Now]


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
