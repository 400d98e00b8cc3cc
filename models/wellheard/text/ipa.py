"""A word's phones in the IPA of the accent that a learner is aiming at.

The accent decides only what is shown. Every native accent is accepted, whichever is named.
"""

import re
from dataclasses import replace

from wellheard.report import Accent
from wellheard.text.accents import LOT_SPELLING, in_accent
from wellheard.text.phones import Pronunciation, to_ipa, without_stress
from wellheard.text.words import TextWord

# As in British learners' dictionaries.
BRITISH_IPA = {"AA": "ɑː", "AO": "ɔː", "EH": "e", "ER": "ɜː", "IY": "iː", "OW": "əʊ", "UW": "uː"}
BRITISH_WEAK_IPA = {"ER0": "ə", "IY0": "i", "UW0": "u"}
# Spellings of a long vowel, where any other "o" or "wa" is the short one of "hot".
LONG_VOWEL_SPELLING = re.compile(r"[ao]r(?!r|ang|eign|est|ig)|oa|oo|ou(?!gh$)|a[uw]|al[lkm]|water")


def aiming_at(accent: Accent, word: TextWord) -> TextWord:
    """The word with that accent's pronunciation first, as the one to show and to prefer."""
    if accent == "american" or not word.readings or " " in word.readings[0]:
        return word
    british = in_accent("southern British", word.readings[0], word.pronunciations[0])
    ordered = sorted(word.pronunciations, key=lambda phones: phones != british)
    return replace(word, pronunciations=tuple(ordered))


def phone_ipa(phone: str, accent: Accent) -> str:
    if accent == "american":
        return to_ipa(phone)
    return BRITISH_WEAK_IPA.get(phone) or BRITISH_IPA.get(without_stress(phone)) or to_ipa(phone)


def word_ipa(spelling: str, phones: Pronunciation, accent: Accent) -> list[str]:
    """One symbol for each phone."""
    spelling = spelling.lower()
    is_lot = LOT_SPELLING.search(spelling) and not LONG_VOWEL_SPELLING.search(spelling)
    short = {"AA", "AO"} if accent == "british" and is_lot else set()
    return ["ɒ" if without_stress(phone) in short else phone_ipa(phone, accent) for phone in phones]
