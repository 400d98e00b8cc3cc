"""A request's body as rows to import."""

from typing import Annotated, Any

from fastapi import Depends, Request

from wellheard_app.http.body_limits import SPREADSHEET_TYPES, WORKBOOK
from wellheard_app.http.responses import BYTES
from wellheard_app.platform.errors import UnsupportedError
from wellheard_app.platform.imports import ImportedRow, RowsFile


async def _read_body(request: Request) -> RowsFile:
    media_type = request.headers.get("content-type", "").partition(";")[0].strip().lower()
    if media_type not in ("application/json", *SPREADSHEET_TYPES):
        detail = f"Send the rows with a Content-Type of application/json, text/csv or {WORKBOOK}."
        raise UnsupportedError("unsupported_media_type", detail)
    return RowsFile(await request.body(), is_spreadsheet=media_type != "application/json")


RowsBody = Annotated[RowsFile, Depends(_read_body)]


def describe_body(shape: type[ImportedRow], example: dict[str, Any]) -> dict[str, Any]:
    """The OpenAPI description of a route's `RowsBody`."""
    row = shape.model_json_schema()
    lone_row = row | {"title": f"Lone{row['title']}"}  # Generators of clients need unique titles.
    csv = f"{','.join(example)}\n{','.join(map(str, example.values()))}\n"
    content = {
        "application/json": {
            "schema": {"anyOf": [{"type": "array", "items": row}, lone_row]},
            "example": [example],
        },
        "text/csv": {"schema": {"type": "string"}, "example": csv},
        WORKBOOK: BYTES,
    }
    return {"requestBody": {"required": True, "content": content}}
