"""Annotations, and the results of studies."""

from sqlalchemy.orm import Mapped, mapped_column

from wellheard_app.tables.base import Document, GivenId, Now, Table, owner


class Annotation(Table):
    __tablename__ = "annotations"

    assessment_id: Mapped[GivenId] = mapped_column(owner("assessments.id"))
    canonical: Mapped[str]
    perceived: Mapped[str]
    created_at: Mapped[Now]


class StudySpeaker(Table):
    """One learner's part of a study's result, kept apart so that it is deleted with them."""

    __tablename__ = "study_speakers"

    job_id: Mapped[GivenId] = mapped_column(owner("jobs.id"))
    learner_id: Mapped[GivenId] = mapped_column(owner("learners.id"), index=True)
    result: Mapped[Document]
