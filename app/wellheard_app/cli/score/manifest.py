"""The manifest of `wellheard score`: recordings and texts, as JSON lines, CSV or a workbook."""

import codecs
import json
import os
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import get_args

from pydantic import (
    BaseModel,
    Field,
    JsonValue,
    TypeAdapter,
    ValidationError,
    ValidationInfo,
    field_validator,
)

from wellheard.errors import WellheardError
from wellheard.report import Accent
from wellheard.spreadsheet import Row, RowError, read_table
from wellheard.spreadsheet.headings import match_headings

TABLE_SUFFIXES = (".csv", ".tsv", ".xlsx", ".xlsm", ".xls", ".ods")
ACCENTS: dict[str, Accent] = {accent: accent for accent in get_args(Accent)}
JSON_OBJECT = TypeAdapter(dict[str, JsonValue])
JSON_LIST = TypeAdapter(list[dict[str, JsonValue]])


@dataclass(frozen=True)
class Recording:
    name: str
    """What the user called it."""
    path: Path
    text: str | None = None
    choices: list[str] | None = None
    prompt: str | None = None
    accent: Accent | None = None
    fields: dict[str, object] = field(default_factory=dict)
    """The manifest's own, such as a speaker or a condition."""
    error: WellheardError | None = None
    """Why its line of the manifest cannot be used."""


class _Line(BaseModel):
    audio: str = Field(min_length=1, pattern=r"^[^\x00]*$")
    text: str | None = None
    choices: list[str] | None = None
    prompt: str | None = None
    accent: JsonValue = None

    @field_validator("text", "prompt", "choices", mode="before")
    @classmethod
    def _as_typed(cls, value: object, info: ValidationInfo) -> object:
        if not isinstance(value, str):
            return value
        if not value.strip():
            return None
        if info.field_name == "choices":
            return [choice.strip() for choice in value.split("|")]
        return value


def read_manifest(path: Path) -> list[Recording]:
    """One entry for each line that is not blank, so that reports and lines stay in step."""
    data = path.read_bytes()
    if path.suffix.lower() in TABLE_SUFFIXES and not data.lstrip().startswith(b"{"):
        table = read_table(data, ("audio",), list(_Line.model_fields))
        return [_read_row(row, path.parent) for row in table]
    return [
        _read_line(line, number, path.parent)
        for number, line in enumerate(_json_lines(data.removeprefix(codecs.BOM_UTF8)), start=1)
        if line.strip()
    ]


def _json_lines(data: bytes) -> list[bytes]:
    """A file that is one JSON list has a line for each of its objects."""
    with suppress(ValidationError):
        if entries := JSON_LIST.validate_json(data):
            return [JSON_OBJECT.dump_json(entry) for entry in entries]
    return data.splitlines()


def find_audio(name: str, folder: Path) -> Path:
    """Beside the manifest or else in the current folder, with either kind of slash."""
    places = [home / way for way in (name, name.replace("\\", "/")) for home in (folder, Path())]
    # Unlike Path.exists, this is false for a name that is too long or a folder that is closed.
    return next(filter(os.path.exists, places), Path(name))


def _read_row(row: Row, folder: Path) -> Recording:
    fields: dict[str, object] = dict(row.others)
    try:
        if not row["audio"]:
            raise RowError(row.line, "The audio is missing.")
        return _recording(_Line.model_validate(row.cells), folder, fields)
    except RowError as error:
        return _bad_line(error.message, fields)
    except ValidationError as error:
        return _bad_line(f"Row {row.line}: {_cause(error)}.", fields)


def _read_line(line: bytes, number: int, folder: Path) -> Recording:
    fields: dict[str, object] = {}
    try:
        given = JSON_OBJECT.validate_json(line)
        keys = list(given)
        places = match_headings(keys, _Line.model_fields)
        known = {
            name: given.pop(name if name in given else keys[at]) for name, at in places.items()
        }
        fields = {key: _as_cell(value) for key, value in given.items()}
        return _recording(_Line.model_validate(known), folder, fields)
    except ValidationError as error:
        example = '{"audio": "a.wav", "text": "Hi"}'
        return _bad_line(
            f"Line {number} must be UTF-8 JSON like {example}. {_cause(error)}.", fields
        )


def _recording(line: _Line, folder: Path, fields: dict[str, object]) -> Recording:
    # In a study of accents, that column describes the speaker, so any value of it is kept.
    if "accent" in line.model_fields_set:
        fields["accent"] = _as_cell(line.accent)
    accent = ACCENTS.get(str(line.accent).strip().lower())
    path = find_audio(line.audio, folder)
    return Recording(line.audio, path, line.text, line.choices, line.prompt, accent, fields)


def _bad_line(message: str, fields: dict[str, object]) -> Recording:
    return Recording("", Path(), fields=fields, error=WellheardError("bad_manifest_line", message))


def _cause(error: ValidationError) -> str:
    problem = error.errors()[0]
    return ": ".join([*map(str, problem["loc"]), problem["msg"]])


def _as_cell(value: JsonValue) -> object:
    return json.dumps(value, ensure_ascii=False) if isinstance(value, list | dict) else value
