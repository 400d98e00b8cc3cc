"""Who shared a learner with a class, who entered a rating, and the state of an upgrade."""

import unicodedata
from collections import Counter
from datetime import UTC, datetime

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"

# The tables whose ids people choose, with each column that holds such an id, parents first.
CHOSEN_IDS = {
    "learners": (
        "learner_id",
        ["enrolments", "tokens", "assessments", "deletions", "study_speakers"],
    ),
    "classes": (
        "class_id",
        ["enrolments", "teacher_classes", "tokens", "assessments", "deletions"],
    ),
}


def upgrade() -> None:
    tables = sa.MetaData()
    tables.reflect(op.get_bind())
    _compose_ids(tables)
    _unify_raters()
    _add_columns()
    _share_enrolments()
    _move_points(tables)
    keys = tables.tables["keys"]
    of_deleted_teachers = (keys.c.role == "teacher") & keys.c.teacher_id.is_(None)
    revoked = keys.update().where(of_deleted_teachers, keys.c.revoked_at.is_(None))
    op.execute(revoked.values(revoked_at=datetime.now(UTC)))


def _add_columns() -> None:
    for table, flag in [
        ("enrolments", "knows_name"),
        ("assessments", "class_deleted"),
        ("loose_audio", "is_orphan"),
    ]:
        op.add_column(
            table, sa.Column(flag, sa.Boolean(), nullable=False, server_default=sa.false())
        )
    op.add_column("assessments", sa.Column("choices", sa.JSON()))
    op.add_column("assessments", sa.Column("prompt", sa.Text()))
    op.add_column("assessments", sa.Column("accent", sa.Text()))
    op.add_column("classes", sa.Column("accent", sa.Text()))
    with op.batch_alter_table("ratings") as ratings:
        ratings.add_column(sa.Column("entered_by", sa.Text()))
        ratings.create_foreign_key(
            "fk_ratings_entered_by", "teachers", ["entered_by"], ["id"], ondelete="SET NULL"
        )
        ratings.create_index("ix_ratings_rater", ["rater"])
    op.create_table(
        "extractor",
        sa.Column("id", sa.Integer(), primary_key=True, autoincrement=False),
        sa.Column("default_regression", sa.JSON(), nullable=False),
        sa.Column("upgrading", sa.Boolean(), nullable=False),
        sa.Column("interim_regression", sa.JSON()),
    )
    op.create_table(
        "kept_scores",
        sa.Column("assessment_id", sa.Text(), _owner("assessments.id"), primary_key=True),
        sa.Column("score", sa.Double(), nullable=False),
    )


def _share_enrolments() -> None:
    """Who made an enrolment was not recorded. A learner whom staff knew stays as visible as they
    were; one whom only apps knew is shared by the apps that sent them to the class."""
    op.create_table(
        "sharings",
        sa.Column("learner_id", sa.Text(), primary_key=True),
        sa.Column("class_id", sa.Text(), primary_key=True),
        sa.Column("sender", sa.Text(), primary_key=True),
        sa.ForeignKeyConstraint(
            ["class_id", "learner_id"],
            ["enrolments.class_id", "enrolments.learner_id"],
            ondelete="CASCADE",
        ),
    )
    op.execute("UPDATE enrolments SET knows_name = true")
    op.execute("""
        INSERT INTO sharings (learner_id, class_id, sender)
        SELECT learner_id, class_id, '' FROM enrolments JOIN learners ON learners.id = learner_id
        WHERE known_to_staff
        UNION
        SELECT learner_id, class_id, key_id
        FROM enrolments JOIN assessments USING (learner_id, class_id) WHERE key_id IS NOT NULL
    """)


def _move_points(tables: sa.MetaData) -> None:
    """Takes the points of each model's plot out of its statistics and its job's result."""
    points = op.create_table(
        "model_points",
        sa.Column("model_version", sa.Integer(), _owner("models.version"), primary_key=True),
        sa.Column("position", sa.Integer(), primary_key=True),
        sa.Column("assessment_id", sa.Text(), _owner("assessments.id"), index=True),
        sa.Column("point", sa.JSON(), nullable=False),
    )
    models, jobs, database = tables.tables["models"], tables.tables["jobs"], op.get_bind()
    for model in database.execute(models.select().where(models.c.statistics.is_not(None))).all():
        plot = enumerate(model.statistics.pop("points", []))
        op.bulk_insert(
            points,
            [{"model_version": model.version, "position": at, "point": each} for at, each in plot],
        )
        op.execute(
            models.update().filter_by(version=model.version).values(statistics=model.statistics)
        )
    for job in database.execute(jobs.select().filter_by(kind="retrain")).all():
        if job.result and job.result.pop("statistics", None):
            op.execute(jobs.update().filter_by(id=job.id).values(result=job.result))


def _compose_ids(tables: sa.MetaData) -> None:
    """Ids are now read in Unicode's composed form, so two spellings of one id become one row."""
    database = op.get_bind()
    for name, (column, children) in CHOSEN_IDS.items():
        parent = tables.tables[name]
        for old in database.execute(parent.select()).mappings().all():
            if (composed := unicodedata.normalize("NFC", old["id"])) == old["id"]:
                continue
            if twin := database.execute(parent.select().filter_by(id=composed)).mappings().first():
                merged = {key: value or old[key] for key, value in twin.items()}
                op.execute(parent.update().filter_by(id=composed).values(merged))
            else:
                op.execute(parent.insert().values({**old, "id": composed}))
            for child in children:
                _repoint(tables.tables[child], column, old["id"], composed)
            op.execute(parent.delete().filter_by(id=old["id"]))
    assessments = tables.tables["assessments"]
    for exercise in database.scalars(sa.select(assessments.c.exercise).distinct()).all():
        if exercise and not unicodedata.is_normalized("NFC", exercise):
            _repoint(assessments, "exercise", exercise, unicodedata.normalize("NFC", exercise))


def _repoint(table: sa.Table, column: str, old: str, new: str) -> None:
    if column in table.primary_key.columns:
        (other,) = (each for each in table.primary_key.columns if each.name != column)
        has_both = other.in_(sa.select(other).where(table.c[column] == new).correlate(None))
        op.execute(table.delete().where(table.c[column] == old, has_both))
    op.execute(table.update().where(table.c[column] == old).values({column: new}))


def _unify_raters() -> None:
    """Gives each rater one spelling. A recording that has a rating under both keeps both."""
    database = op.get_bind()
    used = Counter(database.scalars(sa.text("SELECT rater FROM ratings")))
    teachers = database.scalars(sa.text("SELECT id FROM teachers")).all()
    spellings: dict[str, str] = {}
    rename = sa.text("""
        UPDATE ratings SET rater = :new WHERE rater = :old
        AND assessment_id NOT IN (SELECT assessment_id FROM ratings WHERE rater = :new)
    """)
    for name in [*teachers, *(rater for rater, _ in used.most_common())]:
        folded = " ".join(unicodedata.normalize("NFKC", name).casefold().split())
        if spellings.setdefault(folded, name) != name:
            op.execute(rename.bindparams(old=name, new=spellings[folded]))


def _owner(column: str) -> sa.ForeignKey:
    return sa.ForeignKey(column, ondelete="CASCADE")
