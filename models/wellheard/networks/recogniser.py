"""A CTC speech recogniser with no language model, so that its spelling follows the sounds."""

from collections.abc import Iterator
from contextlib import contextmanager
from logging import ERROR
from typing import Any

import torch
from torch import nn
from torch.nn.utils import parametrize
from transformers import AutoFeatureExtractor, AutoModelForCTC, AutoTokenizer, logging

from wellheard.audio.decoding import SAMPLE_RATE, Waveform
from wellheard.audio.speech import isolate_speech
from wellheard.errors import ModelError
from wellheard.networks.precision import Int8Linear, Precision, accelerate, fastest_precision
from wellheard.networks.pretrained import opening
from wellheard.networks.runtime import side_by_side

# Other architectures may reach into their layers' weights, so they run as published.
ACCELERATED_TYPES = ("wav2vec2", "hubert")


class Recogniser:
    def __init__(self, model: str, device: torch.device, precision: Precision | None = None):
        self.name = model
        self.device = device
        with opening(model) as folder, quietly():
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
        precision = precision or fastest_precision(device)
        if self.model.config.model_type not in ACCELERATED_TYPES:
            return
        if precision == "int8":
            _quantise(self.model.base_model)
            # Copy the remaining weights, so that the memory-mapped checkpoint can be freed.
            for weight in self.model.parameters():
                weight.data = weight.clone()
        else:
            accelerate(self.model, device, precision)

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


def _quantise(model: Any) -> None:
    """int8 for the layers that bear it, and bfloat16 for the rest where the CPU has that.

    A few channels of each feed-forward block are fifty times as large as the others. In the block's
    output layer they take all of int8's range, which changes twice as many words.
    """
    position = model.encoder.pos_conv_embed
    if parametrize.is_parametrized(position.conv):  # Or each call normalises its weights again.
        parametrize.remove_parametrizations(position.conv, "weight")
    rest = [model.feature_extractor, position]
    for name, layer in list(model.encoder.named_modules()):
        if name.endswith("output_dense"):
            rest.append(layer)
        elif isinstance(layer, nn.Linear):
            model.encoder.set_submodule(name, Int8Linear(layer))
    if torch.cpu.get_capabilities().get("avx512_bf16"):
        for part in rest:
            part.bfloat16()
            part.register_forward_pre_hook(lambda _, inputs: inputs[0].bfloat16())
            part.register_forward_hook(lambda _, inputs, output: output.float())


@contextmanager
def quietly() -> Iterator[None]:
    """Keeps transformers from drawing bars and listing weights as it loads a model."""
    verbosity = logging.get_verbosity()
    logging.set_verbosity(ERROR)
    logging.disable_progress_bar()  # type: ignore[no-untyped-call]
    try:
        yield
    finally:
        logging.set_verbosity(verbosity)
        logging.enable_progress_bar()  # type: ignore[no-untyped-call]
