from typing import Annotated

import typer


def worker(supervised: Annotated[bool, typer.Option(hidden=True)] = False) -> None:
    """Score queued recordings, on a GPU if there is one."""
    from wellheard_app.supervisor import die_with_supervisor

    if supervised:
        die_with_supervisor()

    from wellheard_workers.app import run_worker

    run_worker()
