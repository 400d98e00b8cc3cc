"""A recording force-aligned with its text or transcript. Measures and scores are read from it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from statistics import median

import numpy as np
from numpy.typing import NDArray

from wellheard.alignment.forced import Alignment, align
from wellheard.networks.features import AcousticFeatures
from wellheard.networks.posteriorgram import Posteriorgram
from wellheard.networks.transcriber import Transcription
from wellheard.text.phones import SILENCE
from wellheard.text.words import TextWord, read_transcript

FILLERS = frozenset({"um", "umm", "uh", "uhm", "er", "erm", "ah", "eh", "hmm", "mm"})


@dataclass(frozen=True)
class AlignedUtterance:
    features: AcousticFeatures
    posteriorgram: Posteriorgram
    text: Sequence[TextWord]
    alignment: Alignment
    scripted: bool
    """False if the text is a transcript."""

    @cached_property
    def expected(self) -> NDArray[np.int64]:
        """For each frame, the posteriorgram's column for what the text has there."""
        return self.alignment.frame_labels(len(self.features.frames))

    @cached_property
    def text_match(self) -> float:
        """From 0 to 1: the share of the speech that the text explains, times the share heard.

        Either alone lets a wrong text pass: a few long sounds can explain much of the speech, and a
        few short words can be found in any.
        """
        if self.is_empty:
            return 0.0
        posteriors = self.posteriorgram.posteriors
        expected = self.expected
        fits = posteriors[np.arange(len(expected)), expected] * (expected != SILENCE)
        is_speech = self.posteriorgram.is_speech
        explained = fits[is_speech].sum() / posteriors[is_speech].max(axis=1).sum()
        _, starts, _ = self.alignment.phone_spans()
        return float(explained * np.maximum.reduceat(fits, starts).mean())

    @property
    def word_count(self) -> int:
        """How many words were said. A number such as "365" is several."""
        said = zip(self.text, self.alignment.words, strict=True)
        words = [word for word, found in said if found.edges and not self.is_filler(word)]
        spelt_out = " ".join(word.readings[0] if word.readings else "?" for word in words)
        return len(spelt_out.replace("-", " ").split())

    @property
    def is_empty(self) -> bool:
        return not (self.alignment.spoken and self.posteriorgram.is_speech.any())

    def is_filler(self, word: TextWord) -> bool:
        return not self.scripted and word.text.lower() in FILLERS

    @classmethod
    def of(
        cls,
        features: AcousticFeatures,
        posteriorgram: Posteriorgram,
        text: Sequence[TextWord],
        *,
        scripted: bool,
    ) -> AlignedUtterance:
        choices = [word.pronunciations for word in text]
        alignment = align(posteriorgram.posteriors, choices, place_attempts=scripted)
        if not scripted:
            # A word of a transcript that cannot be found in the speech was invented.
            text = [word for word, found in zip(text, alignment.words, strict=True) if found.edges]
            alignment = Alignment(alignment.spoken, alignment.insertions)
        return cls(features, posteriorgram, text, alignment, scripted)


@dataclass(frozen=True)
class Transcript:
    """What Whisper wrote, less any word that cannot be found in the speech."""

    text: str
    utterance: AlignedUtterance
    english_probability: float

    @classmethod
    def of(
        cls,
        features: AcousticFeatures,
        posteriorgram: Posteriorgram,
        windows: Sequence[Transcription],
        weights: Path,
    ) -> Transcript:
        text = " ".join(window.text for window in windows).strip()
        words = read_transcript(text, weights)
        utterance = AlignedUtterance.of(features, posteriorgram, words, scripted=False)
        if len(utterance.text) < len(words):
            text = " ".join(map(_punctuated, utterance.text))
        return cls(text, utterance, median(window.english_probability for window in windows))


def _punctuated(word: TextWord) -> str:
    return word.text + ("." if word.ends_sentence else "," if word.ends_clause else "")
