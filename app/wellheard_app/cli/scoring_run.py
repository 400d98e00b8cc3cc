"""Scores a list of recordings in batches, and puts each report out as soon as it is ready."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import typer
from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

from wellheard.errors import ModelError, WellheardError
from wellheard.exports import table_row, to_csv, to_textgrid
from wellheard.report import Report
from wellheard_app.cli.manifest import Recording
from wellheard_app.cli.terminal_report import render
from wellheard_app.inference import load_assessor
from wellheard_app.settings import load_settings

type Entry = Recording | WellheardError


class Outputs:
    def __init__(self, as_json: bool, csv: Path | None, textgrids: Path | None) -> None:
        self._as_json = as_json
        self._csv = csv
        self._textgrids = textgrids
        self._console = Console(highlight=False)
        self._rows: list[list[object]] = []
        self._stems: set[str] = set()
        # A place that cannot be written should stop the run before it starts, not after it ends.
        with _writing():
            if textgrids:
                textgrids.mkdir(parents=True, exist_ok=True)
            if csv:
                csv.parent.mkdir(parents=True, exist_ok=True)
                csv.touch()

    def add(self, name: str, report: Report) -> None:
        if self._as_json:
            typer.echo(report.model_dump_json().encode())
        else:
            self._console.print(render(name, report))
        if self._csv:
            self._rows.append(table_row(name, report))
        if self._textgrids and report.status == "scored":
            # The extra suffix spares a TextGrid that the user made for the same recording.
            path = self._textgrids / f"{self._unused_stem(name)}.wellheard.TextGrid"
            with _writing():
                path.write_text(to_textgrid(report), encoding="utf-8")

    def finish(self) -> None:
        if self._csv and self._rows:
            with _writing():
                self._csv.write_bytes(to_csv(self._rows))

    def _unused_stem(self, name: str) -> str:
        stem, copy = Path(name).stem, 1
        while stem.casefold() in self._stems:
            copy += 1
            stem = f"{Path(name).stem}-{copy}"
        self._stems.add(stem.casefold())
        return stem


def run(entries: Sequence[Entry], listener: bool, outputs: Outputs) -> int:
    """Returns how many entries could not be read."""
    errors = Console(stderr=True, highlight=False)
    progress = Progress(
        *Progress.get_default_columns(),
        MofNCompleteColumn(),
        console=errors,
        transient=True,
        redirect_stdout=False,
        disable=len(entries) < 2 or not errors.is_terminal,
    )
    task = progress.add_task("Scoring", total=len(entries))
    outcomes: Counter[str] = Counter()
    try:
        for entry, result in zip(entries, _results(entries, listener), strict=True):
            # The bar steps aside, since the report may be going to the same terminal.
            progress.live.stop()
            if isinstance(result, WellheardError):
                outcomes["unreadable"] += 1
                result = Report.unscorable(result.code, result.message)
            outcomes[result.status] += 1
            outputs.add(entry.name if isinstance(entry, Recording) else "", result)
            progress.advance(task)
            progress.start()
    finally:
        progress.live.stop()
        outputs.finish()
    if len(entries) != 1:
        errors.print(f"Scored {outcomes['scored']} of {len(entries)} recordings.")
    return outcomes["unreadable"]


def _results(entries: Sequence[Entry], listener: bool) -> Iterator[Report | WellheardError]:
    from wellheard.pipeline.assessor import Request

    assessor = load_assessor(load_settings())
    for start in range(0, len(entries), assessor.batch_size):
        batch = entries[start : start + assessor.batch_size]
        requests = [
            Request(entry.path, entry.text, listener and entry.text is not None)
            for entry in batch
            if isinstance(entry, Recording)
        ]
        results = iter(assessor.assess_many(requests) if requests else [])
        for entry in batch:
            result = next(results) if isinstance(entry, Recording) else entry
            if isinstance(result, ModelError):
                raise result  # It is no fault of the recording, and the rest would fail too.
            yield result


@contextmanager
def _writing() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        message = f"Cannot write {error.filename or 'the output'}: {error.strerror}."
        raise WellheardError("unwritable_file", message) from error
