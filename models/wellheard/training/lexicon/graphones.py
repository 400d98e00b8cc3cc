"""Finds which phones each letter of a dictionary word stands for, by expectation maximisation."""

from collections import defaultdict

import numpy as np
from numpy.typing import NDArray

from wellheard.text.g2p import Graphone, Integers
from wellheard.text.phones import PHONE_INDEX, PHONES, Pronunciation, without_stress

type Entry = tuple[str, Pronunciation]
type Floats = NDArray[np.float64]

LETTERS = "'abcdefghijklmnopqrstuvwxyz"
WIDTHS = (0, 1, 2)
"""How many phones a letter may stand for."""
CHUNKS = (len(PHONES) + 1) ** 2
ROUNDS = 5


def align_letters(entries: list[Entry]) -> list[list[Graphone]]:
    """Leaves out the entries, such as "mr", that have over two phones a letter."""
    by_shape = defaultdict(list)
    for word, phones in entries:
        if len(phones) <= max(WIDTHS) * len(word):
            by_shape[len(word), len(phones)].append((word, phones))
    lattices = [_Lattice(group) for group in by_shape.values()]

    # Starting with two phones a letter unlikely keeps them for the likes of X.
    is_pair = np.arange(len(LETTERS) * CHUNKS) % CHUNKS > len(PHONES)
    probabilities = np.where(is_pair, 0.01, 1.0)
    for _ in range(ROUNDS):
        counts = np.sum([lattice.expected_counts(probabilities) for lattice in lattices], axis=0)
        probabilities = (counts + 1e-6) / counts.sum()
    return [word for lattice in lattices for word in lattice.best_paths(probabilities)]


class _Lattice:
    """Every alignment of entries that have the same numbers of letters and of phones."""

    def __init__(self, entries: list[Entry]) -> None:
        self.entries = entries
        self.letters = np.array([[LETTERS.index(letter) for letter in word] for word, _ in entries])
        phones = 1 + np.array(
            [[PHONE_INDEX[without_stress(phone)] for phone in said] for _, said in entries]
        )
        self.places = phones.shape[1] + 1
        silent = np.zeros((len(entries), self.places), np.int64)
        self.chunks = (silent, phones, phones[:, :-1] * (len(PHONES) + 1) + phones[:, 1:])

    def _graphones(self, position: int, width: int) -> Integers:
        """By entry and first phone: the number of a letter standing for `width` phones."""
        numbers: Integers = self.letters[:, position, None] * CHUNKS + self.chunks[width]
        return numbers

    def expected_counts(self, probabilities: Floats) -> Floats:
        length = self.letters.shape[1]
        forward = np.zeros((length + 1, len(self.entries), self.places))
        backward = np.zeros_like(forward)
        forward[0, :, 0] = backward[-1, :, -1] = 1
        for position in range(length):
            for width in WIDTHS:
                step = probabilities[self._graphones(position, width)]
                forward[position + 1, :, width:] += forward[position, :, : step.shape[1]] * step
        counts = np.zeros_like(probabilities)
        for position in reversed(range(length)):
            for width in WIDTHS:
                graphones = self._graphones(position, width)
                onward = probabilities[graphones] * backward[position + 1, :, width:]
                backward[position, :, : onward.shape[1]] += onward
                shares = forward[position, :, : onward.shape[1]] * onward / forward[-1, :, -1:]
                np.add.at(counts, graphones.ravel(), shares.ravel())
        return counts

    def best_paths(self, probabilities: Floats) -> list[list[Graphone]]:
        # Whole-number scores make ties exact, so that every "ll" is split the same way.
        scores = np.rint(1000 * np.log(probabilities))
        best = np.full((len(self.entries), self.places), -np.inf)
        best[:, 0] = 0
        choices = []
        for position in range(self.letters.shape[1]):
            options = np.full((len(WIDTHS), *best.shape), -np.inf)
            for width in WIDTHS:
                step = scores[self._graphones(position, width)]
                options[width, :, width:] = best[:, : step.shape[1]] + step
            best = options.max(axis=0)
            choices.append(options.argmax(axis=0))
        rows = np.arange(len(self.entries))
        edges = [np.full(len(rows), self.places - 1)]
        for widths in reversed(choices):
            edges.insert(0, edges[0] - widths[rows, edges[0]])
        return [
            [(letter, phones[cuts[place] : cuts[place + 1]]) for place, letter in enumerate(word)]
            for (word, phones), cuts in zip(self.entries, np.transpose(edges).tolist(), strict=True)
        ]
