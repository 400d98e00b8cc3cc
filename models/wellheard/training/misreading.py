"""Made-up errors. Changing a phone of the text turns a correct reading into a known mistake."""

from collections.abc import Iterable

import numpy as np
from numpy.random import Generator

from wellheard.networks.posteriorgram import Posteriorgram
from wellheard.scoring.phone_features import Rows
from wellheard.text.phones import (
    PHONES,
    SILENCE,
    UNVOICED,
    VOWELS,
    Pronunciation,
    phone_index,
    without_stress,
)

CHANGED_WORD_SHARE = 0.25
DROPPED_SHARE = 0.25
DROPPED_AT_END_SHARE = 0.7
OFTEN_DROPPED = ("Z", "S", "D", "T", "L", "N", "K", "V")


def phone_likeness(posteriorgrams: Iterable[Posteriorgram]) -> Rows:
    """How often each two vowels, or each two consonants, are likely in the same frame."""
    roots = np.sqrt(np.concatenate([each.posteriors[:, :SILENCE] for each in posteriorgrams]))
    roots /= np.linalg.norm(roots, axis=0)
    is_vowel = np.array([phone in VOWELS for phone in PHONES])
    likeness: Rows = (roots.T @ roots) * (is_vowel == is_vowel[:, None])
    np.fill_diagonal(likeness, 0)
    return likeness


def misread(
    said: Pronunciation, likeness: Rows, random: Generator
) -> tuple[Pronunciation, int | None]:
    """What the text will claim should have been said, and the place of the change, if any."""
    if random.random() > CHANGED_WORD_SHARE:
        return said, None
    place = int(random.integers(len(said)))
    if random.random() < DROPPED_SHARE:
        place = len(said) if random.random() < DROPPED_AT_END_SHARE else place
        beside = said[max(0, place - 1) : place + 1]
        dropped = str(random.choice([phone for phone in OFTEN_DROPPED if phone not in beside]))
        return (*said[:place], dropped, *said[place:]), place
    if said[place].endswith("0"):
        # Unstressed vowels blur into each other in anyone's speech.
        return said, None
    odds = likeness[phone_index(said[place])]
    stress = said[place].removeprefix(without_stress(said[place]))
    meant = str(random.choice(PHONES, p=odds / odds.sum())) + stress
    if place == len(said) - 1 and UNVOICED.get(meant) == said[place]:
        # Natives let the voice fade at the end of a word, so their S there is a fair Z too.
        return said, None
    return (*said[:place], meant, *said[place + 1 :]), place
