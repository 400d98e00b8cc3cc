"""The audio of one turn as it arrives, and the finding of pauses in it.

A microphone never ends its stream, so the service must decide when the speaker has finished.
"""

import struct
from collections import deque
from collections.abc import Callable
from tempfile import SpooledTemporaryFile
from typing import BinaryIO, NamedTuple, cast

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from wellheard.audio.decoding import MAX_BYTES, MAX_SECONDS
from wellheard.errors import AudioError

FRAME_S = 0.02
REMEMBERED_FRAMES = 1500
CLICK_FRAMES = 5
# Levels are in decibels above one step of 16-bit audio.
DIGITAL_SILENCE_DB = 0
QUIETEST_SPEECH_DB = 25
LEAST_CONTRAST_DB = 12
ABOVE_NOISE_DB = 7
SPEECH_RANGE_DB = 35
IN_MEMORY_BYTES = 1 << 20

type Samples = NDArray[np.floating]


def _companded(mask: int) -> Callable[[bytes], Samples]:
    """G.711 keeps a sign and a logarithm, with 16 steps to the octave. This is near enough."""

    def expand(data: bytes) -> Samples:
        codes = np.frombuffer(data, np.uint8) ^ mask
        magnitudes = 128 * (2 ** ((codes & 0x7F) / 16) - 1)
        samples: Samples = np.where(codes & 0x80, -magnitudes, magnitudes)
        return samples

    return expand


# By a WAV header's format tag and bits for each sample.
DECODERS: dict[tuple[int, int], Callable[[bytes], Samples]] = {
    (1, 8): lambda data: 256.0 * np.frombuffer(data, np.uint8),
    (1, 16): lambda data: 1.0 * np.frombuffer(data, "<i2"),
    (1, 32): lambda data: np.frombuffer(data, "<i4") / 65536,
    (6, 8): _companded(0x55),
    (7, 8): _companded(0xFF),
}


class Activity(NamedTuple):
    speech_s: float
    """How much of the last half minute was speech."""
    silence_s: float
    """Since the last speech, or since the start if there was none."""


class AudioStream:
    """Holds the audio since the last `take`. A compressed stream can only be taken whole."""

    def __init__(self) -> None:
        self.start_s = 0.0
        """Where the audio that it holds starts in the turn."""
        self.size = 0
        self._header = b""
        self._bytes_per_s = self._block_bytes = self._frame_bytes = 0
        self._decode: Callable[[bytes], Samples] | None = None
        self._unmeasured = bytearray()
        self._levels_db: deque[float] = deque(maxlen=REMEMBERED_FRAMES)
        self._file = _new_file()

    @property
    def seconds(self) -> float:
        return self.size / self._bytes_per_s if self._bytes_per_s else 0.0

    @property
    def fullness(self) -> float:
        """The share that it holds of the longest recording."""
        return max(self.seconds / MAX_SECONDS, self.size / MAX_BYTES)

    def add(self, chunk: bytes) -> None:
        # The SDK sends a header first, and many apps then push their file with its own.
        if not (self.size or self.start_s) and chunk.startswith(b"RIFF"):
            chunk = self._read_header(chunk)
        if not self.size:
            self._file.seek(len(self._header))
        self.size += self._file.write(chunk)
        if self._decode:
            self._unmeasured += chunk

    def activity(self) -> Activity | None:
        """None if the format's levels cannot be measured as it arrives."""
        if not self._decode:
            return None
        if count := len(self._unmeasured) // self._frame_bytes:
            samples = self._decode(bytes(self._unmeasured[: count * self._frame_bytes]))
            del self._unmeasured[: count * self._frame_bytes]
            power = samples.reshape(count, -1).var(axis=1)
            self._levels_db.extend((10 * np.log10(power + 1e-3)).tolist())
        if len(self._levels_db) < CLICK_FRAMES:
            return Activity(0, self.seconds)
        windows = sliding_window_view(np.array(self._levels_db), CLICK_FRAMES)
        levels = np.sort(windows)[:, CLICK_FRAMES // 2]
        # Microphones start with zeros, which say nothing of the room's noise.
        recorded = np.sort(levels[levels > DIGITAL_SILENCE_DB])
        if not len(recorded):
            return Activity(0, self.seconds)
        noise, peak = recorded[len(recorded) // 10], recorded[-1]
        if peak < max(QUIETEST_SPEECH_DB, noise + LEAST_CONTRAST_DB):
            return Activity(0, self.seconds)
        speech = np.flatnonzero(levels > max(noise + ABOVE_NOISE_DB, peak - SPEECH_RANGE_DB))
        return Activity(len(speech) * FRAME_S, float(len(levels) - 1 - speech[-1]) * FRAME_S)

    def take(self) -> BinaryIO:
        """The audio so far as a file, which the caller closes."""
        file, self._file = self._file, _new_file()
        # A chunk may end in the middle of a sample, whose first bytes then open the next file.
        split = self.size % self._block_bytes if self._block_bytes else 0
        file.seek(len(self._header) + self.size - split)
        carried = file.read(split)
        self.size -= split
        if header := self._header:
            file.truncate(len(header) + self.size)
            riff_size, data_size = len(header) - 8 + self.size, self.size
            file.seek(0)
            file.write(b"RIFF%b%b%b" % (_u32(riff_size), header[8:-4], _u32(data_size)))
        self.start_s += self.seconds
        self.size = 0
        self._unmeasured.clear()
        self._levels_db.clear()
        self.add(carried)
        return file

    def close(self) -> None:
        self._file.close()

    def _read_header(self, chunk: bytes) -> bytes:
        """Returns the samples that follow it."""
        layout, data = chunk.find(b"fmt "), chunk.find(b"data")
        if not 0 < layout <= data - 24 <= len(chunk) - 32:
            raise AudioError("not_audio", "The audio's WAV header is damaged.")
        tag, channels, rate, _, _, bits = struct.unpack_from("<HHIIHH", chunk, layout + 8)
        self._header = chunk[: data + 8]
        self._block_bytes = channels * bits // 8
        self._bytes_per_s = rate * self._block_bytes
        self._frame_bytes = round(rate * FRAME_S) * self._block_bytes
        self._decode = DECODERS.get((tag, bits)) if self._frame_bytes else None
        return chunk[data + 8 :]


def _new_file() -> BinaryIO:
    return cast(BinaryIO, SpooledTemporaryFile(IN_MEMORY_BYTES))


def _u32(number: int) -> bytes:
    return number.to_bytes(4, "little")
