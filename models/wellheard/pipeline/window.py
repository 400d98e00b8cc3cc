"""A stretch of a recording that is transcribed as one."""

from dataclasses import dataclass, field
from typing import Self

from torch import Tensor

from wellheard.audio.decoding import Waveform
from wellheard.audio.speech import Speech
from wellheard.networks.features import AcousticFeatures


@dataclass(frozen=True)
class Window:
    speech: Speech
    span: tuple[int, int]
    decoder_frames: Tensor = field(compare=False)

    @property
    def samples(self) -> Waveform:
        return self.speech.between(*self.span).samples

    @classmethod
    def each_of(cls, speech: Speech, features: AcousticFeatures) -> list[Self]:
        spans = zip(features.windows, features.decoder_windows, strict=True)
        return [cls(speech, span, frames) for span, frames in spans]
