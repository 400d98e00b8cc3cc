import os
import shutil
import sqlite3
import sys
from contextlib import nullcontext
from subprocess import PIPE, Popen

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import NullPool, create_engine, inspect, select

import wellheard_migrations
from tests.app.in_process import SCORED
from wellheard import WellheardError
from wellheard_app.platform.database import migrate
from wellheard_app.tables import ModelPoint, Table


def test_the_migrations_make_the_tables(service):
    with service.store.engine.connect() as connection:
        assert compare_metadata(MigrationContext.configure(connection), Table.metadata) == []


@pytest.mark.parametrize("database", ["sqlite", "postgres"])
def test_processes_that_start_together_take_turns(database, request, tmp_path):
    url = request.getfixturevalue("postgres").new_database() if database == "postgres" else ""
    # Each says that it has loaded, and then waits to be released with the others.
    script = """
import alembic.command, psycopg, wellheard_app.cli, wellheard_app.platform.store
print(flush=True), input()
wellheard_app.cli.app(["migrate"])"""
    options = {"cwd": tmp_path, "env": os.environ | {"WELLHEARD_DATABASE_URL": url}}
    command = [sys.executable, "-c", script]
    rivals = [Popen(command, stdin=PIPE, stdout=PIPE, bufsize=0, **options) for _ in range(2)]
    for rival in rivals:
        rival.stdout.readline()
    for rival in rivals:
        rival.stdin.write(b"\n")
    for rival in rivals:
        rival.communicate()
    assert [rival.returncode for rival in rivals] == [0, 0]


def test_a_database_from_a_later_release_is_refused(sqlite_service):
    with sqlite_service.store.engine.begin() as connection:
        connection.exec_driver_sql("UPDATE alembic_version SET version_num = '9999'")
    with pytest.raises(WellheardError, match="later release"):
        migrate(sqlite_service.store.engine)


REBUILD_LEARNERS = """
import sqlalchemy as sa
from alembic import op

revision, down_revision = "9000", "{latest}"

def upgrade():
    with op.batch_alter_table("learners", recreate="always") as learners:
        learners.add_column(sa.Column("nickname", sa.Text()))
    {more}
"""


@pytest.mark.parametrize("more", ["", 'op.execute("DELETE FROM learners")'])
def test_rebuilding_a_parent_table_keeps_its_children(sqlite_service, more, tmp_path, monkeypatch):
    admin, sent = sqlite_service.admin, sqlite_service.add(SCORED, learner="ana", class_id="7b")
    folder = shutil.copytree(wellheard_migrations.FOLDER, tmp_path / "migrations")
    script = REBUILD_LEARNERS.format(latest=wellheard_migrations.latest_revision(), more=more)
    (folder / "versions" / "v9000_rebuild.py").write_text(script)
    monkeypatch.setattr(wellheard_migrations, "FOLDER", folder)
    with pytest.raises(WellheardError, match="undone") if more else nullcontext():
        migrate(sqlite_service.store.engine)

    columns = inspect(sqlite_service.store.engine).get_columns("learners")
    assert ("nickname" in [column["name"] for column in columns]) == (not more)
    assert admin.get("/v1/learners/ana").json()["classes"] == ["7b"]
    assert admin.get(f"/v1/assessments/{sent}").is_success
    admin.delete("/v1/learners/ana")
    assert admin.get("/v1/classes").json()["items"][0]["learners"] == 0


FIRST_RELEASES_ROWS = """
INSERT INTO learners (id, name, created_at, change, known_to_staff) VALUES
    ('zoë', NULL, {now}, 0, false), ('zoe\u0308', 'Zoë', {now}, 0, true),
    ('bo', NULL, {now}, 0, false);
INSERT INTO classes (id, created_at) VALUES ('7b', {now}), ('e\u0301', {now});
INSERT INTO enrolments VALUES ('7b', 'zoë'), ('7b', 'zoe\u0308'), ('e\u0301', 'zoe\u0308'),
    ('7b', 'bo');
INSERT INTO keys (id, hash, role, created_at) VALUES
    ('k', 'k', 'app', {now}), ('other', 'o', 'app', {now}), ('gone', 'g', 'teacher', {now});
INSERT INTO assessments (id, key_id, learner_id, class_id, state, change, listener, duration_s,
    audio_kept, recorded_at, created_at, finished_at)
SELECT column1, column2, column3, column4, 'done', 0, false, 1, false, {now}, {now}, {now}
FROM (VALUES ('z', 'k', 'zoe\u0308', NULL), ('b1', 'k', 'bo', '7b'), ('b2', 'k', 'bo', NULL),
    ('b3', 'other', 'bo', NULL)) AS sent;
INSERT INTO ratings VALUES ('z', 'Ms Lee', 1, {now}), ('b1', 'Ms Lee', 2, {now}),
    ('b2', 'ms lee', 3, {now});
INSERT INTO models (version, name, regression, statistics, created_at)
VALUES (1, 'school-1', '{{}}', '{{"points": [{{"rated": 1}}]}}', '2026-06-01')
"""


@pytest.mark.parametrize("database", ["sqlite", "postgres"])
def test_the_first_releases_ids_raters_and_enrolments_are_carried_over(
    database, request, make_service, tmp_path
):
    url = f"sqlite:///{tmp_path}/old.db"
    if database == "postgres":
        url = request.getfixturevalue("postgres").new_database()
    with create_engine(url, poolclass=NullPool).begin() as connection:
        wellheard_migrations.upgrade(connection, Table.metadata, "0001")
        for statement in FIRST_RELEASES_ROWS.format(now="'2026-01-01 00:00:00'").split(";"):
            connection.exec_driver_sql(statement)

    service = make_service(database_url=url)
    admin, teacher = service.admin, service.as_role("teacher", "roy")
    admin.patch("/v1/admin/teachers/roy", json={"classes": ["7b"]})
    _, zoe = admin.get("/v1/learners").json()["items"]
    assert (zoe["id"], zoe["name"], zoe["classes"]) == ("zoë", "Zoë", ["7b", "é"])
    assert {each["id"] for each in teacher.get("/v1/assessments").json()["items"]} == {
        "z",
        "b1",
        "b2",
    }
    assert [each["rater"] for each in admin.get("/v1/ratings").json()["items"]] == ["Ms Lee"] * 3
    keys = admin.get("/v1/admin/keys").json()["items"]
    assert [key["id"] for key in keys if key["revoked_at"]] == ["gone"]
    with service.store.session() as session:
        assert session.scalars(select(ModelPoint.point)).all() == [{"rated": 1}]


def test_an_old_sqlite_is_one_sentence(monkeypatch, make_service):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 34, 1))
    with pytest.raises(WellheardError, match=r"needs 3\.35 or later"):
        make_service()
