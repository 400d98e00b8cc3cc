from contextlib import closing
from functools import partial
from typing import Annotated

import typer


def worker(
    check: Annotated[
        bool, typer.Option("--check", help="Only test whether a worker is alive on this host.")
    ] = False,
    supervised: Annotated[bool, typer.Option(hidden=True)] = False,
) -> None:
    """Score queued recordings, on a GPU if there is one."""
    from wellheard_app.platform.logs import configure_logging
    from wellheard_app.platform.settings import load_settings
    from wellheard_app.platform.store import open_store
    from wellheard_app.queue.workers import live_workers
    from wellheard_workers.embedded import run_embedded_worker, supervise_worker

    settings = load_settings()
    configure_logging(settings.log_level)
    if supervised:
        return run_embedded_worker(settings)
    # A database that is out of reach, or from a later release, stops the command here.
    with closing(open_store(settings)) as store:
        if check:
            raise typer.Exit(not store.read(partial(live_workers, on_this_host=True)))
    if settings.broker_url is None:
        return supervise_worker()

    from wellheard_workers.celery_app import run_celery_worker

    return run_celery_worker()
