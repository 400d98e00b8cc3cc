"""How a background job is written.

A handler does a few seconds' work. It then returns `Finished`, or `Unfinished` to be called again
after the recordings that are waiting. What it wrote through `session` commits with that answer,
or not at all; SQLite has one writer at a time, so it should work first and write last.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from sqlalchemy.orm import Session

from wellheard_app.store.audio import AudioStore
from wellheard_app.store.tables import Document

if TYPE_CHECKING:
    from wellheard import Assessor


@dataclass(frozen=True)
class JobContext:
    job_id: str
    params: Document
    progress: Document | None
    """What the last slice left, or None in the first."""
    session: Session
    audio: AudioStore
    assessor: Assessor


@dataclass(frozen=True)
class Finished:
    result: Document


@dataclass(frozen=True)
class Unfinished:
    progress: Document


type Handler = Callable[[JobContext], Finished | Unfinished]
