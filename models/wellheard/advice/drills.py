"""Words and minimal pairs to practise a sound with, from a list of words that suit a child."""

from functools import cache
from importlib.resources import files

from wellheard.text.lexicon import pronounce
from wellheard.text.phones import PHONES, Pronunciation, are_alike, without_stress

type MinimalPair = tuple[str, str]
"""A word with the sound, and the word that it becomes with another sound in that place."""

# What learners most often say for a sound, for when a recording did not show what was said.
USUAL_RIVALS = {
    **{"IH": "IY", "IY": "IH", "AE": "EH", "EH": "AE", "AH": "AE", "UH": "UW", "UW": "UH"},
    **{"OW": "AO", "AO": "OW", "EY": "EH", "ER": "AO", "TH": "S", "DH": "D", "R": "L", "L": "R"},
    **{"V": "B", "W": "V", "F": "P", "P": "B", "B": "P", "T": "D", "D": "T", "K": "G", "G": "K"},
    **{"Z": "S", "S": "SH", "SH": "S", "CH": "SH", "JH": "CH", "NG": "N", "N": "M", "M": "N"},
}


def words_with(phone: str) -> list[str]:
    """Those that have the sound in every accent."""
    return [word for word, ways in _everyday_words().items() if all(phone in way for way in ways)]


def minimal_pairs(phone: str, heard: str | None = None) -> list[MinimalPair]:
    """Pairs against the sound that was heard for it or, if there are none, against a like one."""
    alike = [other for other in PHONES if are_alike(phone, other)]
    for rival in [heard, USUAL_RIVALS.get(phone), *alike]:
        if rival and rival != phone and (pairs := _pairs(phone, rival)):
            return pairs
    return []


def _pairs(phone: str, rival: str) -> list[MinimalPair]:
    words = _everyday_words()
    by_sound = {ways[0]: word for word, ways in reversed(words.items())}
    pairs: dict[str, str] = {}
    for word in words_with(phone):
        usual = words[word][0]
        place = usual.index(phone)
        other = by_sound.get((*usual[:place], rival, *usual[place + 1 :]))
        # Some natives say "cot" as "caught", so such a pair tests nothing.
        if other and not set(words[word]) & set(words[other]):
            pairs.setdefault(other, word)
    return [(word, other) for other, word in pairs.items()]


@cache
def _everyday_words() -> dict[str, list[Pronunciation]]:
    words = files("wellheard.advice").joinpath("everyday_words.txt").read_text().split()
    return {word: [tuple(map(without_stress, way)) for way in pronounce([word])] for word in words}
