"""From the bytes of a CSV file or an Excel workbook to rows of text.

openpyxl streams a sheet. Faster readers build its whole grid, which one stray cell can make huge.
"""

import csv
import io
import re
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from typing import Any
from zipfile import ZipFile

from wellheard.spreadsheet.rows import RowError, SpreadsheetError

DELIMITERS = (",", ";", "\t")
MAX_COLUMNS = 20_000
MAX_WORKBOOK_BYTES = 50 * 1024 * 1024
MAX_WORKBOOK_CELLS = 5_000_000
# A zip archive, and the container of .xls files and of workbooks with a password.
WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
# Excel keeps only this many digits of a number.
EXACT_DIGITS = 15

type Records = Iterator[list[str]]


@dataclass(frozen=True)
class Sheet:
    """One place where the table may be: a workbook's sheet, or CSV split at one delimiter."""

    name: str | None
    records: Callable[[], Records]
    preview: Callable[[], Records]
    """The same rows, without complaint about quotes, since the delimiter may be wrong."""


def open_sheets(data: bytes) -> list[Sheet]:
    if data.startswith(WORKBOOK_SIGNATURES):
        return _workbook_sheets(data)
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise SpreadsheetError(
            "not_utf8", 'The file is not UTF-8 text. Save it as "CSV UTF-8" and try again.'
        ) from None
    readers = [partial(_csv_records, text, delimiter) for delimiter in DELIMITERS]
    return [Sheet(None, read, partial(read, strict=False)) for read in readers]


def _csv_records(text: str, delimiter: str, strict: bool = True) -> Records:
    source = io.StringIO(text, newline="")
    reader = csv.reader(source, delimiter=delimiter, skipinitialspace=True, strict=strict)
    line = 0
    try:
        for line, cells in enumerate(reader, start=1):
            if len(cells) > MAX_COLUMNS:
                raise RowError(line, f"It has over {MAX_COLUMNS:,} cells.")
            yield cells
    except csv.Error as error:
        raise RowError(line + 1, f"It is not valid CSV ({error}). Check its quotes.") from None


def _workbook_sheets(data: bytes) -> list[Sheet]:
    from openpyxl import load_workbook  # Slow to import, and most tables are CSV.

    try:
        if sum(part.file_size for part in ZipFile(io.BytesIO(data)).filelist) > MAX_WORKBOOK_BYTES:
            raise _too_large()
        with warnings.catch_warnings(action="ignore"):  # Of styles that it cannot keep.
            book = load_workbook(io.BytesIO(data), read_only=True, data_only=True)
    except SpreadsheetError:
        raise
    except Exception:  # openpyxl passes on whatever its zip and XML readers raise.
        raise _unreadable() from None
    return [
        Sheet(sheet.title, partial(_sheet_records, sheet), partial(_sheet_records, sheet))
        for sheet in book.worksheets
        if sheet.sheet_state == "visible"
    ]


def _sheet_records(sheet: Any) -> Records:
    sheet.reset_dimensions()  # Many programs state a sheet's size wrongly.
    cells = 0
    try:
        for row in sheet.iter_rows():
            cells += len(row) + 1
            if cells > MAX_WORKBOOK_CELLS:
                break
            yield [_as_shown(cell) for cell in row]
    except Exception:
        raise _unreadable() from None
    if cells > MAX_WORKBOOK_CELLS:
        raise _too_large()


def _as_shown(cell: Any) -> str:
    """The text that the cell would have in a CSV file."""
    match cell.value:
        case None:
            return ""
        case bool(value):
            return str(value).upper()
        case int(value) | float(value) if abs(value) >= 10**EXACT_DIGITS:
            return f"{value:E}"
        case int(value) | float(value):
            # A format of zeros shows 7 as the id 007.
            width = len(cell.number_format) if re.fullmatch("0+", cell.number_format) else 1
            return f"{value:0{width}.{EXACT_DIGITS}g}"
        case datetime() as value:
            return str(value).removesuffix(" 00:00:00")
        case value:
            return str(value)


def _unreadable() -> SpreadsheetError:
    return SpreadsheetError(
        "bad_workbook",
        'The file cannot be read as a workbook. Save it as .xlsx with no password, or as "CSV '
        'UTF-8", and try again.',
    )


def _too_large() -> SpreadsheetError:
    return SpreadsheetError(
        "workbook_too_large",
        f"The workbook unpacks to over {MAX_WORKBOOK_BYTES >> 20} MB or {MAX_WORKBOOK_CELLS:,} "
        "cells. Copy the table into a new one.",
    )
