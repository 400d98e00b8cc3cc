"""Training examples for the scorer: an utterance's phone features, and their target scores."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from wellheard.alignment.spans import Indices, Rows
from wellheard.alignment.utterance import AlignedUtterance
from wellheard.scoring.phone_features import PhoneFeatures
from wellheard.scoring.scorer import ASPECTS
from wellheard.text.phones import Pronunciation, without_stress
from wellheard.training.data.corpora import RatedWord, Ratings

# Of 2. Below this, at least one of the five experts marked the phone down.
WRONG_PHONE_BELOW = 1.9
# Past full marks, so that natives in rooms and with accents unlike these still reach them.
FULL_MARKS = (0, 1, 1, *[1.08] * len(ASPECTS))
"""Targets are in the order of the scorer's outputs: an error, the phone, the word, `ASPECTS`."""
NO_MARKS = (np.nan, np.nan, 0, 0, 0, 0.2, 0.2)


@dataclass(frozen=True)
class Example:
    phone_features: PhoneFeatures
    targets: Rows
    """One row a phone. NaN where nothing is known."""
    sentences: Indices
    """Which sentence each phone is in."""

    def by_window(self) -> list[Example]:
        return list(self._split(np.flatnonzero(np.diff(self.phone_features.windows)) + 1))

    def in_pieces(self, random: Generator) -> list[Example]:
        """Cut between words into runs about as long as a learner's sentence."""
        words = self.phone_features.words
        cuts = np.cumsum(random.integers(2, 16, len(words)))
        return list(self._split(words.searchsorted(cuts[cuts <= words[-1]])))

    def _split(self, cuts: Indices) -> Iterator[Example]:
        for start, end in zip([0, *cuts], [*cuts, None], strict=True):
            columns = {
                name: column[start:end] for name, column in vars(self.phone_features).items()
            }
            yield Example(
                PhoneFeatures(**columns), self.targets[start:end], self.sentences[start:end]
            )


def uniform_example(features: PhoneFeatures, targets: Sequence[float]) -> Example:
    count = len(features.phones)
    return Example(
        features, np.tile(np.array(targets, np.float32), (count, 1)), np.zeros(count, int)
    )


def rated_example(
    utterance: AlignedUtterance, features: PhoneFeatures, ratings: Sequence[Ratings]
) -> Example:
    """A learner's reading of some sentences, with the experts' scores for every part of it."""
    rated = [(place, word) for place, rating in enumerate(ratings) for word in rating.words]
    aspects = [_aspects(rating) for rating in ratings]
    sentences, targets = [], []
    for (place, rated_word), word in zip(rated, utterance.alignment.words, strict=True):
        for accuracy in _phone_accuracy(rated_word, word.phones) if word.edges else ():
            wrong = np.nan if np.isnan(accuracy) else float(accuracy < WRONG_PHONE_BELOW)
            sentences.append(place)
            targets.append([wrong, accuracy / 2, rated_word.accuracy / 10, *aspects[place]])
    return Example(features, np.array(targets, np.float32), np.array(sentences))


def transcribed_example(
    utterance: AlignedUtterance, features: PhoneFeatures, scripted: AlignedUtterance, rated: Example
) -> Example:
    """The same speech against Whisper's transcript, with the scores given at the same moments."""
    middles = (utterance.spans.starts + utterance.spans.ends) / 2
    rows = scripted.spans.ends.searchsorted(middles).clip(max=len(rated.targets) - 1)
    targets = rated.targets[rows]
    # An error against the text says nothing about another phone that Whisper put in its place.
    targets[features.phones != rated.phone_features.phones[rows], 0] = np.nan
    return Example(features, targets, rated.sentences[rows])


def _phone_accuracy(rated: RatedWord, phones: Pronunciation) -> Sequence[float]:
    """The experts' phone scores, carried over to another pronunciation where they can be."""
    if len(phones) == len(rated.phones):
        return rated.phone_accuracy
    scores = dict(zip(map(without_stress, rated.phones), rated.phone_accuracy, strict=True))
    return [scores.get(without_stress(phone), np.nan) for phone in phones]


def _aspects(ratings: Ratings) -> list[float]:
    names = ("total", "accuracy", "fluency", "prosodic")
    return [float(np.mean(ratings.by_expert[name])) / 10 for name in names]
