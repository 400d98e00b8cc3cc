"""Postgres tells every API process the moment that an assessment has its result."""

import logging
import threading
from collections.abc import Callable, Collection

from sqlalchemy import func, select

from wellheard_app.platform.store import Store

CHANNEL = "wellheard_results"
LISTEN_SECONDS = 0.25

log = logging.getLogger(__name__)


def notify_finished(store: Store, assessment_ids: Collection[str]) -> None:
    if store.engine.name == "postgresql":
        with store.transaction() as session:
            for assessment_id in assessment_ids:
                session.execute(select(func.pg_notify(CHANNEL, assessment_id)))


def listen_for_finished(
    store: Store, stop: threading.Event, finished: Callable[[str], None]
) -> None:
    """Passes on each id until `stop` is set. One can be missed, as in an outage."""
    import psycopg

    # The arguments that the engine itself connects with. Its URL, as text, is not what libpq reads.
    arguments, options = store.engine.dialect.create_connect_args(store.engine.url)
    while not stop.is_set():
        try:
            with psycopg.connect(
                *arguments, **{"connect_timeout": 5, **options}, autocommit=True
            ) as connection:
                connection.execute(f"LISTEN {CHANNEL}")
                while not stop.is_set():
                    for notification in connection.notifies(timeout=LISTEN_SECONDS):
                        finished(notification.payload)
        except psycopg.Error:
            log.warning("Lost the database's notifications; listening again")
            stop.wait(2)
