"""Finds when each phone of a text was said, allowing for words left out and words added.

A Viterbi search over the posteriorgram. Before each word stands a junction, from which the path
may pass through silence, through speech that is not in the text, through the word and back (a
repeat), into any pronunciation of the word, or on to a later word.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import groupby

import numpy as np
from numpy.typing import NDArray

from wellheard.alignment.viterbi import best_path
from wellheard.text.phones import PHONES, SILENCE, Pronunciation, are_alike, phone_index

type Posteriors = NDArray[np.float32]
type Choices = Sequence[Sequence[Pronunciation]]

OTHER_SPEECH = SILENCE + 1

# A frame lends this much of each phone's probability to the phones that are mixed up with it.
# Otherwise an S said for a TH goes to the neighbours, and the TH seems to have been left out.
LIKE_PHONE_SHARE = 0.15
# Costs are negative log probabilities. The floor caps what a frame of a wrong phone can cost,
# so that a mispronounced word stays in its place.
PROBABILITY_FLOOR = 0.002
OTHER_SPEECH_FRAME_COST = 2.8
OTHER_SPEECH_COST = 12.0
SILENCE_COST = 2.0
LATER_VARIANT_COST = 0.5
REPEAT_COST = 14.0
OMISSION_COST = 9.0
# What each word adds to the cost of an omission, so that a skipped line costs little more.
OMITTED_WORD_SHARE = 0.03
FORBIDDEN = 1e5
# Other speech in the place of omitted words is an attempt at them, if it is this long.
ATTEMPT_FRAMES_PER_PHONE = 2


@dataclass(frozen=True)
class AlignedWord:
    phones: Pronunciation
    edges: tuple[int, ...]
    """The first frame of each phone, then the frame after the word. Empty if it was omitted."""
    recognised: bool = True
    """False if it was omitted, or said so differently that only its place gave it away."""

    def shifted(self, frames: int) -> AlignedWord:
        return replace(self, edges=tuple(frames + edge for edge in self.edges))


@dataclass(frozen=True)
class Alignment:
    words: list[AlignedWord]
    insertions: list[tuple[int, int]]
    """Spans of frames with speech that is not in the text."""

    @property
    def spoken(self) -> list[AlignedWord]:
        return [word for word in self.words if word.edges]

    def phone_spans(self) -> tuple[list[str], NDArray[np.int64], NDArray[np.int64]]:
        """The phones of the spoken words, the first frame of each, and the frame after each."""
        spoken = self.spoken
        return (
            [phone for word in spoken for phone in word.phones],
            np.array([edge for word in spoken for edge in word.edges[:-1]], np.int64),
            np.array([edge for word in spoken for edge in word.edges[1:]], np.int64),
        )

    def frame_labels(self, frame_count: int) -> NDArray[np.int64]:
        """Each frame's expected phone, or silence if it is in no word."""
        labels = np.full(frame_count, SILENCE)
        for phone, start, end in zip(*self.phone_spans(), strict=True):
            labels[start:end] = phone_index(phone)
        return labels


def align(
    posteriors: Posteriors, choices: Choices, *, place_attempts: bool = True, repeats: bool = True
) -> Alignment:
    """`choices` holds the accepted pronunciations of each word, the likeliest first."""
    emissions = _emissions(posteriors)
    alignment = _search(emissions, choices, repeats=repeats)
    return _place_attempts(emissions, choices, alignment) if place_attempts else alignment


def force_align(posteriors: Posteriors, choices: Choices) -> Alignment:
    """Like `align`, for speech that is known to hold these words and no others."""
    return _search(_emissions(posteriors), choices, FORBIDDEN, FORBIDDEN)


def find_words(posteriors: Posteriors, choices: Choices) -> Alignment:
    """Like `align`, for speech that holds only some of these words."""
    return _search(_emissions(posteriors), choices, omission_cost=0)


def _emissions(posteriors: Posteriors) -> Posteriors:
    lent = posteriors @ _lending()
    other_speech = (1 - posteriors[:, [SILENCE]]) * np.exp(-OTHER_SPEECH_FRAME_COST)
    return np.log(np.hstack([lent, other_speech]) + PROBABILITY_FLOOR, dtype=np.float32)


@cache
def _lending() -> Posteriors:
    columns = (*PHONES, "silence")
    alike = np.array([[are_alike(one, other) for other in columns] for one in columns])
    return np.array(np.maximum(np.eye(SILENCE + 1), LIKE_PHONE_SHARE * alike), np.float32)


def _search(
    emissions: Posteriors,
    choices: Choices,
    omission_cost: float = OMISSION_COST,
    other_speech_cost: float = OTHER_SPEECH_COST,
    *,
    repeats: bool = False,
) -> Alignment:
    # A state: its column of the emissions, the cost of entering it from the junction (NaN if it
    # follows another state), and the junction that it leads to (-1 if it leads to another state).
    states: list[tuple[int, float, int]] = []
    # Its owner: a word's place, with its phones, with none for other speech, or None for silence.
    owners: list[tuple[int, Pronunciation | None]] = []
    first_states: list[int] = []

    def add_path(
        columns: list[int], cost: float, leads_to: int, word: Pronunciation | None
    ) -> None:
        for index, column in enumerate(columns):
            is_last = index == len(columns) - 1
            states.append((column, np.nan if index else cost, leads_to if is_last else -1))
            owners.append((len(first_states) - 1, word))

    for place, pronunciations in enumerate([*choices, ()]):
        first_states.append(len(states))
        add_path([SILENCE], SILENCE_COST, place, None)
        add_path([OTHER_SPEECH], other_speech_cost, place, ())
        for rank, phones in enumerate(pronunciations):
            indices = list(map(phone_index, phones))
            add_path(indices, LATER_VARIANT_COST * (rank > 0), place + 1, phones)
            if repeats and not rank:
                add_path(indices, REPEAT_COST, place, ())
    columns, entry_costs, exits = map(np.array, zip(*states, strict=True))

    path = best_path(
        emissions,
        columns,
        entry_costs,
        exits,
        np.array([*first_states, len(states)]),
        float(omission_cost),
        omission_cost * OMITTED_WORD_SHARE,
    )

    starts = np.flatnonzero(np.diff(path, prepend=-1)).tolist()
    steps = zip(path[starts].tolist(), starts, [*starts[1:], len(path)], strict=True)
    words = [AlignedWord(options[0], (), recognised=False) for options in choices]
    insertions = []
    for (place, said), group in groupby(steps, key=lambda step: owners[step[0]]):
        run = list(group)
        if said:
            words[place] = AlignedWord(said, (*(start for _, start, _ in run), run[-1][2]))
        elif said is not None:
            insertions.append((run[0][1], run[-1][2]))
    return Alignment(words, insertions)


def _place_attempts(emissions: Posteriors, choices: Choices, alignment: Alignment) -> Alignment:
    """Turn omitted words with other speech in their place into badly pronounced ones."""
    words, insertions = list(alignment.words), list(alignment.insertions)
    for spoken, group in groupby(range(len(words)), key=lambda at: bool(alignment.words[at].edges)):
        if spoken:
            continue
        places = list(group)
        first, after = places[0], places[-1] + 1
        start = words[first - 1].edges[-1] if first else 0
        end = words[after].edges[0] if after < len(words) else len(emissions)
        inside = [span for span in insertions if start <= span[0] < end]
        phone_count = sum(len(words[place].phones) for place in places)
        if sum(stop - begin for begin, stop in inside) < ATTEMPT_FRAMES_PER_PHONE * phone_count:
            continue
        attempt = _search(emissions[start:end], choices[first:after], FORBIDDEN, FORBIDDEN)
        words[first:after] = [
            replace(word.shifted(start), recognised=False) for word in attempt.words
        ]
        insertions = [span for span in insertions if span not in inside]
    return Alignment(words, insertions)
