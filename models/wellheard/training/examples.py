"""Training examples for the scorer: an utterance's phone features, and their target scores."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.random import Generator

from wellheard.alignment.forced import align
from wellheard.alignment.utterance import AlignedUtterance
from wellheard.scoring.phone_features import Indices, PhoneFeatures, Rows, describe_phones
from wellheard.scoring.scorer import ASPECTS
from wellheard.text.phones import Pronunciation, without_stress
from wellheard.training.data.corpora import RatedWord, Ratings
from wellheard.training.misreading import misread

# Of 2. Below this, at least one of the five experts marked the phone down.
WRONG_PHONE_BELOW = 1.9
MISREAD_WORD_SCORE = 0.4
UNKNOWN_ASPECTS = [np.nan] * len(ASPECTS)


@dataclass(frozen=True)
class Example:
    phone_features: PhoneFeatures
    targets: Rows
    """One row a phone, in the order of the scorer's outputs. NaN where nothing is known."""
    sentences: Indices
    """Which sentence each phone is in."""

    @classmethod
    def of(
        cls,
        utterance: AlignedUtterance,
        targets: Sequence[Sequence[float]],
        sentences: Sequence[int] = (),
    ) -> Example:
        places = np.array(sentences or [0] * len(targets))
        return cls(describe_phones(utterance), np.array(targets, np.float32), places)

    def in_pieces(self, random: Generator) -> list[Example]:
        """Cut between words into runs about as long as a learner's sentence."""
        words = self.phone_features.words
        cuts = np.cumsum(random.integers(2, 16, len(words)))
        pieces = []
        for rows in np.split(np.arange(len(words)), words.searchsorted(cuts[cuts <= words[-1]])):
            columns = {name: column[rows] for name, column in vars(self.phone_features).items()}
            columns["words"] = columns["words"] - columns["words"][0]
            pieces.append(
                Example(PhoneFeatures(**columns), self.targets[rows], self.sentences[rows])
            )
        return pieces


def rated_example(utterance: AlignedUtterance, ratings: Sequence[Ratings]) -> Example:
    """A learner's reading of some sentences, with the experts' scores for every part of it."""
    rated = [(place, word) for place, rating in enumerate(ratings) for word in rating.words]
    aspects = [_aspects(rating) for rating in ratings]
    sentences, targets = [], []
    for (place, rated_word), word in zip(rated, utterance.alignment.words, strict=True):
        for accuracy in _phone_accuracy(rated_word, word.phones) if word.edges else ():
            wrong = np.nan if np.isnan(accuracy) else float(accuracy < WRONG_PHONE_BELOW)
            sentences.append(place)
            targets.append([wrong, accuracy / 2, rated_word.accuracy / 10, *aspects[place]])
    return Example.of(utterance, targets, sentences)


def transcribed_example(
    utterance: AlignedUtterance, scripted: AlignedUtterance, rated: Example
) -> Example:
    """The same speech against Whisper's transcript, with the scores given at the same moments."""
    _, starts, ends = utterance.alignment.phone_spans()
    _, _, rated_ends = scripted.alignment.phone_spans()
    rows = rated_ends.searchsorted((starts + ends) / 2).clip(max=len(rated_ends) - 1)
    targets = rated.targets[rows]
    phone_features = describe_phones(utterance)
    # An error against the text says nothing about another phone that Whisper put in its place.
    targets[phone_features.phones != rated.phone_features.phones[rows], 0] = np.nan
    return Example(phone_features, targets, rated.sentences[rows])


def native_example(utterance: AlignedUtterance) -> Example:
    return Example.of(utterance, [[0, 1, 1, *[1] * len(ASPECTS)]] * _phone_count(utterance))


def misread_example(utterance: AlignedUtterance, likeness: Rows, random: Generator) -> Example:
    """A native's speech against a changed text, so that just the changed phones are wrong."""
    changes = [misread(word.phones, likeness, random) for word in utterance.alignment.words]
    choices = [[phones] for phones, _ in changes]
    changed = replace(utterance, alignment=align(utterance.posteriorgram.posteriors, choices))
    targets = [
        [place == wrong, place != wrong, 1 if wrong is None else MISREAD_WORD_SCORE]
        for word, (_, wrong) in zip(changed.alignment.words, changes, strict=True)
        if word.edges
        for place in range(len(word.phones))
    ]
    return Example.of(changed, [[*row, *UNKNOWN_ASPECTS] for row in targets])


def _phone_count(utterance: AlignedUtterance) -> int:
    return sum(len(word.phones) for word in utterance.alignment.spoken)


def _phone_accuracy(rated: RatedWord, phones: Pronunciation) -> Sequence[float]:
    """The experts' phone scores, carried over to another pronunciation where they can be."""
    if len(phones) == len(rated.phones):
        return rated.phone_accuracy
    scores = dict(zip(map(without_stress, rated.phones), rated.phone_accuracy, strict=True))
    return [scores.get(without_stress(phone), np.nan) for phone in phones]


def _aspects(ratings: Ratings) -> list[float]:
    names = ("total", "accuracy", "fluency", "prosodic")
    return [float(np.mean(ratings.by_expert[name])) / 10 for name in names]
