"""A recording's audio, as it was uploaded or in a form that every browser can play and seek in."""

import shutil
import tempfile
import wave
from typing import IO, BinaryIO, cast

from wellheard.audio.decoding import SAMPLE_RATE, decode
from wellheard_app.access.caller import Caller
from wellheard_app.assessments.listing import find_assessment
from wellheard_app.platform.errors import GoneError
from wellheard_app.platform.store import Store
from wellheard_app.tables import Assessment


def find_playable(store: Store, caller: Caller, assessment_id: str) -> Assessment:
    assessment = store.read(lambda session: find_assessment(session, caller, assessment_id))
    if not assessment.audio_kept:
        raise _gone()
    return assessment


def copy_audio(store: Store, assessment_id: str, original: bool) -> IO[bytes]:
    """A temporary file, which the caller closes."""
    copy = tempfile.NamedTemporaryFile()  # noqa: SIM115
    try:
        with store.audio.open(assessment_id) as stored:
            (shutil.copyfileobj if original else _write_wav)(stored, copy)
    except FileNotFoundError:
        raise _gone() from None
    copy.flush()
    return copy


def _gone() -> GoneError:
    return GoneError("audio_gone", "The audio is no longer kept. The report still is.")


def _write_wav(stored: IO[bytes], copy: IO[bytes]) -> None:
    samples = decode(cast(BinaryIO, stored))
    with wave.open(copy, "wb") as wav:
        wav.setparams((1, 2, SAMPLE_RATE, len(samples), "NONE", ""))
        for start in range(0, len(samples), SAMPLE_RATE):
            wav.writeframesraw((samples[start : start + SAMPLE_RATE] * 32767).astype("<i2").data)
