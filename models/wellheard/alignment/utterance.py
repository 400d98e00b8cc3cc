"""A recording force-aligned with its text or transcript. Measures and scores are read from it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from statistics import median

import numpy as np
import torch
from numpy.typing import NDArray

from wellheard.alignment.forced import Alignment, align
from wellheard.alignment.spans import Indices, Spans
from wellheard.networks.features import AcousticFeatures
from wellheard.networks.listener import HeardWord, WordListener
from wellheard.networks.posteriorgram import Posteriorgram
from wellheard.networks.runtime import side_by_side
from wellheard.networks.whisper.decoder import Decoded
from wellheard.networks.whisper.transcriber import Transcription
from wellheard.text.numbers import ONES
from wellheard.text.phones import SILENCE, phone_index
from wellheard.text.words import TextWord, read_transcript

# Said twice, these are English and not a stumble.
OFTEN_DOUBLED = frozenset({"very", "really", "so", "many", "had", "that", "no", "bye", "ha", *ONES})
LONGEST_REPEAT_WORDS = 3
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
    def spoken_text(self) -> list[TextWord]:
        return [
            word for word, found in zip(self.text, self.alignment.words, strict=True) if found.edges
        ]

    @cached_property
    def word_windows(self) -> Indices:
        """Which of the encoder's windows holds the middle of each spoken word."""
        middles = [(word.edges[0] + word.edges[-1]) // 2 for word in self.alignment.spoken]
        return self.features.window_edges[1:-1].searchsorted(middles, side="right")

    @cached_property
    def phones(self) -> Indices:
        """The posteriorgram's column for each phone of the spoken words."""
        return np.array([phone_index(name) for name in self.alignment.phone_spans()[0]], np.int64)

    @cached_property
    def spans(self) -> Spans:
        """Those phones' frames. Frames of silence inside a phone hardly count."""
        _, starts, ends = self.alignment.phone_spans()
        return Spans(starts, ends, weights=1.01 - self.posteriorgram.posteriors[:, SILENCE])

    def segments(self) -> tuple[NDArray[np.float16], Indices]:
        """For each of those phones, the mean frame of each half side by side, and its length."""
        halves = np.hstack([half.mean(self.features.frames) for half in self.spans.halves()])
        return torch.from_numpy(halves).half().numpy(), self.spans.ends - self.spans.starts

    @cached_property
    def fits(self) -> NDArray[np.float32]:
        """For each frame, the posterior of the phone that the text has there, if it has one."""
        posteriors = self.posteriorgram.posteriors[np.arange(len(self.expected)), self.expected]
        return np.where(self.expected == SILENCE, np.float32(0), posteriors)

    @cached_property
    def text_match(self) -> float:
        """From 0 to 1: the share of the speech that the text explains, times the share heard.

        Either alone lets a wrong text pass: a few long sounds can explain much of the speech, and a
        few short words can be found in any.
        """
        if self.is_empty:
            return 0.0
        posteriors, fits = self.posteriorgram.posteriors, self.fits
        is_speech = self.posteriorgram.is_speech
        explained = fits[is_speech].sum() / posteriors[is_speech].max(axis=1).sum()
        _, starts, _ = self.alignment.phone_spans()
        return float(explained * np.maximum.reduceat(fits, starts).mean())

    def heard_by(self, listener: WordListener) -> list[HeardWord]:
        """What the listener makes of each spoken word."""
        windows = self.features.decoder_windows
        if self.alignment.insertions:
            # Or the word after a filler or a repeat would seem to have been misheard as it.
            kept = torch.ones(len(self.features.frames), dtype=torch.bool)
            for start, end in self.alignment.insertions:
                kept[start:end] = False
            masks = torch.split(kept, [len(window) for window in windows])
            windows = [window[mask] for window, mask in zip(windows, masks, strict=True)]
        placed = zip(self.word_windows.tolist(), self.spoken_text, strict=True)
        parts = [
            (windows[window], [[word for _, word in group]])
            for window, group in groupby(placed, key=itemgetter(0))
        ]
        heard = side_by_side(lambda part: listener.hear(*part), parts)
        return [word for [words] in heard for word in words]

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
            text, alignment = _without_repeats(
                text, Alignment(alignment.spoken, alignment.insertions)
            )
        return cls(features, posteriorgram, text, alignment, scripted)


@dataclass(frozen=True)
class Transcript:
    """What Whisper wrote, less any word that cannot be found in the speech."""

    text: str
    utterance: AlignedUtterance
    english_probability: float
    decoded: Decoded | None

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
        english = median(window.english_probability for window in windows)
        return cls(text, utterance, english, windows[0].decoded)


def _without_repeats(
    text: Sequence[TextWord], alignment: Alignment
) -> tuple[list[TextWord], Alignment]:
    """Where a transcript has the same words twice running, the first time is an insertion."""
    said = [word.readings[:1] for word in text]
    repeated: set[int] = set()
    for length in range(1, LONGEST_REPEAT_WORDS + 1):
        for start in range(len(text) - 2 * length + 1):
            first, last = said[start : start + length], text[start + length - 1]
            is_meant = last.ends_sentence or not OFTEN_DOUBLED.isdisjoint(first[0] * (length == 1))
            if first == said[start + length : start + 2 * length] and not is_meant:
                repeated.update(range(start, start + length))
    kept = [place for place in range(len(text)) if place not in repeated]
    spans = [(alignment.words[at].edges[0], alignment.words[at].edges[-1]) for at in repeated]
    words, insertions = [alignment.words[at] for at in kept], sorted(alignment.insertions + spans)
    return [text[place] for place in kept], Alignment(words, insertions)


def _punctuated(word: TextWord) -> str:
    return word.text + ("." if word.ends_sentence else "," if word.ends_clause else "")
