from typing import Annotated

import typer


def serve(
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="The port to listen on.")] = 8000,
    first_key: Annotated[
        bool, typer.Option(help="Print an admin key if there has never been one.")
    ] = True,
) -> None:
    """Run the API and the dashboard, with a worker unless WELLHEARD_BROKER_URL is set."""
    from wellheard_app.platform.logs import configure_logging
    from wellheard_app.platform.settings import load_settings
    from wellheard_app.server.serving import run_server

    settings = load_settings()
    configure_logging(settings.log_level)
    run_server(settings, host, port, first_key=first_key)
