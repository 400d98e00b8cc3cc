"""The `wellheard` command. Each module is one command, and imports what is heavy when it runs."""

import os
import sys
from io import TextIOWrapper

import typer

from wellheard.errors import WellheardError
from wellheard_app.cli import fit, keys, migrate, score, serve, study, train, worker
from wellheard_app.cli.terminal import printable

app = typer.Typer(
    help="Tells a learner of English how easy they are to understand, and what to work on.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
app.command()(score.score)
app.command()(study.study)
app.command()(fit.fit)
app.command()(train.train)
app.command()(train.evaluate)
app.command()(serve.serve)
app.command()(worker.worker)
app.command()(migrate.migrate)
app.add_typer(keys.keys, name="keys")


def main() -> None:
    # Hugging Face's client warns of every retry, which buries the sentence that says what failed.
    os.environ.setdefault("HF_HUB_VERBOSITY", "error")
    if isinstance(sys.stdout, TextIOWrapper):  # A terminal or a pipe may have no IPA.
        sys.stdout.reconfigure(errors="replace")
    try:
        app()
    except WellheardError as error:
        sys.exit("\n".join(map(printable, f"Error: {error}".split("\n"))))
