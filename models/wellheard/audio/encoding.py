"""Samples as an MP3, the one compressed format that every browser plays."""

import io

import av
import numpy as np
from numpy.typing import NDArray

BITS_A_SECOND = 64_000


def to_mp3(samples: NDArray[np.float32], sample_rate: int) -> bytes:
    file = io.BytesIO()
    with av.open(file, "w", format="mp3") as container:
        stream = container.add_stream("mp3", rate=sample_rate, layout="mono")
        stream.cctx.bit_rate = BITS_A_SECOND
        frame = av.AudioFrame.from_ndarray(samples[np.newaxis], format="fltp", layout="mono")
        frame.sample_rate = sample_rate
        container.mux(stream.encode(frame) + stream.encode(None))
    return file.getvalue()
