"""`wellheard score`: reports on recordings, with no server."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, Literal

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
    choices: Annotated[
        list[str] | None,
        typer.Option("--choice", help="One of the options that may have been said; repeat it."),
    ] = None,
    prompt: Annotated[
        str | None, typer.Option(help="The question that the free speech answers.")
    ] = None,
    accent: Annotated[
        Literal["american", "british"] | None,
        typer.Option(
            help="Whose IPA to show. Every native accent is accepted.", case_sensitive=False
        ),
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
    asked = {"--text": text, "--choice": choices, "--prompt": prompt}
    given = [option for option, value in asked.items() if value is not None]
    if manifest and given:
        raise typer.BadParameter(f"A manifest holds its own texts, so leave out {given[0]}.")
    if len(given) > 1:
        raise typer.BadParameter(f"Give either {given[0]} or {given[1]}.")
    if listener and not manifest and text is None:
        raise typer.BadParameter("--listener compares a reading with its text, so add --text.")
    wanted = {"recordings": csv, "words": words_csv, "phones": phones_csv}
    tables = {name: path for name, path in wanted.items() if path}
    _refuse_overwriting(list(tables.values()), manifest)

    from wellheard.content.topic import check_prompt
    from wellheard.text.choices import read_choices
    from wellheard.text.words import read_text
    from wellheard_app.cli.score.manifest import Recording, read_manifest
    from wellheard_app.cli.score.outputs import Outputs
    from wellheard_app.cli.score.run import note_if_unscripted, run
    from wellheard_app.platform.inference import load_assessor
    from wellheard_app.platform.settings import load_settings

    # These refuse a bad text before the models load.
    if text is not None:
        read_text(text)
    if choices:
        read_choices(choices)
    if prompt is not None:
        check_prompt(prompt, has_text=False)
    recordings = [
        Recording(typer.format_filename(file), file, text, choices, prompt) for file in files or []
    ]
    if manifest:
        with naming(manifest):
            recordings = read_manifest(manifest)
        note_if_unscripted(recordings)
    settings = load_settings()
    accent = accent or settings.accent
    recordings = [replace(each, accent=each.accent or accent) for each in recordings]
    outputs = Outputs(recordings, as_json, tables, textgrid)
    assessor, regression = load_assessor(settings), None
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
