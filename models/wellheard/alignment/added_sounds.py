"""Finds sounds that were added to a word, such as the N of "snake" said for "sake".

The aligner has no place for such a sound, so it hides in a neighbour or beside the word.
"""

from itertools import groupby
from typing import NamedTuple

import numpy as np

from wellheard.alignment.forced import AlignedWord
from wellheard.alignment.rivals import changes_heard
from wellheard.alignment.utterance import AlignedUtterance
from wellheard.networks.listener import HeardWord
from wellheard.text.phones import PHONES, SILENCE, VOWELS, are_alike, phone_index, without_stress

FEWEST_FRAMES = 2
# Summed over the sound's frames: how much likelier it is than any phone expected near it, in nats.
LEAST_EVIDENCE = 9.0
MOST_EVIDENCE_A_FRAME = 5.0
REACH_FRAMES = 8
LEAST_TRACE = 0.005
# Natives glide between vowels, and may say an R that another native would not.
LINKING_SOUNDS = frozenset({"W", "Y", "R", "ER", "HH"})


class Sound(NamedTuple):
    phone: str
    start: int
    end: int


def sounds_between(utterance: AlignedUtterance, start: int, end: int) -> list[Sound]:
    """Each run of frames that have the same likeliest phone."""
    sounds = []
    for column, run in groupby(
        utterance.posteriorgram.mean_posteriors[start:end].argmax(axis=1).tolist()
    ):
        end = start + len(list(run))
        if column != SILENCE:
            sounds.append(Sound(PHONES[column], start, end))
        start = end
    return sounds


def added_sounds(
    utterance: AlignedUtterance, word: AlignedWord, heard: HeardWord, allowance: float
) -> dict[int, Sound]:
    """By the place, among the word's phones, of the one that each comes before.

    `allowance` is how much more evidence than usual a sound needs.
    """
    expected, edges = utterance.expected, word.edges
    first = edges[0] - _free_frames(expected[: edges[0]][::-1])
    last = edges[-1] + _free_frames(expected[edges[-1] :])
    # A phone's own frames are those where it is likeliest; anything beside them was added.
    posteriors = utterance.posteriorgram.mean_posteriors
    peaks = [
        start + int(posteriors[start:end, phone_index(phone)].argmax())
        for phone, start, end in zip(word.phones, edges, edges[1:], strict=False)
    ]
    found = {}
    for sound in sounds_between(utterance, first, last):
        place = int(np.searchsorted(peaks, sound.start))
        beside = list(map(without_stress, word.phones[max(place - 1, 0) : place + 1]))
        said_well = all(
            posteriors[peak].argmax() == expected[peak]
            for peak in peaks[max(place - 1, 0) : place + 1]
        )
        if (
            said_well
            and not _is_in_added_word(utterance, sound)
            and _could_be_added(sound, beside)
            and _evidence(utterance, sound) >= LEAST_EVIDENCE + allowance
        ):
            found[place] = sound
    # A sound that makes the word which the listener heard needs only a trace in the frames.
    bounds = [first, *(peak + 1 for peak in peaks)], [*peaks, last]
    for place, phone, is_added in changes_heard(word.phones, heard):
        start, end = bounds[0][place], bounds[1][place]
        if is_added and phone and start < end:
            trace = posteriors[start:end, phone_index(phone)]
            if trace.max() >= LEAST_TRACE:
                frames = start + np.flatnonzero(trace >= trace.max() / 2)
                found[place] = Sound(phone, int(frames[0]), int(frames[-1]) + 1)
    return found


def _free_frames(expected: np.ndarray) -> int:
    """How many frames, up to `REACH_FRAMES`, belong to no word."""
    return int(np.argmax(np.r_[expected[:REACH_FRAMES] != SILENCE, True]))


def _is_in_added_word(utterance: AlignedUtterance, sound: Sound) -> bool:
    spans = utterance.alignment.insertions
    return any(start < sound.end and sound.start < end for start, end in spans)


def _could_be_added(sound: Sound, beside: list[str]) -> bool:
    """Vowels glide, and part of a consonant may sound like one that is near it."""
    if sound.phone in VOWELS:
        is_part_of_neighbour = not VOWELS.isdisjoint(beside)
    else:
        is_part_of_neighbour = any(are_alike(sound.phone, phone) for phone in beside)
    return sound.end - sound.start >= FEWEST_FRAMES and not is_part_of_neighbour


def _evidence(utterance: AlignedUtterance, sound: Sound) -> float:
    posteriors = utterance.posteriorgram.mean_posteriors[sound.start : sound.end]
    nearby = [*utterance.expected[max(sound.start - 2, 0) : sound.end + 2], SILENCE]
    ratios = posteriors[:, phone_index(sound.phone)] / posteriors[:, nearby].max(axis=1)
    evidence = float(np.log(ratios).clip(max=MOST_EVIDENCE_A_FRAME).sum())
    return evidence / 2 if sound.phone in LINKING_SOUNDS else evidence
