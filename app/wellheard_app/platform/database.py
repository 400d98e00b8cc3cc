"""Connects to SQLite or Postgres so that the two behave alike, and applies the migrations."""

import json
import sqlite3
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
        with engine.connect() as connection:
            if engine.name == "sqlite":
                # SQLite refuses, without waiting, one of two that switch to WAL at once.
                with FileLock(f"{engine.url.database}.lock"):
                    connection.exec_driver_sql("PRAGMA journal_mode = WAL")
                connection.exec_driver_sql("BEGIN IMMEDIATE")
            else:
                connection.execute(select(func.pg_advisory_xact_lock(MIGRATION_LOCK)))
            revision = _revision(connection)
            if revision > latest_revision():
                message = f"The database at {engine.url} was made by a later release of Wellheard."
                raise WellheardError("database_too_new", message)
            if revision < latest_revision():
                upgrade(connection, Table.metadata)
            connection.commit()
    except DBAPIError as error:
        cause = str(error.orig).splitlines()[0]
        message = f"Cannot use the database at {engine.url}: {cause}."
        raise WellheardError("database_unavailable", message) from error


def _revision(connection: Connection) -> str:
    if not inspect(connection).has_table("alembic_version"):
        return ""
    return connection.exec_driver_sql("SELECT version_num FROM alembic_version").scalar() or ""


def upsert(session: Session, table: type[Table]) -> postgresql.Insert | sqlite.Insert:
    """An INSERT that has `on_conflict_do_nothing` and `on_conflict_do_update`."""
    return (sqlite if session.get_bind().dialect.name == "sqlite" else postgresql).insert(table)  # type: ignore[no-any-return]


def insert_new(session: Session, table: type[Table], **values: str | None) -> bool:
    """False if there is such a row already."""
    insert = upsert(session, table).values(values).on_conflict_do_nothing()
    return session.scalar(insert.returning(literal(True))) is not None
