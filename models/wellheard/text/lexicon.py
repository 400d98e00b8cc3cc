"""Every accepted pronunciation of a word: listed, derived from a listed word, or guessed."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache, lru_cache
from importlib.resources import files
from itertools import chain
from pathlib import Path

from wellheard.bundle import SHIPPED_WEIGHTS
from wellheard.text import dictionary
from wellheard.text.accents import ACCENTS, in_accent
from wellheard.text.g2p import guess
from wellheard.text.phones import Pronunciation, without_stress

MAX_PRONUNCIATIONS = 12
SHORTEST_STEM = 3

HISSING = {"S", "Z", "SH", "ZH", "CH", "JH"}
VOICELESS = {"P", "T", "K", "F", "TH", "S", "SH", "CH"}
PLAIN_ENDINGS = {
    "ing": ("IH0", "NG"),
    "ly": ("L", "IY0"),
    "ness": ("N", "AH0", "S"),
    "less": ("L", "AH0", "S"),
    "ful": ("F", "AH0", "L"),
    "'ll": ("AH0", "L"),
    "'ve": ("AH0", "V"),
    "'re": ("ER0",),
}
ENDINGS = ("'s", "s", "es", "'d", "ed", *PLAIN_ENDINGS)
AMERICAN_SPELLINGS = (
    (r"(?<=\w\w)our", "or"),
    (r"(?<=\w\w[iy])s(?=e|ing|ation)", "z"),
    (r"(?<=[tb])re(?=s?$)", "er"),
    (r"ll(?=ed|ing|er|ous)", "l"),
    (r"[ao]e(?=\w\w)", "e"),
)


def is_listed(word: str) -> bool:
    return bool(_listed(word))


def pronounce(
    readings: Sequence[str], weights: Path = SHIPPED_WEIGHTS
) -> tuple[Pronunciation, ...]:
    """The ways to say any of some lower-case phrases, the most usual first.

    A letter with a full stop, such as "a.", stands for the letter's name. Unlisted words are
    guessed by the grapheme-to-phoneme model in the folder `weights`.
    """
    return _pronounce(tuple(readings), weights)


@lru_cache(maxsize=10_000)
def _pronounce(readings: tuple[str, ...], weights: Path) -> tuple[Pronunciation, ...]:
    phrases = [reading.split() for reading in readings]
    usual = [[_american(word, weights)[0] for word in phrase] for phrase in phrases]
    candidates = list(zip(phrases, usual, strict=True))
    # Changing one word at a time keeps a long number's variants from multiplying.
    for phrase, parts in zip(phrases, usual, strict=True):
        for position, word in enumerate(phrase):
            for other in _american(word, weights)[1:]:
                candidates.append((phrase, [*parts[:position], other, *parts[position + 1 :]]))

    american = [tuple(chain(*parts)) for _, parts in candidates]
    accented = (
        tuple(chain(*map(in_accent, [accent] * len(phrase), phrase, parts, strict=False)))
        for accent in ACCENTS
        for phrase, parts in candidates[:MAX_PRONUNCIATIONS]
    )
    kept_for_accents = MAX_PRONUNCIATIONS // 3
    first = max(len(phrases), MAX_PRONUNCIATIONS - kept_for_accents)
    return _distinct(chain(american[:first], accented, american[first:]))


def _distinct(pronunciations: Iterable[Pronunciation]) -> tuple[Pronunciation, ...]:
    """The first few that differ in a phone or, as two readings of "import" do, in main stress."""
    kept: dict[tuple[str, ...], Pronunciation] = {}
    for phones in pronunciations:
        has_syllables = sum(phone[-1].isdigit() for phone in phones) > 1
        key = (p if has_syllables and p.endswith("1") else without_stress(p) for p in phones)
        kept.setdefault(tuple(key), phones)
        if len(kept) == MAX_PRONUNCIATIONS:
            break
    return tuple(kept.values())


@lru_cache(maxsize=20_000)
def _american(word: str, weights: Path) -> list[Pronunciation]:
    if listed := _listed(word):
        return listed
    if re.search("[aeiouy]", word) and (guessed := guess(word, weights)):
        return [guessed]
    return [tuple(chain(*(_listed(f"{letter}.")[0] for letter in word if letter != "'")))]


def _listed(word: str) -> list[Pronunciation]:
    additions = _additions()
    found = _entries(word)
    for stem, ending in _stems(word):
        regular = [_inflect(phones, ending) for phones in _entries(stem)]
        if not found:
            found = regular
        # A word shares its stem's additions only if the dictionary agrees on the stem.
        if len(stem) > SHORTEST_STEM and set(regular) & set(found):
            found = found + [_inflect(phones, ending) for phones in additions.get(stem, [])]
    return found + additions.get(word, [])


def _entries(word: str) -> list[Pronunciation]:
    """The dictionary's entries under this spelling, or else under the American one."""
    if found := dictionary.look_up(word):
        return found
    for british, american in AMERICAN_SPELLINGS:
        word = re.sub(british, american, word)
        if found := dictionary.look_up(word):
            return found
    return []


def _stems(word: str) -> Iterable[tuple[str, str]]:
    for ending in ENDINGS:
        stem = word.removesuffix(ending)
        if stem == word or len(stem) < (1 if "'" in ending else SHORTEST_STEM):
            continue
        if ending in ("ed", "ing"):
            yield f"{stem}e", ending
            if stem[-1] == stem[-2]:
                yield stem[:-1], ending
        yield stem, ending


def _inflect(stem: Pronunciation, ending: str) -> Pronunciation:
    last = stem[-1]
    if ending in PLAIN_ENDINGS:
        added = PLAIN_ENDINGS[ending]
        return stem + (added[1:] if added[0] == last else added)
    if ending.endswith("s"):
        if last in HISSING:
            return (*stem, "IH0", "Z")
        return (*stem, "S" if last in VOICELESS else "Z")
    if last in ("T", "D"):
        return (*stem, "IH0", "D")
    return (*stem, "T" if last in VOICELESS else "D")


@cache
def _additions() -> dict[str, list[Pronunciation]]:
    additions = defaultdict(list)
    for line in files("wellheard.text").joinpath("additions.txt").read_text().splitlines():
        if line and not line.startswith("#"):
            word, *phones = line.split()
            additions[word].append(tuple(phones))
    return dict(additions)
