"""Splits a pronunciation into syllables, by the maximal onset principle."""

from collections.abc import Sequence
from itertools import pairwise

from wellheard.report import SyllableStress
from wellheard.text.phones import PHONES, VOWELS, Pronunciation, vowel_places
from wellheard.text.word_parts.letters import Span

CLUSTERS = (
    "P R, B R, T R, D R, K R, G R, F R, TH R, SH R, P L, B L, K L, G L, F L, S L, T W, D W, K W, "
    "G W, S W, P Y, B Y, K Y, G Y, F Y, V Y, M Y, HH Y, HH W, S P, S T, S K, S M, S N, S P R, "
    "S T R, S K R, S P L, S K W, S P Y, S K Y"
)
ONSETS = {(), *((phone,) for phone in PHONES if phone not in VOWELS and phone != "NG")}
ONSETS |= {tuple(cluster.split()) for cluster in CLUSTERS.split(",")}
SHORT_VOWELS = ("AE", "AH", "EH", "IH", "UH")
STRESSED_SHORT_VOWELS = {vowel + digit for vowel in SHORT_VOWELS for digit in "12"}
STRESSES: dict[str, SyllableStress] = {"1": "primary", "2": "secondary", "0": "unstressed"}


def syllabify(phones: Pronunciation) -> list[range]:
    """The places of each syllable's phones. A word with no vowel, such as "shh", is one."""
    starts = [0]
    for vowel, following in pairwise(vowel_places(phones)):
        # A stressed short vowel keeps the first consonant of a cluster: "mis-ter", not "mi-ster".
        keeps_one = phones[vowel] in STRESSED_SHORT_VOWELS and following - vowel > 2
        candidates = range(vowel + 1 + keeps_one, following + 1)
        starts.append(next(at for at in candidates if phones[at:following] in ONSETS))
    return [range(*ends) for ends in pairwise([*starts, len(phones)])] if phones else []


def stress_of(phones: Sequence[str]) -> SyllableStress | None:
    """Of one syllable's phones; None if its vowel has no stress digit."""
    return next((STRESSES[phone[-1]] for phone in phones if phone[-1] in STRESSES), None)


def syllable_letters(
    word: str, syllables: Sequence[range], spans: Sequence[Span | None]
) -> list[str | None]:
    """The word cut where each syllable's first letters start, so that the pieces join up again."""
    if not any(spans):
        return [None] * len(syllables)
    cuts: list[int] = []
    for syllable in syllables[1:]:
        start, end = next(filter(None, spans[syllable.start :]), (len(word), len(word)))
        is_shared = (start, end) == spans[syllable.start - 1]  # Such as the x of "extra".
        cuts.append(max([end if is_shared else start, *cuts]))
    return [word[start:end] for start, end in pairwise([0, *cuts, len(word)])]
