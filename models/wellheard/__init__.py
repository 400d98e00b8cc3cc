"""A recording in, a report out: how easy a speaker of English is to understand."""

from typing import TYPE_CHECKING

from wellheard.errors import AudioError, ModelError, TextError, WellheardError
from wellheard.report import Report

if TYPE_CHECKING:
    from wellheard.pipeline.assessor import Assessor

__all__ = ["Assessor", "AudioError", "ModelError", "Report", "TextError", "WellheardError"]


def __getattr__(name: str) -> object:
    # The assessor needs torch, which the API process and `--help` must never load.
    if name == "Assessor":
        from wellheard.pipeline.assessor import Assessor

        return Assessor
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
