"""`wellheard score`: reports on recordings, with no server."""

from pathlib import Path
from typing import Annotated, Any

import typer

from wellheard_app.cli.terminal import naming, printable


def _table(rows: str) -> Any:
    return typer.Option(
        help=f"Also write a table here, with a row for each {rows}.", dir_okay=False
    )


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
            help='In place of files: CSV, a workbook or JSON lines, with "audio" and "text".',
            exists=True,
            dir_okay=False,
        ),
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON report a line.")] = False,
    listener: Annotated[
        bool, typer.Option("--listener", help="Add what a speech recogniser made of a reading.")
    ] = False,
    model: Annotated[
        Path | None,
        typer.Option(help="Score with a model from `wellheard fit`.", exists=True, dir_okay=False),
    ] = None,
    csv: Annotated[Path | None, _table("recording")] = None,
    words_csv: Annotated[Path | None, _table("word")] = None,
    phones_csv: Annotated[Path | None, _table("phone")] = None,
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
    wanted = {"recordings": csv, "words": words_csv, "phones": phones_csv}
    tables = {name: path for name, path in wanted.items() if path}
    _refuse_overwriting(list(tables.values()), manifest)

    from wellheard.text.words import read_text
    from wellheard_app.cli.score.manifest import Recording, read_manifest
    from wellheard_app.cli.score.outputs import Outputs
    from wellheard_app.cli.score.run import note_if_unscripted, run
    from wellheard_app.platform.inference import load_assessor
    from wellheard_app.platform.settings import load_settings

    if text is not None:
        read_text(text)  # Refuses a bad text before the models load.
    recordings = [Recording(typer.format_filename(file), file, text) for file in files or []]
    if manifest:
        with naming(manifest):
            recordings = read_manifest(manifest)
        note_if_unscripted(recordings)
    outputs = Outputs(recordings, as_json, tables, textgrid)
    assessor, regression = load_assessor(load_settings()), None
    if model:
        from wellheard.calibration.fit import read_model

        with naming(model):
            regression = read_model(model.read_bytes(), assessor.regression.extractor)
    unreadable = run(assessor, recordings, listener, regression, outputs)
    if unreadable and not manifest:
        raise typer.Exit(1)


def _refuse_overwriting(tables: list[Path], manifest: Path | None) -> None:
    taken = {manifest.resolve()} if manifest else set()
    for table in tables:
        name = printable(str(table))
        # `--csv *.wav` would otherwise overwrite the first recording.
        if table.is_file() and table.suffix.lower() != ".csv":
            raise typer.BadParameter(f"A table would overwrite {name}, which is not a CSV file.")
        if table.resolve() in taken:
            raise typer.BadParameter(f"A table would overwrite {name}, which this run also uses.")
        taken.add(table.resolve())
