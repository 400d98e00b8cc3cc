import os
import sys
from subprocess import PIPE, Popen

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from wellheard import WellheardError
from wellheard_app.platform.database import migrate
from wellheard_app.tables import Table


def test_the_migrations_make_the_tables(service):
    with service.store.engine.connect() as connection:
        assert compare_metadata(MigrationContext.configure_celery(connection), Table.metadata) == []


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
