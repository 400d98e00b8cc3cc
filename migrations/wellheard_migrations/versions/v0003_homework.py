"""Homework, comments, and the model voice's cache."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    time = sa.DateTime(timezone=True)
    op.add_column("enrolments", sa.Column("link_key_id", sa.Text()))
    op.create_table(
        "assignments",
        sa.Column("id", sa.Text(), primary_key=True),
        sa.Column("class_id", sa.Text(), _owner("classes.id"), nullable=False, index=True),
        sa.Column("title", sa.Text(), nullable=False),
        sa.Column("instructions", sa.Text()),
        sa.Column("due_at", time),
        sa.Column("accent", sa.String(16)),
        sa.Column("for_everyone", sa.Boolean(), nullable=False),
        sa.Column("change", sa.BigInteger(), nullable=False),
        sa.Column("created_at", time, nullable=False),
    )
    op.create_table(
        "assignees",
        sa.Column("assignment_id", sa.Text(), _owner("assignments.id"), primary_key=True),
        sa.Column("learner_id", sa.Text(), _owner("learners.id"), primary_key=True, index=True),
    )
    op.create_table(
        "items",
        sa.Column("id", sa.Text(), primary_key=True),
        sa.Column("assignment_id", sa.Text(), _owner("assignments.id"), nullable=False, index=True),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.Column("kind", sa.String(16), nullable=False),
        sa.Column("text", sa.Text()),
        sa.Column("choices", sa.JSON(none_as_null=True)),
        sa.Column("prompt", sa.Text()),
    )
    op.create_table(
        "attempts",
        sa.Column("assessment_id", sa.Text(), _owner("assessments.id"), primary_key=True),
        sa.Column("item_id", sa.Text(), _owner("items.id"), nullable=False, index=True),
        sa.Column("mark", sa.Integer()),
    )
    op.create_table(
        "comments",
        sa.Column("id", sa.Text(), primary_key=True),
        sa.Column("assessment_id", sa.Text(), _owner("assessments.id"), nullable=False, index=True),
        sa.Column("teacher_id", sa.Text(), sa.ForeignKey("teachers.id", ondelete="SET NULL")),
        sa.Column("word", sa.Integer()),
        sa.Column("text", sa.Text()),
        sa.Column("verdict", sa.String(16)),
        sa.Column("created_at", time, nullable=False),
    )
    op.create_table(
        "speech",
        sa.Column("hash", sa.Text(), primary_key=True),
        sa.Column("mp3", sa.LargeBinary(), nullable=False),
        sa.Column("created_at", time, nullable=False, index=True),
    )


def _owner(column: str) -> sa.ForeignKey:
    return sa.ForeignKey(column, ondelete="CASCADE")
