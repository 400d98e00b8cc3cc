"""Tables as Excel, Sheets and schools' systems save them, and CSV that is safe for them to open."""

from wellheard.spreadsheet.roster import read_roster
from wellheard.spreadsheet.rows import Row, RowError, SpreadsheetError
from wellheard.spreadsheet.tables import Table, read_table, write_table

__all__ = [
    "Row",
    "RowError",
    "SpreadsheetError",
    "Table",
    "read_roster",
    "read_table",
    "write_table",
]
