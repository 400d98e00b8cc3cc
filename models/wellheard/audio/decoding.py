"""Turns a recording in any common format into mono samples at 16 kHz.

PyAV carries FFmpeg's decoders in its wheel, so nothing else has to be installed. FFmpeg is given
bytes with no name, a list of plain formats and no protocols: a file cannot make it open another.
"""

import io
import struct
from collections.abc import Generator, Iterable, Iterator
from contextlib import contextmanager
from itertools import chain, groupby
from pathlib import Path
from typing import BinaryIO

import av
import numpy as np
from av.container import InputContainer
from numpy.typing import NDArray

from wellheard.errors import AudioError

SAMPLE_RATE = 16_000
MAX_SECONDS = 600
MAX_BYTES = 100 * 1024 * 1024
# Ten minutes of eight channels at 48 kHz fit. Far more can be packed into a tiny silent file.
MAX_DECODED_SAMPLES = 250_000_000
# Encoders pad the last frame, which must not push ten minutes exactly over the limit.
PADDING_SECONDS = 0.25
# A browser's timestamps jitter by tens of milliseconds, which is no gap in the sound.
SHORTEST_GAP_SECONDS = 0.1

# FFmpeg's names. None of these formats can refer to another file, as a playlist does.
FORMATS = "aac,aiff,amr,asf,au,avi,caf,flac,matroska,mov,mp3,mpegts,nistsphere,ogg,w64,wav"
EXTENSIONS = {"matroska": "webm", "mov": "mp4", "mpegts": "ts", "nistsphere": "sph"}

type Waveform = NDArray[np.float32]
type Source = str | Path | bytes | BinaryIO


def decode(source: Source) -> Waveform:
    """The recording as mono samples between -1 and 1 at `SAMPLE_RATE`."""
    with _opened(source) as file:
        blocks = _resampled(file)
        first = next(blocks, np.zeros((0, 1), np.float32))
        if first.shape[1] == 1:
            return _within_full_scale(np.concatenate([first, *blocks])[:, 0])
        if first.shape[1] == 2:
            stereo = [first, *blocks]
            weights = _channel_weights(stereo)
            return _within_full_scale(np.concatenate([block @ weights for block in stereo]))
        # Many channels are decoded twice, which costs less than holding them all.
        blocks.close()
        weights = _channel_weights(_resampled(file))
        return _within_full_scale(np.concatenate([block @ weights for block in _resampled(file)]))


def check(source: Source) -> float:
    """The recording's length in seconds. Raises what `decode` would, but holds no samples."""
    with _opened(source) as file:
        return sum(frame.samples / frame.sample_rate for frame in _frames(file))


def file_extension(source: Source) -> str:
    """The extension that players expect for what the file really holds."""
    with _opened(source) as file, _container(file) as container:
        name = container.format.name.split(",")[0]
    return EXTENSIONS.get(name, name)


class _Nameless:
    """Hides a file's name, from which FFmpeg would guess the format."""

    def __init__(self, file: BinaryIO, can_seek: bool) -> None:
        self.seekable = lambda: can_seek
        self.read = file.read
        self.tell = file.tell
        self._file = file

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        try:
            return self._file.seek(offset, whence)
        except OSError, ValueError, OverflowError:
            return -1  # A damaged header points outside the file.


@contextmanager
def _opened(source: Source) -> Iterator[BinaryIO]:
    if isinstance(source, bytes):
        yield _within_size(io.BytesIO(source))
    elif isinstance(source, str | Path):
        try:
            file = Path(source).open("rb")  # noqa: SIM115
        except OSError as error:
            message = f"Cannot read {source}: {error.strerror}."
            raise AudioError("unreadable_file", message) from error
        with file:
            yield _within_size(file)
    else:
        yield _within_size(source)


def _within_size(file: BinaryIO) -> BinaryIO:
    if not file.seekable():
        file = io.BytesIO(file.read(MAX_BYTES + 1))
    size = file.seek(0, io.SEEK_END)
    if size == 0:
        raise AudioError("empty_audio", "The recording is empty.")
    if size > MAX_BYTES:
        raise AudioError("audio_too_large", f"The recording is over {MAX_BYTES >> 20} MB.")
    return file


def _container(file: BinaryIO) -> InputContainer:
    ignore_length = _wav_length_is_wrong(file)
    options = {
        "format_whitelist": FORMATS,
        "protocol_whitelist": "none",
        # Or FFmpeg spends longer searching plain samples for a hidden format than decoding them.
        "max_probe_packets": "1",
    }
    if ignore_length:
        options["ignore_length"] = "1"
    file.seek(0)
    try:
        # One pixel at most: FFmpeg would otherwise decode pictures just to describe a video.
        return av.open(
            # If it can seek, FFmpeg reads the sound past the stated length as countless tags.
            _Nameless(file, can_seek=not ignore_length),
            mode="r",
            container_options=options,
            options={"max_pixels": "1"},
        )
    except av.FFmpegError as error:
        raise AudioError(
            "not_audio",
            "The file is not audio, or is too damaged to read. "
            "WAV, FLAC, MP3, Ogg, WebM, MP4, M4A, CAF and AMR all work.",
        ) from error


def _wav_length_is_wrong(file: BinaryIO) -> bool:
    """Whether more sound, and not a tag, follows where a WAV header says that the sound ends."""
    size = file.seek(0, io.SEEK_END)
    file.seek(0)
    if struct.unpack("4s4x4s", file.read(12).ljust(12)) != (b"RIFF", b"WAVE"):
        return False
    for _ in range(100):
        name, length = _chunk_header(file)
        end = file.seek(length + length % 2, io.SEEK_CUR)
        if name == b"data":
            name, length = _chunk_header(file)
            is_chunk = name.strip().isalnum() and end + 8 + length <= size
            return end < size and not is_chunk and not name.startswith((b"ID3", b"TAG"))
    return True


def _chunk_header(file: BinaryIO) -> tuple[bytes, int]:
    name, length = struct.unpack("<4sI", file.read(8).ljust(8, b"\0"))
    return name, length


def _frames(file: BinaryIO) -> Iterator[av.AudioFrame]:
    """The sound track's frames, with the limits enforced as they come."""
    seconds = 0.0
    samples = 0
    with _container(file) as container:
        for frame in _with_gaps(_decoded(container)):
            seconds += frame.samples / frame.sample_rate
            samples += frame.samples * frame.layout.nb_channels
            if seconds > MAX_SECONDS + PADDING_SECONDS:
                message = f"The recording is over {MAX_SECONDS // 60} minutes long."
                raise AudioError("audio_too_long", message)
            if samples > MAX_DECODED_SAMPLES:
                message = "The recording holds too many samples. Save it in mono or at 48 kHz."
                raise AudioError("audio_too_large", message)
            yield frame
    if not samples:
        raise AudioError("empty_audio", "The file holds no sound that can be decoded.")


def _decoded(container: InputContainer) -> Iterator[av.AudioFrame]:
    stream = container.streams.best("audio")
    if not isinstance(stream, av.AudioStream):
        raise AudioError("not_audio", "The file has no sound track.")
    previous = None
    try:
        for packet in container.demux(stream):
            try:
                frames = stream.decode(packet)
            except av.FFmpegError:
                # Damage, or the empty packets that a phone sends during a pause, still take time.
                frames = [_silence_like(previous, previous.samples)] if previous else []
            for previous in frames:
                yield previous
    except av.FFmpegError:
        return  # A recording that was cut off keeps what came before the cut.


def _with_gaps(frames: Iterable[av.AudioFrame]) -> Iterator[av.AudioFrame]:
    """Silence wherever the timestamps jump, as when a recorder sends nothing during a pause."""
    expected_s = None
    for frame in frames:
        if frame.time is not None:
            gap_s = 0.0 if expected_s is None else frame.time - expected_s
            # A jump past the longest recording is a clock that was reset, or damage.
            if SHORTEST_GAP_SECONDS < gap_s < MAX_SECONDS:
                missing = round(gap_s * frame.sample_rate)
                for start in range(0, missing, SAMPLE_RATE):
                    yield _silence_like(frame, min(SAMPLE_RATE, missing - start))
            expected_s = frame.time
        if expected_s is not None:
            expected_s += frame.samples / frame.sample_rate
        yield frame


def _silence_like(frame: av.AudioFrame, samples: int) -> av.AudioFrame:
    silence = av.AudioFrame(frame.format.name, frame.layout.name, samples)
    silence.sample_rate = frame.sample_rate
    zero = b"\x80" if frame.format.name.startswith("u8") else b"\0"  # Only 8-bit is unsigned.
    for plane in silence.planes:
        plane.update(zero * plane.buffer_size)
    return silence


def _resampled(file: BinaryIO) -> Generator[Waveform]:
    """Blocks of a second or less, with a row for each sample and a column for each channel."""
    layout = None
    # Joined files, and a call whose line changes, switch rate or channels part of the way in.
    for _, run in groupby(_frames(file), key=_frame_format):
        first = next(run)
        layout = layout or first.layout
        resampler = av.AudioResampler("flt", layout, SAMPLE_RATE, frame_size=SAMPLE_RATE)
        try:
            for frame in chain([first], run, [None]):
                if frame:
                    frame.pts = None
                for block in resampler.resample(frame):
                    samples = block.to_ndarray()
                    finite = np.where(np.abs(samples) < 2**32, samples, np.float32(0))
                    yield finite.reshape(block.samples, layout.nb_channels)
        except av.FFmpegError as error:
            message = f"Sound at {first.sample_rate} Hz in {first.layout.name} cannot be read."
            raise AudioError("not_audio", message) from error


def _frame_format(frame: av.AudioFrame) -> tuple[str, str, int]:
    return frame.format.name, frame.layout.name, frame.sample_rate


def _channel_weights(blocks: Iterable[Waveform]) -> Waveform:
    """Weighs each channel by its level, in phase with the loudest.

    A plain mean would add a dead channel's hiss, and cancel a microphone that is wired backwards.
    """
    centred = (block - block.mean(axis=0, dtype=np.float64) for block in blocks)
    covariance = np.asarray(sum(block.T @ block for block in centred))
    levels = np.sqrt(covariance.diagonal()) + 1e-12
    loudest = levels.argmax()
    is_reversed = covariance[loudest] / (levels * levels[loudest]) < -0.2
    weights = np.where(is_reversed, -levels, levels) / levels[loudest]
    return np.asarray(weights / (weights @ weights), np.float32)


def _within_full_scale(samples: Waveform) -> Waveform:
    """Some programs save floats on the scale of integers. A lone spike is merely clipped."""
    magnitudes = np.abs(samples)
    if np.count_nonzero(magnitudes > 2) > len(samples) / 1000:
        samples = samples / magnitudes.max()
    return np.clip(samples, -1, 1)
