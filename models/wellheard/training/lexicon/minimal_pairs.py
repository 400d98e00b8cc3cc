"""The recipe for functional load: counts the pairs of words that differ in one phone alone."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import permutations
from pathlib import Path

from wellheard.bundle import MINIMAL_PAIRS_FILE, WORDS_FILE
from wellheard.text import dictionary
from wellheard.text.phones import PHONES, VOWELS, without_stress


def count_minimal_pairs(folder: Path) -> None:
    rivals = defaultdict(set)
    for phones in _ordinary_words():
        for place, phone in enumerate(phones):
            rivals[phones[:place], phones[place + 1 :], phone in VOWELS].add(phone)
    counts = Counter(pair for phones in rivals.values() for pair in permutations(phones, 2))
    table = {
        phone: {other: counts[phone, other] for other in PHONES if counts[phone, other]}
        for phone in PHONES
    }
    (folder / MINIMAL_PAIRS_FILE).write_text(json.dumps(table) + "\n")


def list_everyday_words(folder: Path, tokens: Iterable[str]) -> None:
    """The pronunciations of ordinary words, and of those that Whisper has one token for."""
    common = [token[1:] for token in tokens if re.fullmatch(" [a-z]{3,}", token)]
    said = [phones for word in common for phones in dictionary.look_up(word)[:1]]
    lines = {" ".join(map(without_stress, phones)) for phones in [*said, *_ordinary_words()]}
    (folder / WORDS_FILE).write_text("".join(f"{line}\n" for line in sorted(lines)))


def _ordinary_words() -> set[tuple[str, ...]]:
    """Most of the dictionary is names, which have no form in -ed, -ly, -ness or -ful."""
    usual = dict(reversed(list(dictionary.entries())))
    return {
        tuple(map(without_stress, phones))
        for word, phones in usual.items()
        if any(form in usual for form in _derived_forms(word))
    }


def _derived_forms(word: str) -> list[str]:
    past = [f"{word}d"] if word.endswith("e") else [f"{word}ed", f"{word}{word[-1]}ed"]
    return [*past, f"{word}ly", f"{word}ness", f"{word}ful"]
