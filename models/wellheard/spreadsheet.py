"""CSV as Excel and Sheets save it, and CSV that is safe for them to open."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from wellheard.errors import WellheardError

DELIMITERS = (",", ";", "\t")
MAX_ROWS_ABOVE_HEADER = 20
MAX_COLUMNS = 20_000
FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "\n", "＝", "＋", "－", "＠")
NUMBER = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)([eE][+-]?\d{1,2})?")
LONGEST_NUMBER = 30
# A Markdown fence, or a rule.
DECORATION = re.compile(r"[-–—`~_=*|:\s]*")
# What people type in a cell that they have nothing for.
DASHES = ("-", "--", "–", "—")
# What a spreadsheet saves for a failed formula, and for an id of twelve digits or more.
SPOILT = re.compile(r"#(N/A|REF!|VALUE!|NAME\?|DIV/0!)|\d([.,]\d+)?E\+\d\d")
ZERO_WIDTH = "\u200b\ufeff"


class SpreadsheetError(WellheardError):
    """The table cannot be read."""


class RowError(SpreadsheetError):
    """One row cannot be read."""

    def __init__(self, line: int, problem: str) -> None:
        super().__init__("bad_row", f"Row {line}: {problem}")
        self.line = line
        self.problem = problem


@dataclass(frozen=True, slots=True)
class Row:
    """One row. Reading a cell raises RowError if the row does not fit under the header."""

    line: int
    """The row's number as a spreadsheet shows it, from 1."""
    cells: dict[str, str]
    first: str
    """The first filled cell, whatever its column: the row's label in a grid."""
    overflows: bool

    def __getitem__(self, column: str) -> str:
        """The cell's text, trimmed; empty if the cell, or an optional column, is missing."""
        if self.overflows:
            raise RowError(
                self.line,
                "It has more cells than the header. Put quotes round any value with a comma.",
            )
        return self.cells.get(column, "")

    def name(self, column: str) -> str:
        """An id or a name, on one line."""
        text = self[column]
        if SPOILT.fullmatch(text):
            raise RowError(
                self.line,
                f'The spreadsheet has turned the {column} into "{text}". '
                "Format the column as text, and enter it again.",
            )
        return re.sub(r"[\t\r\n]+", " ", text)

    def number(self, column: str) -> float:
        """A comma is a decimal comma: no number that Wellheard reads has thousands."""
        text = unicodedata.normalize("NFKC", self[column]).replace("−", "-")
        if not text:
            raise RowError(self.line, f"The {column} is missing.")
        if len(text) > LONGEST_NUMBER or not NUMBER.fullmatch(text):
            raise RowError(self.line, f'The {column} "{text[:LONGEST_NUMBER]}" is not a number.')
        return float(text.replace(",", "."))


def read_table(
    data: bytes, required: Sequence[str], optional: Sequence[str] = (), max_rows: int | None = None
) -> list[Row]:
    """The rows under the header that names the required columns, such as `first_language`.

    Titles above the header, repeats of it, blank or ruled rows and other columns are left out.
    """
    text = _decode(data)
    wanted = {_column_key(name): name for name in (*required, *optional)}
    delimiter, header_line, header = _find_header(text, wanted)
    columns = _locate_columns(header, wanted, required)
    width = _filled_width(header)
    rows: list[Row] = []
    for line, cells in islice(_records(text, delimiter), header_line, None):
        if DECORATION.fullmatch("".join(cells)) or cells == header:
            continue
        if len(rows) == max_rows:
            raise SpreadsheetError("too_many_rows", f"The table has over {max_rows:,} rows.")
        named = {name: cells[index] for name, index in columns.items() if index < len(cells)}
        rows.append(Row(line, named, next(filter(None, cells)), _overflows(cells, header, width)))
    return rows


def write_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> bytes:
    """CSV in which no text can run as a formula. The BOM tells Excel that it is UTF-8."""
    output = io.StringIO()
    writer = csv.writer(output)
    writer.writerow(map(_defuse, header))
    writer.writerows(map(_defuse, row) for row in rows)
    return output.getvalue().encode("utf-8-sig")


def _decode(data: bytes) -> str:
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise SpreadsheetError(
            "not_utf8", 'The file is not UTF-8 text. Save it as "CSV UTF-8" and try again.'
        ) from None


def _records(text: str, delimiter: str, strict: bool = True) -> Iterator[tuple[int, list[str]]]:
    source = io.StringIO(text, newline="")
    reader = csv.reader(source, delimiter=delimiter, skipinitialspace=True, strict=strict)
    line = 0
    try:
        for line, cells in enumerate(reader, start=1):
            if len(cells) > MAX_COLUMNS:
                raise RowError(line, f"It has over {MAX_COLUMNS:,} cells.")
            yield line, [cell and _clean(cell) for cell in cells]
    except csv.Error as error:
        raise RowError(line + 1, f"It is not valid CSV ({error}). Check its quotes.") from None


def _find_header(text: str, wanted: dict[str, str]) -> tuple[str, int, list[str]]:
    """The delimiter, and the row near the top, that name the most of the wanted columns."""
    candidates = [
        (delimiter, line, cells)
        for delimiter in DELIMITERS
        for line, cells in islice(_records(text, delimiter, False), MAX_ROWS_ABOVE_HEADER + 1)
    ]
    return max(
        candidates,
        key=lambda candidate: (
            len(wanted.keys() & map(_column_key, candidate[2])),
            len(candidate[2]),
        ),
        default=(DELIMITERS[0], 1, []),
    )


def _locate_columns(
    header: list[str], wanted: dict[str, str], required: Sequence[str]
) -> dict[str, int]:
    columns: dict[str, int] = {}
    for index, cell in enumerate(header):
        name = wanted.get(_column_key(cell))
        if name in columns:
            raise SpreadsheetError("repeated_column", f'Two columns are headed "{name}".')
        if name is not None:
            columns[name] = index
    if missing := [name for name in required if name not in columns]:
        raise SpreadsheetError(
            "missing_columns",
            f"No column is headed {' or '.join(missing)}. "
            f"The table needs a header row with: {', '.join(required)}.",
        )
    return columns


def _filled_width(cells: list[str]) -> int:
    return max((index + 1 for index, cell in enumerate(cells) if cell), default=0)


def _overflows(cells: list[str], header: list[str], width: int) -> bool:
    """A note beside the table widens every saved row; a stray delimiter widens only its own."""
    return len(cells) > len(header) and _filled_width(cells) > width


def _column_key(name: str) -> str:
    return re.sub(r"[\W_]+", "", name.casefold())


def _clean(cell: str) -> str:
    text = unicodedata.normalize("NFC", cell).replace("\u00a0", " ").strip(ZERO_WIDTH).strip()
    if text in DASHES:
        return ""
    was_defused = text.startswith("'") and text[1:].startswith(FORMULA_STARTS)
    return text[1:] if was_defused else text


def _defuse(value: object) -> object:
    if isinstance(value, str) and value.lstrip(" ").startswith(FORMULA_STARTS):
        return f"'{value}"
    return value
