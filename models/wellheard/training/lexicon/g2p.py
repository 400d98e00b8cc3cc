"""The recipe for the grapheme-to-phoneme model: align the dictionary, count, smooth, prune."""

import random
import re
from collections import Counter, defaultdict
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from wellheard.bundle import G2P_FILE
from wellheard.text import dictionary
from wellheard.text.g2p import (
    COST_STEP,
    END,
    ROOT,
    START,
    Graphone,
    GraphoneModel,
    Integers,
    shorter_ngrams,
)
from wellheard.text.phones import Pronunciation, without_stress
from wellheard.training.lexicon.graphones import Entry, align_letters

ORDER = 7
KEPT_NGRAMS = 300_000
RAREST_GRAPHONE = 4
HELD_OUT_WORDS = 3_000

type Floats = NDArray[np.float64]


@dataclass(frozen=True)
class ErrorRates:
    """Percentages, on held-out words. Any of a word's dictionary entries counts as right."""

    words: float
    phones: float
    words_with_stress: float
    """Also counts a word whose main stress is on the wrong syllable."""


def train_g2p(folder: Path, seed: int) -> ErrorRates:
    """Writes the model into a folder. It is fitted without the words that it is measured on."""
    pronunciations = defaultdict(list)
    for word, phones in dictionary.entries():
        if re.fullmatch("[a-z']+", word):
            pronunciations[word].append(phones)
    held_out = random.Random(seed).sample(sorted(pronunciations), HELD_OUT_WORDS)
    answers = {word: pronunciations.pop(word) for word in held_out}
    model = fit([(word, phones) for word, ways in pronunciations.items() for phones in ways])
    model.save(folder / G2P_FILE)
    return error_rates(model, answers)


def fit(entries: list[Entry]) -> GraphoneModel:
    words = align_letters(entries)
    # Rare graphones come from abbreviations and slips in the dictionary.
    uses = Counter(graphone for word in words for graphone in word)
    sequences: list[list[Graphone]] = [
        [(START, ()), *reversed(word), (END, ())]
        for word in words
        if min(uses[graphone] for graphone in word) >= RAREST_GRAPHONE
    ]
    graphones = sorted({graphone for sequence in sequences for graphone in sequence})
    numbers = {graphone: number for number, graphone in enumerate(graphones)}
    stream = np.array([numbers[graphone] for sequence in sequences for graphone in sequence])
    tree = _count(stream, len(graphones), numbers[START, ()])
    probabilities, backoffs = _kneser_ney(tree)
    return _prune(tree, probabilities, backoffs, graphones)


@dataclass(frozen=True)
class _Tree:
    keys: Integers
    counts: Integers
    parents: Integers
    shorter: Integers
    orders: list[slice]
    """The nodes of one graphone, of two, and so on."""


def _count(stream: Integers, graphone_count: int, start: int) -> _Tree:
    keys, counts, orders = [np.array([-1])], [np.array([0])], []
    ends = np.arange(len(stream))
    contexts = np.full(len(stream), ROOT)
    first_node = 1
    for _ in range(ORDER):
        distinct, nodes, occurrences = np.unique(
            contexts * graphone_count + stream[ends], return_inverse=True, return_counts=True
        )
        keys.append(distinct)
        counts.append(occurrences)
        orders.append(slice(first_node, first_node + len(distinct)))
        goes_on = stream[(ends + 1) % len(stream)] != start
        ends, contexts = ends[goes_on] + 1, nodes[goes_on] + first_node
        first_node += len(distinct)
    all_keys = np.concatenate(keys)
    parents = (all_keys // graphone_count).clip(min=ROOT)
    shorter = shorter_ngrams(all_keys, graphone_count)
    return _Tree(all_keys, np.concatenate(counts), parents, shorter, orders)


def _kneser_ney(tree: _Tree) -> tuple[Floats, Floats]:
    """Each n-gram's probability, and its back-off weight as a context (Chen and Goodman)."""
    size = len(tree.keys)
    left_contexts = np.bincount(tree.shorter, minlength=size)
    adjusted = np.where(left_contexts > 0, left_contexts, tree.counts)
    probabilities, backoffs = np.ones(size), np.ones(size)
    probabilities[tree.orders[0]] = adjusted[tree.orders[0]] / adjusted[tree.orders[0]].sum()
    for order in tree.orders[1:]:
        counts, parents = adjusted[order], tree.parents[order]
        discounts = _discounts(counts)[counts.clip(max=3) - 1]
        totals = np.bincount(parents, counts)[parents]
        backoffs[parents] = np.bincount(parents, discounts)[parents] / totals
        backed_off = backoffs[parents] * probabilities[tree.shorter[order]]
        probabilities[order] = (counts - discounts) / totals + backed_off
    return probabilities, backoffs


def _discounts(counts: Integers) -> Floats:
    """For n-grams seen once, twice and more often."""
    n = np.bincount(counts, minlength=5)[1:5]
    k = np.arange(1, 4)
    discounts: Floats = k - (k + 1) * n[0] / (n[0] + 2 * n[1]) * n[1:] / n[:3]
    return discounts


def _prune(
    tree: _Tree, probabilities: Floats, backoffs: Floats, graphones: list[Graphone]
) -> GraphoneModel:
    """Keeps the n-grams that backing off would serve worst, with those that they build on."""
    backed_off = backoffs[tree.parents] * probabilities[tree.shorter]
    worth = tree.counts * np.log(probabilities / backed_off)
    worth[: tree.orders[0].stop] = np.inf
    for order in reversed(tree.orders):
        np.maximum.at(worth, tree.parents[order], worth[order])
        np.maximum.at(worth, tree.shorter[order], worth[order])
    kept = np.sort(np.argsort(-worth, kind="stable")[:KEPT_NGRAMS])

    longer = kept[tree.orders[0].stop :]
    parents, size = tree.parents[longer], len(worth)
    left_over = 1 - np.bincount(parents, probabilities[longer], size)
    left_over_below = 1 - np.bincount(parents, probabilities[tree.shorter[longer]], size)
    backoffs = left_over.clip(min=1e-9) / left_over_below.clip(min=1e-9)

    keys = np.searchsorted(kept, tree.parents[kept]) * len(graphones)
    keys += tree.keys[kept] % len(graphones)
    keys[ROOT] = -1
    return GraphoneModel(graphones, keys, _costs(probabilities[kept]), _costs(backoffs[kept]))


def _costs(probabilities: Floats) -> Integers:
    costs: Integers = np.rint(-np.log(probabilities) / COST_STEP).clip(0, 255).astype(np.int64)
    return costs


def error_rates(model: GraphoneModel, answers: dict[str, list[Pronunciation]]) -> ErrorRates:
    wrong_words = wrong_with_stress = wrong_phones = phones = 0
    for word, right in answers.items():
        guessed = model.pronounce(word)
        distance, length = min((_edit_distance(guessed, way), len(way)) for way in right)
        wrong_phones += distance
        phones += length
        wrong_words += distance > 0
        wrong_with_stress += _main_stress_only(guessed) not in map(_main_stress_only, right)
    return ErrorRates(
        words=100 * wrong_words / len(answers),
        phones=100 * wrong_phones / phones,
        words_with_stress=100 * wrong_with_stress / len(answers),
    )


def _main_stress_only(phones: Pronunciation) -> list[str]:
    return [phone.rstrip("02") for phone in phones]


def _edit_distance(first: Pronunciation, second: Pronunciation) -> int:
    row = list(range(len(second) + 1))
    for phone in map(without_stress, first):
        above, row = row, [row[0] + 1]
        for column, other in enumerate(map(without_stress, second)):
            row.append(min(above[column] + (phone != other), above[column + 1] + 1, row[-1] + 1))
    return row[-1]
