"""One row of a table, whose cells are read as text, names or numbers."""

import re
import unicodedata
from dataclasses import dataclass

from wellheard.errors import WellheardError

NUMBER = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)([eE][+-]?\d{1,2})?")
LONGEST_NUMBER = 30
# What a spreadsheet saves for a failed formula, and for an id of twelve digits or more.
SPOILT = re.compile(r"#(N/A|REF!|VALUE!|NAME\?|DIV/0!)|\d([.,]\d+)?E\+\d\d")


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
    others: dict[str, str]
    """The cells of the columns that were not asked for, by their headings."""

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

    def filled_name(self, column: str) -> str:
        if not (name := self.name(column)):
            raise RowError(self.line, f"The {column} is missing.")
        return name

    def number(self, column: str) -> float:
        """A comma is a decimal comma: no number that Wellheard reads has thousands."""
        text = unicodedata.normalize("NFKC", self[column]).replace("−", "-")
        if not text:
            raise RowError(self.line, f"The {column} is missing.")
        if len(text) > LONGEST_NUMBER or not NUMBER.fullmatch(text):
            raise RowError(self.line, f'The {column} "{text[:LONGEST_NUMBER]}" is not a number.')
        return float(text.replace(",", "."))
