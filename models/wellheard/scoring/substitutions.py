"""Which other sounds count as errors for a phone, and how likely each is before listening."""

from functools import cache, lru_cache

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import Levenshtein

from wellheard.alignment.spans import Rows
from wellheard.alignment.utterance import AlignedUtterance
from wellheard.networks.segments import DROPPED
from wellheard.text.phones import (
    PHONE_INDEX,
    PHONES,
    UNVOICED,
    VOWELS,
    Pronunciation,
    are_alike,
    voiceless,
    without_stress,
)

CLASSES = (*PHONES, None)
"""The phone recogniser's. None is a dropped phone."""

# What teachers' handbooks list for learners of the commonest first languages.
# fmt: off
USUAL_ERRORS = {
    "IH": "IY", "IY": "IH", "AE": "EH AA", "EH": "AE EY", "AH": "AA AO UH", "UH": "UW", "UW": "UH",
    "OW": "AO", "AO": "OW", "AA": "OW AH", "EY": "EH", "ER": "AH EH AO", "AW": "AA AO",
    "TH": "S T F", "DH": "D Z", "V": "B W F", "W": "V", "F": "P", "P": "B F", "B": "P V",
    "Z": "S", "ZH": "SH JH Z", "JH": "CH ZH Y", "SH": "S CH", "CH": "SH", "S": "SH Z", "Y": "JH",
    "R": "L", "L": "R N", "N": "NG L", "NG": "N", "D": "T", "G": "K",
}
# fmt: on
OFTEN_DROPPED = frozenset({"T", "D", "R", "L", "Z", "S", "N", "K", "V", "HH"})
# Prior odds against the expected phone.
USUAL_ODDS, LIKE_ODDS, UNLIKE_ODDS = 0.1, 0.006, 0.001
WEAK_VOWELS = frozenset({"AH", "IH"})


@cache
def prior_odds() -> Rows:
    """A row for each expected phone, and a column for each of `CLASSES`."""

    def odds(phone: str, heard: str | None) -> float:
        if heard is None:
            return USUAL_ODDS if phone in OFTEN_DROPPED else LIKE_ODDS
        if heard in USUAL_ERRORS.get(phone, "").split():
            return USUAL_ODDS
        return LIKE_ODDS if are_alike(phone, heard) else UNLIKE_ODDS

    return np.array([[odds(phone, heard) for heard in CLASSES] for phone in PHONES], np.float32)


def accepted_sounds(utterance: AlignedUtterance, sounds_native: bool) -> NDArray[np.bool_]:
    """For each phone of the spoken words, which of `CLASSES` a native might say there."""
    words = utterance.alignment.spoken
    rows = []
    for written, word, after in zip(utterance.spoken_text, words, [*words[1:], None], strict=True):
        runs_on = after is not None and after.edges[0] == word.edges[-1]
        following = without_stress(after.phones[0]) if after and runs_on else None
        rows += _accepted_in_word(word.phones, written.pronunciations, following, sounds_native)
    return np.array(rows)


@lru_cache(maxsize=20_000)
def _accepted_in_word(
    phones: Pronunciation,
    variants: tuple[Pronunciation, ...],
    following: str | None,
    sounds_native: bool,
) -> list[NDArray[np.bool_]]:
    said = [without_stress(phone) for phone in phones]
    accepted: list[set[str | None]] = [{phone} for phone in said]
    for variant in variants:
        other = [without_stress(phone) for phone in variant]
        for edit in Levenshtein.editops(said, other):
            if edit.tag != "insert":
                accepted[edit.src_pos].add(other[edit.dest_pos] if edit.tag == "replace" else None)
    for place, phone in enumerate(phones):
        if phone.endswith("0") and said[place] in WEAK_VOWELS:
            accepted[place] |= WEAK_VOWELS
    # "These spoons" has one long S.
    if following and following not in VOWELS and voiceless(following) == voiceless(said[-1]):
        accepted[-1] |= {following, None}
    # The Z of "bugs" or "these things" has no voice, yet natives keep it apart from S by length.
    follows_voiced_obstruent = len(said) > 1 and said[-2] in UNVOICED
    if sounds_native and (follows_voiced_obstruent or following in UNVOICED.values()):
        accepted[-1].add(voiceless(said[-1]))
    columns = [[PHONE_INDEX[each] if each else DROPPED for each in sounds] for sounds in accepted]
    return [np.isin(np.arange(len(CLASSES)), chosen) for chosen in columns]
