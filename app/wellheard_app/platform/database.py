"""Connects to SQLite or Postgres so that the two behave alike, and applies the migrations."""

import errno
import json
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any

from filelock import FileLock
from pydantic_core import from_json
from sqlalchemy import Connection, Engine, create_engine, event, func, inspect, literal, select
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.exc import ArgumentError, DBAPIError
from sqlalchemy.orm import Session

from wellheard.errors import WellheardError
from wellheard_app.tables import Table
from wellheard_migrations import latest_revision, upgrade

MIGRATION_LOCK = 0x57454C4C
# The first with RETURNING.
OLDEST_SQLITE = (3, 35)
CHECKPOINT_PATIENCE_MS = 200


def connect(url: str) -> Engine:
    """For transactions. A connection to Postgres is tested each time that it is taken."""
    return _engine(url, max_overflow=10, pool_pre_ping=not url.startswith("sqlite"))


def connect_for_reading(url: str) -> Engine:
    """For `Store.read`: no test of the connection, no BEGIN and no ROLLBACK.

    Each would be a round trip, and psycopg forgets its prepared statements at a ROLLBACK. Nothing
    is lost by it, since within a transaction too each query sees the latest commits.
    """
    return _engine(url, max_overflow=0, isolation_level="AUTOCOMMIT")


def _engine(url: str, **options: Any) -> Engine:
    is_sqlite = url.startswith("sqlite")
    if is_sqlite and sqlite3.sqlite_version_info < OLDEST_SQLITE:
        raise WellheardError(
            "database_unavailable",
            f"This Python has SQLite {sqlite3.sqlite_version}, and Wellheard needs 3.35 or later. "
            "Use a Python that uv installs, or set WELLHEARD_DATABASE_URL to a Postgres database.",
        )
    try:
        engine = create_engine(
            url,
            connect_args={"timeout": 30} if is_sqlite else {"connect_timeout": 5},
            pool_size=10,
            hide_parameters=True,
            json_serializer=partial(json.dumps, separators=(",", ":")),
            json_deserializer=from_json,
            **options,
        )
    except ArgumentError, ValueError:
        raise WellheardError("bad_setting", "WELLHEARD_DATABASE_URL is not a valid URL.") from None
    if is_sqlite:
        event.listen(engine, "connect", _configure_sqlite)
    return engine


def _configure_sqlite(connection: sqlite3.Connection, _record: Any) -> None:
    for pragma in ["foreign_keys = ON", "synchronous = FULL", "secure_delete = ON"]:
        connection.execute(f"PRAGMA {pragma}")


def migrate(engine: Engine) -> None:
    """Brings the tables up to date. Processes that start together take turns."""
    try:
        with engine.connect() as connection, _migration_transaction(connection):
            revision = _revision(connection)
            if revision > latest_revision():
                message = f"The database at {engine.url} was made by a later release of Wellheard."
                raise WellheardError("database_too_new", message)
            if revision < latest_revision():
                upgrade(connection, Table.metadata)
                _check_foreign_keys(connection)
    except DBAPIError as error:
        cause = str(error.orig).splitlines()[0]
        message = f"Cannot use the database at {engine.url}: {cause}."
        raise WellheardError("database_unavailable", message) from error


@contextmanager
def _migration_transaction(connection: Connection) -> Iterator[None]:
    if connection.dialect.name != "sqlite":
        connection.execute(select(func.pg_advisory_xact_lock(MIGRATION_LOCK)))
    else:
        connection.detach()  # With the pragma below, it must never go back to the pool.
        # SQLite refuses, without waiting, one of two that switch to WAL at once.
        with FileLock(f"{connection.engine.url.database}.lock"):
            connection.exec_driver_sql("PRAGMA journal_mode = WAL")
        # SQLite alters a table by copying it and dropping the old one, and that drop would
        # cascade to every child row. The pragma has no effect once a transaction has begun.
        connection.exec_driver_sql("PRAGMA foreign_keys = OFF")
        connection.exec_driver_sql("BEGIN IMMEDIATE")
    yield
    connection.commit()


def _check_foreign_keys(connection: Connection) -> None:
    if connection.dialect.name == "sqlite" and (
        broken := connection.exec_driver_sql("PRAGMA foreign_key_check").first()
    ):
        message = (
            f"The upgrade was undone, since a row of {broken.table} has no row in {broken.parent}."
        )
        raise WellheardError("migration_failed", message)


def is_disk_full(error: BaseException) -> bool:
    cause = getattr(error, "orig", error)
    return (
        getattr(cause, "errno", None) in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
        # SQLite reports a full quota, or no room for its index of the log, as a failed write.
        or getattr(cause, "sqlite_errorname", None)
        in ("SQLITE_FULL", "SQLITE_IOERR_WRITE", "SQLITE_IOERR_SHMSIZE")
        or getattr(cause, "sqlstate", None) == "53100"
    )


def empty_write_ahead_log(engine: Engine) -> None:
    """SQLite keeps deleted rows in its log until this succeeds, which a long reader prevents.

    Every writer waits while it does, so it gives up quickly.
    """
    if engine.name == "sqlite":
        with engine.connect() as connection, suppress(DBAPIError):
            connection.detach()  # It keeps the short timeout, so the pool must not reuse it.
            connection.exec_driver_sql(f"PRAGMA busy_timeout = {CHECKPOINT_PATIENCE_MS}")
            connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)")


def _revision(connection: Connection) -> str:
    if not inspect(connection).has_table("alembic_version"):
        return ""
    return connection.exec_driver_sql("SELECT version_num FROM alembic_version").scalar() or ""


def upsert(session: Session, table: type[Table]) -> postgresql.Insert | sqlite.Insert:
    """An INSERT that has `on_conflict_do_nothing` and `on_conflict_do_update`."""
    return (sqlite if session.get_bind().dialect.name == "sqlite" else postgresql).insert(table)  # type: ignore[no-any-return]


def insert_new(session: Session, table: type[Table], **values: object) -> bool:
    """False if there is such a row already."""
    insert = upsert(session, table).values(values).on_conflict_do_nothing()
    return session.scalar(insert.returning(literal(True))) is not None
