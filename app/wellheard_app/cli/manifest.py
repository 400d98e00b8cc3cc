"""The manifest of `wellheard score`: a JSON object on each line, with a recording and its text."""

import codecs
import os
from dataclasses import dataclass
from pathlib import Path

from pydantic import BaseModel, Field, ValidationError

from wellheard.errors import WellheardError


@dataclass(frozen=True)
class Recording:
    name: str
    """What the user called it."""
    path: Path
    text: str | None


class _Line(BaseModel):
    audio: str = Field(min_length=1, pattern=r"^[^\x00]*$")
    text: str | None = None


def read_manifest(path: Path) -> list[Recording | WellheardError]:
    """One entry for each line that is not blank, so that reports and lines stay in step."""
    lines = path.read_bytes().removeprefix(codecs.BOM_UTF8).splitlines()
    return [
        _read_line(line, number, path.parent)
        for number, line in enumerate(lines, start=1)
        if line.strip()
    ]


def _read_line(line: bytes, number: int, folder: Path) -> Recording | WellheardError:
    try:
        entry = _Line.model_validate_json(line)
    except ValidationError as error:
        problem = error.errors()[0]
        cause = ": ".join([*map(str, problem["loc"]), problem["msg"]])
        return WellheardError(
            "bad_manifest_line",
            f'Line {number} must be UTF-8 JSON like {{"audio": "a.wav", "text": "Hi"}}. {cause}.',
        )
    # Unlike Path.exists, this is false for a name that is too long or a folder that is closed.
    beside_manifest = folder / entry.audio
    path = beside_manifest if os.path.exists(beside_manifest) else Path(entry.audio)  # noqa: PTH110
    return Recording(entry.audio, path, entry.text if entry.text and entry.text.strip() else None)
