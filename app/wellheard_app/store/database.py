"""Connects to SQLite or Postgres so that the two behave alike, and applies the migrations."""

import json
import sqlite3
from functools import partial
from pathlib import Path
from typing import Any

from filelock import FileLock
from sqlalchemy import Engine, create_engine, event, func, select
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.exc import ArgumentError, DBAPIError
from sqlalchemy.orm import Session

import wellheard_migrations
from wellheard.errors import WellheardError
from wellheard_app.store.tables import Table

MIGRATION_LOCK = 0x57454C4C


def connect(url: str) -> Engine:
    is_sqlite = url.startswith("sqlite")
    try:
        engine = create_engine(
            url,
            connect_args={"timeout": 30} if is_sqlite else {"connect_timeout": 5},
            pool_size=10,
            max_overflow=20,
            pool_pre_ping=not is_sqlite,
            hide_parameters=True,
            json_serializer=partial(json.dumps, separators=(",", ":")),
        )
    except (ArgumentError, ValueError):
        raise WellheardError("bad_setting", "WELLHEARD_DATABASE_URL is not a valid URL.") from None
    if is_sqlite:
        event.listen(engine, "connect", _configure_sqlite)
    return engine


def _configure_sqlite(connection: sqlite3.Connection, _record: Any) -> None:
    for pragma in ["foreign_keys = ON", "synchronous = FULL", "secure_delete = ON"]:
        connection.execute(f"PRAGMA {pragma}")


def migrate(engine: Engine) -> None:
    """Brings the tables up to date. Processes that start together take turns."""
    from alembic import command
    from alembic.config import Config
    from alembic.util import CommandError

    config = Config()
    folder = str(Path(wellheard_migrations.__file__).parent)
    config.set_main_option("script_location", folder.replace("%", "%%"))
    try:
        with engine.connect() as connection:
            if engine.name == "sqlite":
                # SQLite refuses, without waiting, one of two that switch to WAL at once.
                with FileLock(f"{engine.url.database}.lock"):
                    connection.exec_driver_sql("PRAGMA journal_mode = WAL")
                connection.exec_driver_sql("BEGIN IMMEDIATE")
            else:
                connection.execute(select(func.pg_advisory_xact_lock(MIGRATION_LOCK)))
            config.attributes.update(connection=connection, metadata=Table.metadata)
            command.upgrade(config, "head")
            connection.commit()
    except DBAPIError as error:
        cause = str(error.orig).splitlines()[0]
        message = f"Cannot use the database at {engine.url}: {cause}."
        raise WellheardError("database_unavailable", message) from error
    except CommandError as error:
        message = f"The database at {engine.url} was made by a later release of Wellheard."
        raise WellheardError("database_too_new", message) from error


def upsert(session: Session, table: type[Table]) -> postgresql.Insert | sqlite.Insert:
    """An INSERT that has `on_conflict_do_nothing` and `on_conflict_do_update`."""
    return (sqlite if session.get_bind().dialect.name == "sqlite" else postgresql).insert(table)  # type: ignore[no-any-return,union-attr]
