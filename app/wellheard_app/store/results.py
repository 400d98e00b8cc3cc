"""Tells the API the moment that an assessment has its result, so that it need not poll.

Postgres carries the news to every API process. SQLite means one machine, where a pipe does.
"""

import logging
import threading
from collections.abc import Collection, Iterator
from contextlib import closing

from sqlalchemy import func, select

from wellheard_app.pipe import Pipe, pipe_path
from wellheard_app.store import Store

CHANNEL = "wellheard_results"
LISTEN_SECONDS = 0.25

log = logging.getLogger(__name__)


def announce(store: Store, assessment_ids: Collection[str]) -> None:
    if store.engine.name == "sqlite":
        for assessment_id in assessment_ids:
            _pipe(store).send(assessment_id)
        return
    with store.transaction() as session:
        for assessment_id in assessment_ids:
            session.execute(select(func.pg_notify(CHANNEL, assessment_id)))


def listen(store: Store, stop: threading.Event) -> Iterator[str]:
    """The ids that are announced until `stop` is set. One can be missed, as in an outage."""
    if store.engine.name == "sqlite":
        with closing(_pipe(store)) as pipe:
            while not stop.is_set():
                yield from pipe.receive(LISTEN_SECONDS)
        return
    import psycopg

    url = store.engine.url.set(drivername="postgresql").render_as_string(hide_password=False)
    while not stop.is_set():
        try:
            with psycopg.connect(url, autocommit=True, connect_timeout=5) as connection:
                connection.execute(f"LISTEN {CHANNEL}")
                while not stop.is_set():
                    yield from (
                        news.payload for news in connection.notifies(timeout=LISTEN_SECONDS)
                    )
        except psycopg.Error:
            log.warning("Lost the database's notifications; listening again")
            stop.wait(2)


def _pipe(store: Store) -> Pipe:
    return Pipe(pipe_path(store.settings.data_dir, "results"))
