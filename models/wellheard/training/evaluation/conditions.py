"""Changes to a recording that say nothing about its speaker, and so should not move a score."""

from collections.abc import Callable

import numpy as np

from wellheard.audio.decoding import SAMPLE_RATE, Waveform
from wellheard.training.data import augment


def as_wav(samples: Waveform) -> bytes:
    return augment.compress(samples, "wav", "pcm_s16le", bit_rate=256_000)


def _click(samples: Waveform) -> bytes:
    clicked = samples.copy()
    clicked[len(samples) // 2 :][:40] = 1
    return as_wav(clicked)


CONDITIONS: dict[str, Callable[[Waveform], bytes]] = {
    "20 dB less gain": lambda samples: as_wav(samples / np.float32(10)),
    "Opus in WebM at 24 kbit/s": lambda samples: augment.compress(
        samples, "webm", "libopus", 24_000
    ),
    "AAC at 32 kbit/s": lambda samples: augment.compress(samples, "adts", "aac", 32_000),
    "a click": _click,
    "3 s of silence at each end": lambda samples: as_wav(np.pad(samples, 3 * SAMPLE_RATE)),
    "noise at 20 dB SNR": lambda samples: as_wav(
        augment.add_noise(samples, 20, np.random.default_rng(len(samples)))
    ),
    "telephone band": lambda samples: as_wav(augment.telephone_band(samples)),
}
