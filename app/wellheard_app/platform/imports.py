"""Rows to import, from JSON or a spreadsheet. All are taken or none, and each bad row is named."""

from collections.abc import Callable
from typing import Any, NamedTuple

from pydantic import ConfigDict, ValidationError
from pydantic_core import from_json

from wellheard.spreadsheet import Row, RowError, Table, read_table
from wellheard_app.platform.errors import InvalidError, ServiceError
from wellheard_app.platform.schemas import RequestSchema, Schema

MAX_ROWS_IN_DETAIL = 10
MAX_ROWS_NAMED = 5000


class ImportedRow(RequestSchema):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    @classmethod
    def csv_columns(cls) -> list[str]:
        """The columns that every row of a CSV must fill."""
        return [name for name, field in cls.model_fields.items() if field.is_required()]

    @classmethod
    def is_unused(cls, row: Row) -> bool:
        """Whether a row of a CSV holds nothing to import, though it is not blank."""
        return False


class RowNote(Schema):
    row: int
    message: str


class RowsFile(NamedTuple):
    content: bytes
    is_spreadsheet: bool
    """CSV or a workbook, which the reader tells apart. Otherwise it is JSON."""


class Import[RowT: ImportedRow]:
    """`rows` holds the good rows by number: as a spreadsheet shows it, or from 1 in JSON."""

    def __init__(
        self,
        body: RowsFile,
        shape: type[RowT],
        max_rows: int,
        read: Callable[[bytes, int], Table] | None = None,
    ) -> None:
        self.passed_over: list[RowNote] = []
        self.ignored_columns: list[str] = []
        self.rows: dict[int, RowT] = {}
        self._faults: dict[int, str] = {}
        given: dict[int, Any]
        if body.is_spreadsheet:
            columns = shape.csv_columns(), list(shape.model_fields)
            table = (
                read(body.content, max_rows)
                if read
                else read_table(body.content, *columns, max_rows)
            )
            self.passed_over = [
                RowNote(row=line, message=text) for line, text in table.passed_over.items()
            ]
            self.ignored_columns = table.other_headings
            given = {row.line: row for row in table if not shape.is_unused(row)}
        else:
            given = dict(enumerate(_json_rows(body.content, max_rows), start=1))
        for number, row in given.items():
            try:
                self.rows[number] = shape.model_validate(
                    _cells(row, shape) if body.is_spreadsheet else row
                )
            except RowError as error:
                self.reject(number, error.problem)
            except ValidationError as error:
                self.reject(number, _describe(error))

    def reject(self, number: int, message: str) -> None:
        self._faults.setdefault(number, message)

    def raise_if_rejected(
        self, kind: type[ServiceError] = InvalidError, code: str = "bad_rows"
    ) -> None:
        if not self._faults:
            return
        faults = sorted(self._faults.items())
        named = [f"Row {number}: {message}" for number, message in faults[:MAX_ROWS_IN_DETAIL]]
        if len(faults) > len(named):
            named.append(f"There are {len(faults) - len(named):,} more.")
        rows = [{"row": number, "message": message} for number, message in faults[:MAX_ROWS_NAMED]]
        raise kind(code, f"Nothing was saved. {' '.join(named)}", rows=rows)


def _json_rows(content: bytes, max_rows: int) -> list[Any]:
    try:
        document = from_json(content)
    except ValueError as error:
        raise InvalidError("invalid_request", f"The body is not JSON: {error}.") from None
    rows = document if isinstance(document, list) else [document]
    if len(rows) > max_rows:
        raise InvalidError("too_many_rows", f"The list has over {max_rows:,} rows.")
    return rows


def _cells(row: Row, shape: type[ImportedRow]) -> dict[str, str | float]:
    for column in shape.csv_columns():
        if not row[column]:
            raise RowError(row.line, f"The {column} is missing.")
    return {
        name: row.number(name) if field.annotation is float else row.name(name)
        for name, field in shape.model_fields.items()
        if row[name]
    }


def _describe(error: ValidationError) -> str:
    fault = error.errors()[0]
    if not fault["loc"]:
        return "It should be a JSON object."
    if fault["type"] == "missing":
        return f"The {fault['loc'][0]} is missing."
    complaint = fault["msg"][fault["msg"].find("should") :] if "should" in fault["msg"] else None
    return f"The {fault['loc'][0]} {complaint or 'is not allowed'}."
