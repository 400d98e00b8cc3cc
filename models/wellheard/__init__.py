"""A recording in, a report out: how easy a speaker of English is to understand."""

import os
from typing import TYPE_CHECKING

from wellheard.errors import AudioError, ModelError, TextError, WellheardError
from wellheard.report import Report

if TYPE_CHECKING:
    from wellheard.pipeline.assessor import Assessor

__all__ = ["Assessor", "AudioError", "ModelError", "Report", "TextError", "WellheardError"]

# By default torch's threads spin for milliseconds while they wait for each other, which makes
# scoring several times slower when a core is busy. OpenMP reads this once, as torch is imported.
os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")


def __getattr__(name: str) -> object:
    # The assessor needs torch, which the API process and `--help` must never load.
    if name == "Assessor":
        from wellheard.pipeline.assessor import Assessor

        return Assessor
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
