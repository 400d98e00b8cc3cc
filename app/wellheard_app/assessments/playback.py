"""A recording's audio, as it was uploaded or in a form that every browser can play and seek in."""

import shutil
import tempfile
import wave
import weakref
from functools import lru_cache
from typing import IO, BinaryIO, cast

from wellheard.audio.decoding import SAMPLE_RATE, decode
from wellheard_app.access.caller import Caller
from wellheard_app.assessments.listing import find_assessment
from wellheard_app.platform.errors import GoneError
from wellheard_app.platform.store import Store
from wellheard_app.tables import Assessment

CACHED_PLAYBACKS = 8


def find_playable(store: Store, caller: Caller, assessment_id: str) -> Assessment:
    assessment = store.read(lambda session: find_assessment(session, caller, assessment_id))
    if not assessment.audio_kept:
        raise _gone()
    return assessment


class AudioFile:
    """A temporary file with no name, so that not even a crash leaves it behind."""

    def __init__(self) -> None:
        self.file = tempfile.TemporaryFile()  # noqa: SIM115
        self.path = f"/dev/fd/{self.file.fileno()}"
        weakref.finalize(self, self.file.close)


# A player asks for a recording in many parts, and decoding it for each would take seconds.
@lru_cache(maxsize=CACHED_PLAYBACKS)
def audio_file(store: Store, assessment_id: str, original: bool) -> AudioFile:
    copy = AudioFile()
    try:
        with store.audio.open(assessment_id) as stored:
            (shutil.copyfileobj if original else _write_wav)(stored, copy.file)
    except FileNotFoundError:
        raise _gone() from None
    copy.file.flush()
    return copy


def forget_playbacks() -> None:
    audio_file.cache_clear()


def _gone() -> GoneError:
    return GoneError("audio_gone", "The audio is no longer kept. The report still is.")


def _write_wav(stored: IO[bytes], copy: IO[bytes]) -> None:
    samples = decode(cast(BinaryIO, stored))
    with wave.open(copy, "wb") as wav:
        wav.setparams((1, 2, SAMPLE_RATE, len(samples), "NONE", ""))
        for start in range(0, len(samples), SAMPLE_RATE):
            wav.writeframesraw((samples[start : start + SAMPLE_RATE] * 32767).astype("<i2").data)
