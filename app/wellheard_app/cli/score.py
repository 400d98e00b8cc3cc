"""`wellheard score`: reports on recordings, with no server."""

from pathlib import Path
from typing import Annotated

import typer


def score(
    files: Annotated[
        list[Path] | None,
        typer.Argument(help="Recordings, in any common format.", metavar="FILE...", readable=False),
    ] = None,
    text: Annotated[
        str | None, typer.Option(help="What was read aloud. Leave it out for free speech.")
    ] = None,
    manifest: Annotated[
        Path | None,
        typer.Option(
            help='In place of files: lines of {"audio": path, "text": optional}.',
            exists=True,
            dir_okay=False,
        ),
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON report a line.")] = False,
    listener: Annotated[
        bool, typer.Option("--listener", help="Add what a speech recogniser made of a reading.")
    ] = False,
    csv: Annotated[
        Path | None, typer.Option(help="Also write a table of the scores here.", dir_okay=False)
    ] = None,
    textgrid: Annotated[
        Path | None,
        typer.Option(help="Also write Praat TextGrids into this folder.", file_okay=False),
    ] = None,
) -> None:
    """Score recordings, with no server."""
    if bool(files) == bool(manifest):
        raise typer.BadParameter("Give either recordings or --manifest.")
    if manifest and text is not None:
        raise typer.BadParameter("A manifest holds its own texts, so leave out --text.")
    if listener and not manifest and text is None:
        raise typer.BadParameter("--listener compares a reading with its text, so add --text.")
    # `--csv *.wav` would otherwise overwrite the first recording.
    if csv and csv.is_file() and csv.suffix.lower() != ".csv":
        raise typer.BadParameter(f"--csv would overwrite {csv}, which is not a CSV file.")

    from wellheard.text.words import read_text
    from wellheard_app.cli.manifest import Recording, read_manifest
    from wellheard_app.cli.scoring_run import Outputs, run

    if text is not None:
        read_text(text)  # Refuses a bad text before the models load.
    if manifest:
        run(read_manifest(manifest), listener, Outputs(as_json, csv, textgrid))
        return
    recordings = [Recording(typer.format_filename(file), file, text) for file in files or []]
    unreadable = run(recordings, listener, Outputs(as_json, csv, textgrid))
    if unreadable:
        raise typer.Exit(1)
