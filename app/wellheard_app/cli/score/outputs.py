"""Where `wellheard score` puts each report: the terminal, tables and TextGrids."""

from collections.abc import Sequence
from itertools import count
from pathlib import Path

import typer
from rich.console import Console

from wellheard.exports import TABLES
from wellheard.exports.textgrid import write_textgrid
from wellheard.report import Report
from wellheard.spreadsheet import write_table
from wellheard_app.cli.score.manifest import Recording
from wellheard_app.cli.score.terminal_report import render
from wellheard_app.cli.terminal import writing

# The extra suffix spares a TextGrid that the user made for the same recording.
TEXTGRID_SUFFIX = ".wellheard.TextGrid"
# A file's name has at most 255 bytes. This leaves room for the suffix and a number.
LONGEST_STEM_BYTES = 230


class Outputs:
    def __init__(
        self,
        recordings: Sequence[Recording],
        as_json: bool,
        tables: dict[str, Path],
        textgrids: Path | None,
    ) -> None:
        """`tables` has the file for each wanted one of `TABLES`."""
        self._as_json = as_json
        self._tables = tables
        self._textgrids = textgrids
        self._console = Console(highlight=False)
        self._fields = list(dict.fromkeys(name for each in recordings for name in each.fields))
        self._rows: dict[str, list[list[object]]] = {name: [] for name in tables}
        self._has_reports = False
        self._stems: set[str] = set()
        # A place that cannot be written should stop the run before it starts, not after it ends.
        with writing():
            if textgrids:
                textgrids.mkdir(parents=True, exist_ok=True)
            for path in tables.values():
                path.parent.mkdir(parents=True, exist_ok=True)
                path.touch()

    def add(self, recording: Recording, report: Report) -> None:
        self._has_reports = True
        if self._as_json:
            typer.echo(report.model_dump_json().encode())
        else:
            self._console.print(render(recording.name, report))
        fields = [recording.fields.get(name) for name in self._fields]
        for name, rows in self._rows.items():
            rows += ([recording.name, *row, *fields] for row in TABLES[name].rows(report))
        if self._textgrids and report.status == "scored":
            name = self._unused_stem(recording.path.stem) + TEXTGRID_SUFFIX
            with writing():
                write_textgrid(report, self._textgrids / name)

    def finish(self) -> None:
        """A run that made no report leaves an earlier run's tables as they were."""
        for name, path in self._tables.items() if self._has_reports else ():
            header = ["audio", *TABLES[name].columns]
            for heading in self._fields:
                while heading in header:
                    heading = f"manifest_{heading}"
                header.append(heading)
            with writing():
                path.write_bytes(write_table(header, self._rows[name]))

    def _unused_stem(self, wanted: str) -> str:
        first = wanted.encode(errors="replace")[:LONGEST_STEM_BYTES].decode(errors="ignore")
        stems = (f"{first}-{copy}" if copy > 1 else first for copy in count(1))
        stem = next(stem for stem in stems if stem.casefold() not in self._stems)
        self._stems.add(stem.casefold())
        return stem
