"""Finds a table among a sheet's titles, totals and notes, and writes one that is safe to open."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

from wellheard.spreadsheet.formats import Sheet, open_sheets
from wellheard.spreadsheet.headings import match_headings, refuse_repeats
from wellheard.spreadsheet.rows import Row, SpreadsheetError

MAX_ROWS_ABOVE_HEADER = 20
FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "\n", "＝", "＋", "－", "＠")
# A Markdown fence, or a rule.
DECORATION = re.compile(r"[-–—`~_=*|:\s]*")
# What people type in a cell that they have nothing for.
DASHES = ("-", "--", "–", "—")
ZERO_WIDTH = "\u200b\ufeff\0"
_COUNTED = "students|learners|pupils|participants|speakers|recordings|ratings|rows|records"
# A whole row, such as "Total: 2 students" or "Average 6.5". A row with any other word is data.
TOTAL = re.compile(
    rf"\W*(?:(?:grand |sub-?|class )?totals?|sum|count|average|mean|number of|\d+ (?:{_COUNTED}))"
    rf"(?![\w-])(?:[\W\d]|\b(?:{_COUNTED}|student|number|count|of|in|class|total)\b)*",
    re.IGNORECASE,
)
# A row's only cell.
FOOTNOTE = re.compile(
    r"(?:(?:report )?(?:exported|generated|printed|downloaded|created)[: ]|(?:source|notes?):).+",
    re.IGNORECASE | re.DOTALL,
)


@dataclass(frozen=True)
class Table:
    rows: list[Row]
    headings: dict[str, str]
    """The heading under which each column was found."""
    other_headings: list[str]
    """Those of the columns that were not asked for."""
    passed_over: dict[int, str]
    """The text of each row of totals or footnote, by its number."""

    def __iter__(self) -> Iterator[Row]:
        return iter(self.rows)

    def __len__(self) -> int:
        return len(self.rows)


class _Header(NamedTuple):
    sheet: Sheet
    line: int
    cells: list[str]
    columns: dict[str, int]


def read_table(
    data: bytes, required: Sequence[str], optional: Sequence[str] = (), max_rows: int | None = None
) -> Table:
    """The rows of a CSV file or a workbook, under the header that names the required columns.

    Titles above the header, repeats of it, blank or ruled rows and totals are left out.
    """
    sheet, header_line, header, columns = _find_header(open_sheets(data), required, optional)
    wanted = {place: name for name, place in columns.items()}
    others = {place: name for name, place in _other_columns(header, columns).items()}
    headings = {name: header[place] for name, place in columns.items()}
    table = Table([], headings, list(others.values()), {})
    width = _filled_width(header)
    for line, record in islice(enumerate(sheet.records(), start=1), header_line, None):
        cells = _cleaned(record)
        if DECORATION.fullmatch("".join(cells)) or cells == header:
            continue
        if len(table.rows) + len(table.passed_over) == max_rows:
            raise SpreadsheetError("too_many_rows", f"The table has over {max_rows:,} rows.")
        # A note beside a CSV's table widens every saved row; a stray delimiter, only its own.
        overflows = sheet.name is None and len(cells) > len(header) and _filled_width(cells) > width
        first = next(filter(None, cells))
        row = Row(line, _pick(cells, wanted), first, overflows, _pick(cells, others))
        if summary := _summary(row, cells):
            table.passed_over[line] = summary
        else:
            table.rows.append(row)
    return table


def write_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> bytes:
    """CSV in which no text can run as a formula. The BOM tells Excel that it is UTF-8."""
    output = io.StringIO()
    writer = csv.writer(output)
    writer.writerow(map(_escape_formula, header))
    writer.writerows(map(_escape_formula, row) for row in rows)
    return output.getvalue().encode("utf-8-sig")


def _find_header(sheets: list[Sheet], required: Sequence[str], optional: Sequence[str]) -> _Header:
    """The row near the top of any sheet that names the most of the wanted columns."""
    wanted = list(dict.fromkeys([*required, *optional]))
    candidates = [
        _Header(sheet, line, cells, match_headings(cells, wanted))
        for sheet in sheets
        for line, cells in enumerate(
            map(_cleaned, islice(sheet.preview(), MAX_ROWS_ABOVE_HEADER + 1)), start=1
        )
    ]
    complete = [header for header in candidates if header.columns.keys() >= set(required)]
    if not complete:
        found = max((header.columns for header in candidates), key=len, default={})
        raise SpreadsheetError(
            "missing_columns",
            f"No column is headed {' or '.join(name for name in required if name not in found)}. "
            f"The table needs a header row with: {', '.join(required)}.",
        )
    best = max(complete, key=lambda header: (len(header.columns), _filled_width(header.cells)))
    as_good = [header for header in complete if len(header.columns) == len(best.columns)]
    rivals = dict.fromkeys(header.sheet.name for header in as_good)
    if len(rivals) > 1:
        raise SpreadsheetError(
            "several_tables",
            f"The sheets {' and '.join(f'"{name}"' for name in rivals)} each hold such a table. "
            "Save the one that you mean as a file of its own.",
        )
    refuse_repeats(best.cells, best.columns.values())
    return best


def _other_columns(header: list[str], columns: dict[str, int]) -> dict[str, int]:
    """A repeated heading gets its column's number, so that neither column is lost."""
    others: dict[str, int] = {}
    for place, heading in enumerate(header):
        if heading and place not in columns.values():
            others[f"{heading}_{place + 1}" if heading in others else heading] = place
    return others


def _pick(cells: list[str], names: dict[int, str]) -> dict[str, str]:
    return {names[place]: cell for place, cell in enumerate(cells) if place in names}


def _summary(row: Row, cells: list[str]) -> str | None:
    """The row's text, if it is a total or a footnote. A text to be read aloud may say anything."""
    if row.cells.get("text") == row.first:
        return None
    text = " ".join(filter(None, cells))
    is_footnote = text == row.first and FOOTNOTE.fullmatch(text)
    return text if is_footnote or TOTAL.fullmatch(text) else None


def _filled_width(cells: list[str]) -> int:
    return max((index + 1 for index, cell in enumerate(cells) if cell), default=0)


def _cleaned(cells: list[str]) -> list[str]:
    return [cell and _clean(cell) for cell in cells]


def _clean(cell: str) -> str:
    text = unicodedata.normalize("NFC", cell).replace("\u00a0", " ").strip(ZERO_WIDTH).strip()
    if text in DASHES:
        return ""
    was_escaped = text.startswith("'") and text[1:].startswith(FORMULA_STARTS)
    return text[1:] if was_escaped else text


def _escape_formula(value: object) -> object:
    if isinstance(value, str) and value.lstrip(" ").startswith(FORMULA_STARTS):
        return f"'{value}"
    return value
