"""Names the speech between words that the text does not account for: fillers and repeats."""

from bisect import bisect

import numpy as np

from wellheard.alignment.added_sounds import Sound, sounds_between
from wellheard.alignment.forced import AlignedWord, find_words
from wellheard.alignment.utterance import AlignedUtterance
from wellheard.text.phones import SILENCE, without_stress

REPEAT_REACH_WORDS = 3
REPEAT_POSTERIOR = 0.45
FILLER_SOUNDS = frozenset({"AA", "AE", "AH", "EH", "ER", "UH", "M", "N", "HH"})

type Insertion = tuple[str, list[Sound], bool]
"""Its text, its sounds, and whether it repeats a word of the text."""


def find_insertions(utterance: AlignedUtterance) -> dict[int, list[Insertion]]:
    """By the place in the text of the word that they come before."""
    places = [place for place, word in enumerate(utterance.alignment.words) if word.edges]
    starts = [word.edges[0] for word in utterance.alignment.spoken]
    found: dict[int, list[Insertion]] = {}
    for span in utterance.alignment.insertions:
        before = bisect(starts, span[0])
        place = places[before - 1] + 1 if before else 0
        named = _repeats(utterance, span, place) or _other_speech(utterance, span)
        found.setdefault(place, []).extend(named)
    return found


def sounds_of(word: AlignedWord) -> list[Sound]:
    spans = zip(word.phones, word.edges, word.edges[1:], strict=False)
    return [Sound(without_stress(phone), start, end) for phone, start, end in spans]


def _other_speech(utterance: AlignedUtterance, span: tuple[int, int]) -> list[Insertion]:
    sounds = [sound for sound in sounds_between(utterance, *span) if sound.end - sound.start > 1]
    names = {sound.phone for sound in sounds}
    if sounds and names <= FILLER_SOUNDS:
        return [("um" if names & {"M", "N"} else "uh", sounds, False)]
    # In free speech this is most often a word that the transcriber dropped, and no fault.
    return [("", sounds, False)] if sounds and utterance.scripted else []


def _repeats(utterance: AlignedUtterance, span: tuple[int, int], place: int) -> list[Insertion]:
    posteriors = utterance.posteriorgram.posteriors[slice(*span)]
    nearby = utterance.text[max(place - REPEAT_REACH_WORDS, 0) : place + REPEAT_REACH_WORDS]
    again = find_words(posteriors, [word.pronunciations for word in nearby])
    labels = again.frame_labels(len(posteriors))
    fit = posteriors[np.arange(len(labels)), labels] * (labels != SILENCE)
    if fit.sum() < REPEAT_POSTERIOR * (1 - posteriors[:, SILENCE]).sum():
        return []
    return [
        (written.text, sounds_of(word.shifted(span[0])), not utterance.is_filler(written))
        for written, word in zip(nearby, again.words, strict=True)
        if word.edges
    ]
