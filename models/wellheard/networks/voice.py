"""The model voice: Piper's networks, run by ONNX Runtime on a CPU.

Piper's own package would guess each word's sounds with eSpeak. Given our phones, the voice says
what the scorer expects.
"""

import json

import joblib
import numpy as np
from numpy.typing import NDArray

from wellheard.networks.pretrained import opening_files
from wellheard.report import Accent
from wellheard.text.espeak import to_espeak

DEFAULT_VOICES = "rhasspy/piper-voices"
# Pinned, so that a change upstream cannot change what learners hear.
VOICES_REVISION = "787e2bde51f316fdd6727dbe37b765f37c766413"
VOICE_FILES: dict[Accent, str] = {
    "american": "en/en_US/john/medium/en_US-john-medium.onnx",
    "british": "en/en_GB/cori/high/en_GB-cori-high.onnx",
}

# With no noise in the sound or in the lengths of phones, a text is always said in the same way.
SOUND_NOISE, LENGTH_NOISE = 0.0, 0.0
SILENCE_S = 0.15
PEAK = 0.8


class Voice:
    """`voices` is a name on Hugging Face, or a folder that is laid out as that repository is."""

    def __init__(self, accent: Accent = "american", voices: str | None = None) -> None:
        import onnxruntime

        self.accent = accent
        network = VOICE_FILES[accent]
        voices = voices or DEFAULT_VOICES
        revision = VOICES_REVISION if voices == DEFAULT_VOICES else None
        options = onnxruntime.SessionOptions()
        # Its threads would otherwise spin between requests, on the cores that scoring needs.
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        options.intra_op_num_threads = joblib.cpu_count(only_physical_cores=True)
        with opening_files(voices, [network, f"{network}.json"], revision) as folder:
            self._network = onnxruntime.InferenceSession(
                folder / network, options, providers=["CPUExecutionProvider"]
            )
            settings = json.loads((folder / f"{network}.json").read_bytes())
        self.sample_rate: int = settings["audio"]["sample_rate"]
        self._ids = {symbol: ids[0] for symbol, ids in settings["phoneme_id_map"].items()}

    def say(self, text: str, speed: float = 1.0) -> NDArray[np.float32]:
        """Mono samples at `sample_rate`. Raises TextError for a text that cannot be read."""
        silence = round(SILENCE_S * self.sample_rate)
        sentences = to_espeak(text, self.accent)
        samples = np.concatenate([np.pad(self._say(each, speed), silence) for each in sentences])
        return np.asarray(samples * PEAK / np.abs(samples).max(), np.float32)

    def _say(self, symbols: str, speed: float) -> NDArray[np.float32]:
        # The network expects marks for the start and the end, and a blank between symbols.
        ids = [self._ids[symbol] for symbol in "_".join(f"^{symbols}$")]
        inputs = {
            "input": np.array([ids]),
            "input_lengths": np.array([len(ids)]),
            "scales": np.array([SOUND_NOISE, 1 / speed, LENGTH_NOISE], np.float32),
        }
        return np.ravel(self._network.run(None, inputs)[0])
