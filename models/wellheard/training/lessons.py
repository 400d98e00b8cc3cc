"""What the scorer learns from: the evidence of a reading, and the scores that it should give."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.random import Generator

from wellheard.phones.alignment import align
from wellheard.phones.inventory import Pronunciation, without_stress
from wellheard.reading import Reading
from wellheard.scoring.evidence import Evidence, Indices, Rows, gather_evidence
from wellheard.scoring.scorer import ASPECTS
from wellheard.training.corpora import RatedWord, Ratings
from wellheard.training.misreading import misread

# Of 2. Below this, at least one of the five experts marked the phone down.
WRONG_PHONE_BELOW = 1.9
MISREAD_WORD_SCORE = 0.4
UNKNOWN_ASPECTS = [np.nan] * len(ASPECTS)


@dataclass(frozen=True)
class Lesson:
    evidence: Evidence
    targets: Rows
    """One row a phone, in the order of the scorer's outputs. NaN where nothing is known."""
    sentences: Indices
    """Which sentence each phone is in."""

    @classmethod
    def of(
        cls, reading: Reading, targets: Sequence[Sequence[float]], sentences: Sequence[int] = ()
    ) -> Lesson:
        places = np.array(sentences or [0] * len(targets))
        return cls(gather_evidence(reading), np.array(targets, np.float32), places)

    def in_pieces(self, random: Generator) -> list[Lesson]:
        """Cut between words into runs about as long as a learner's sentence."""
        words = self.evidence.words
        cuts = np.cumsum(random.integers(2, 16, len(words)))
        pieces = []
        for rows in np.split(np.arange(len(words)), words.searchsorted(cuts[cuts <= words[-1]])):
            columns = {name: column[rows] for name, column in vars(self.evidence).items()}
            columns["words"] = columns["words"] - columns["words"][0]
            pieces.append(Lesson(Evidence(**columns), self.targets[rows], self.sentences[rows]))
        return pieces


def rated_lesson(reading: Reading, ratings: Sequence[Ratings]) -> Lesson:
    """A learner's reading of some sentences, with the experts' scores for every part of it."""
    rated = [(place, word) for place, rating in enumerate(ratings) for word in rating.words]
    aspects = [_aspects(rating) for rating in ratings]
    sentences, targets = [], []
    for (place, rated_word), word in zip(rated, reading.alignment.words, strict=True):
        for accuracy in _phone_accuracy(rated_word, word.phones) if word.edges else ():
            wrong = np.nan if np.isnan(accuracy) else float(accuracy < WRONG_PHONE_BELOW)
            sentences.append(place)
            targets.append([wrong, accuracy / 2, rated_word.accuracy / 10, *aspects[place]])
    return Lesson.of(reading, targets, sentences)


def transcribed_lesson(reading: Reading, scripted: Reading, rated: Lesson) -> Lesson:
    """The same speech against Whisper's transcript, with the scores given at the same moments."""
    _, starts, ends = reading.alignment.phone_spans()
    _, _, rated_ends = scripted.alignment.phone_spans()
    rows = rated_ends.searchsorted((starts + ends) / 2).clip(max=len(rated_ends) - 1)
    targets = rated.targets[rows]
    evidence = gather_evidence(reading)
    # An error against the text says nothing about another phone that Whisper put in its place.
    targets[evidence.phones != rated.evidence.phones[rows], 0] = np.nan
    return Lesson(evidence, targets, rated.sentences[rows])


def native_lesson(reading: Reading) -> Lesson:
    return Lesson.of(reading, [[0, 1, 1, *[1] * len(ASPECTS)]] * _phone_count(reading))


def misread_lesson(reading: Reading, likeness: Rows, random: Generator) -> Lesson:
    """A native's speech against a changed text, so that just the changed phones are wrong."""
    changes = [misread(word.phones, likeness, random) for word in reading.alignment.words]
    choices = [[phones] for phones, _ in changes]
    changed = replace(reading, alignment=align(reading.posteriorgram.posteriors, choices))
    targets = [
        [place == wrong, place != wrong, 1 if wrong is None else MISREAD_WORD_SCORE]
        for word, (_, wrong) in zip(changed.alignment.words, changes, strict=True)
        if word.edges
        for place in range(len(word.phones))
    ]
    return Lesson.of(changed, [[*row, *UNKNOWN_ASPECTS] for row in targets])


def _phone_count(reading: Reading) -> int:
    return sum(len(word.phones) for word in reading.alignment.spoken)


def _phone_accuracy(rated: RatedWord, phones: Pronunciation) -> Sequence[float]:
    """The experts' phone scores, carried over to another pronunciation where they can be."""
    if len(phones) == len(rated.phones):
        return rated.phone_accuracy
    scores = dict(zip(map(without_stress, rated.phones), rated.phone_accuracy, strict=True))
    return [scores.get(without_stress(phone), np.nan) for phone in phones]


def _aspects(ratings: Ratings) -> list[float]:
    names = ("total", "accuracy", "fluency", "prosodic")
    return [float(np.mean(ratings.by_expert[name])) / 10 for name in names]
