from typing import Annotated

import typer


def worker(
    check: Annotated[
        bool, typer.Option("--check", help="Only test whether a worker is alive on this host.")
    ] = False,
    supervised: Annotated[bool, typer.Option(hidden=True)] = False,
) -> None:
    """Score queued recordings, on a GPU if there is one."""
    from wellheard_app.supervisor import die_with_supervisor

    if check:
        raise typer.Exit(0 if _one_is_alive() else 1)
    if supervised:
        die_with_supervisor()

    from wellheard_workers.app import run_worker

    run_worker()


def _one_is_alive() -> bool:
    from wellheard_app.settings import load_settings
    from wellheard_app.store import health, open_store

    with open_store(load_settings()).session() as session:
        return health.live_workers(session, on_this_host=True) > 0
