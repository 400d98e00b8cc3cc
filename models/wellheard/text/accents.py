"""How native accents other than the dictionary's say a word.

Each rule is a difference between native accents, named for Wells's lexical set where there is
one. None yields a typical learner's error: no consonant but R is dropped, TH and Z are kept, and
IH and IY meet only before R, where no accent tells them apart. The vowel of "bird" stays ER, so
that it cannot pass as "bud".
"""

import re
from collections.abc import Callable

from wellheard.text.phones import Pronunciation

type Rule = Callable[[str, str], str]
"""From a word's spelling and its phones, joined by spaces, to the phones in another accent."""

NO_VOWEL_NEXT = r"\b(?! [AEIOU])"

# Spelling does not predict this set ("pass" is in it, "mass" is not), so its stems are listed.
BATH_WORDS = re.compile(
    r"""
    after|aft$|[dr]aft|shaft|graph(s|ed)?$|staff|giraffe|calf|calves|hal[fv]|laugh|draught
    |(bath|path)(s|room|tub|way|robe|$)|rather|lather
    |brass|class(?!i[cf])|glass|grass|pass(?!i[ov]|age|enger)
    |^(un)?m?ask|bask|^cask|flask|task|clasp|gasp|grasp|rasp|rascal
    |(bl|c|f|^l|^m|^p|^v|gh|contr)ast(?!ic|ro|a|el|ry|ig|id|if|od)|master|plaster|disast|nast[yi]
    |advantag|aunt|^can't|^shan't|chant(?<!merchant)|grant(?<![aig]grant)|plant|slant
    |^(d|ch|gl|fr|l|pr|tr|st|adv|enh)anc(e|ing)|answer|branch|^ranch|avalanch
    |[dm][eo]m+and|reprimand|slander|alexand|example|sample|banana|morale|sahara|j+amas
    """,
    re.VERBOSE,
)
LOT_SPELLING = re.compile(r"o|wh?a|qua")
YOD_SPELLING = re.compile(r"[tdn](u|ew|eu)")


def merge_cot_caught(spelling: str, phones: str) -> str:
    return re.sub(r"AO(\d)(?! R)", r"AA\1", phones)


def round_lot(spelling: str, phones: str) -> str:
    """The British vowel of "hot" lies between AA and AO, so both are accepted."""
    if not LOT_SPELLING.search(spelling):
        return phones
    return re.sub(rf"AA(\d)(?= )(?! R{NO_VOWEL_NEXT})", r"AO\1", phones)


def broaden_bath(spelling: str, phones: str) -> str:
    if not BATH_WORDS.search(spelling):
        return phones
    return re.sub(r"AE([12])(?= (F|V|TH|DH|S|N|M|L|R)\b)", r"AA\1", phones)


def keep_yod(spelling: str, phones: str) -> str:
    """The Y of "new", "tune" and "duty"."""
    if not YOD_SPELLING.search(spelling):
        return phones
    return re.sub(r"\b([TDN]) UW", r"\1 Y UW", phones)


def weaken_ary(spelling: str, phones: str) -> str:
    """The endings of "secretary", "category" and "strawberry" carry no stress."""
    return re.sub(r"(1.*) (?:EH|AO)2 R (IY0(?: Z)?)$", r"\1 AH0 R \2", phones)


def lower_before_r(spelling: str, phones: str) -> str:
    """The dictionary writes the one vowel of "here" and "near" in two ways, and so of "poor"."""
    return re.sub(r"UW(\d R)", r"UH\1", re.sub(r"IY([12] R)", r"IH\1", phones))


def smooth_square(spelling: str, phones: str) -> str:
    """One long vowel, as in "hair"."""
    return re.sub(rf"(EH\d) R{NO_VOWEL_NEXT}", r"\1", phones)


def drop_r(spelling: str, phones: str) -> str:
    """R is said only before a vowel; after a close vowel it leaves a schwa."""
    phones = re.sub(r"ER0 R\b|ER0(?= [AEIOU])", "AH0 R", phones)
    phones = re.sub(r"ER0", "AH0", phones)
    phones = re.sub(rf"((?:IH|IY|EH|UH|AY|AW)\d) R{NO_VOWEL_NEXT}", r"\1 AH0", phones)
    return re.sub(rf"((?:AA|AO)\d) R{NO_VOWEL_NEXT}", r"\1", phones)


ACCENTS: dict[str, tuple[Rule, ...]] = {
    "southern British": (round_lot, broaden_bath, keep_yod, weaken_ary, lower_before_r, drop_r),
    "western American": (merge_cot_caught, lower_before_r),
    "Australian": (broaden_bath, keep_yod, weaken_ary, smooth_square, drop_r),
    "northern British": (round_lot, keep_yod, weaken_ary, drop_r),
    "British, linking its R to the next word": (round_lot, broaden_bath, keep_yod, weaken_ary),
}


def in_accent(accent: str, spelling: str, pronunciation: Pronunciation) -> Pronunciation:
    phones = " ".join(pronunciation)
    for rule in ACCENTS[accent]:
        phones = rule(spelling, phones)
    return tuple(phones.split())
