"""The machine listener: a CTC recogniser with no language model, which spells what it hears."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager
from logging import ERROR
from typing import Any

import torch
from transformers import AutoFeatureExtractor, AutoModelForCTC, AutoTokenizer, logging

from wellheard.audio.decoding import SAMPLE_RATE, Waveform
from wellheard.audio.speech import isolate_speech
from wellheard.errors import ModelError
from wellheard.networks.balancing import balance
from wellheard.networks.convolutions import speed_up_convolutions
from wellheard.networks.precision import Precision, accelerate, fastest_precision
from wellheard.networks.pretrained import opening
from wellheard.networks.runtime import side_by_side

# Other architectures may reach into their layers' weights, so they run as published.
ACCELERATED_TYPES = ("wav2vec2", "hubert")


class Recogniser:
    def __init__(self, model: str, device: torch.device, precision: Precision | None = None):
        self.name = model
        self.device = device
        with opening(model) as folder, _quietly():
            self.model, loading = AutoModelForCTC.from_pretrained(folder, output_loading_info=True)
            # transformers makes up any missing weight. This one is used only in training.
            if any("masked_spec_embed" not in key for key in loading["missing_keys"]):
                message = f"The model {model} was not trained to transcribe."
                raise ModelError("model_unsuitable", message)
            self.features = AutoFeatureExtractor.from_pretrained(folder)
            self.tokenizer: Any = AutoTokenizer.from_pretrained(folder)
        if self.features.sampling_rate != SAMPLE_RATE:
            raise ModelError(
                "model_unsuitable",
                f"The model {model} takes audio at {self.features.sampling_rate} Hz, "
                f"and Wellheard gives it {SAMPLE_RATE} Hz.",
            )
        accelerate(self.model, device, "float32")
        if self.model.config.model_type in ACCELERATED_TYPES:
            self._accelerate(precision or fastest_precision(device))

    def transcribe(self, samples: Waveform) -> str:
        """Windows end in pauses and last at most 10 s, so time and memory follow the length."""
        speech = isolate_speech(samples)
        parts = side_by_side(self._transcribe_window, speech.windows if speech else [])
        return " ".join(" ".join(parts).split())

    @torch.no_grad()
    def _transcribe_window(self, window: Waveform) -> str:
        inputs = self.features(window, sampling_rate=SAMPLE_RATE, return_tensors="pt")
        tokens = self.model(**inputs.to(self.device)).logits[0].argmax(dim=-1)
        text: str = self.tokenizer.decode(tokens.tolist())
        # Skipping these while decoding would skip the blank too, and merge double letters.
        for special in self.tokenizer.all_special_tokens:
            text = text.replace(special, " ")
        return text

    @torch.no_grad()
    def _accelerate(self, precision: Precision) -> None:
        if self.device.type == "cpu":
            speed_up_convolutions(self.model.base_model)
        if precision == "int8":
            balance(self.model, self._transcribe_window)
        accelerate(self.model, self.device, precision)
        gc.collect()  # A reference cycle holds the float32 weights.


@contextmanager
def _quietly() -> Iterator[None]:
    verbosity = logging.get_verbosity()
    logging.set_verbosity(ERROR)
    logging.disable_progress_bar()  # type: ignore[no-untyped-call]
    try:
        yield
    finally:
        logging.set_verbosity(verbosity)
        logging.enable_progress_bar()  # type: ignore[no-untyped-call]
