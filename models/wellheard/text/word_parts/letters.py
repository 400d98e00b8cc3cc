"""Which letters of a word spell each of its phones, as phonics teaches it: "th-ough-t".

The grapheme-to-phoneme model gives each phone a single letter, so it cannot say that "ough" is one.
"""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache, lru_cache
from math import inf

from wellheard.text import dictionary
from wellheard.text.phones import VOWELS, Pronunciation, without_stress
from wellheard.text.readings import plain

type Span = tuple[int, int]

# fmt: off
GRAPHEMES = {
    "AA": "a o ah au aw ow ea al", "AE": "a ai au al", "AH": "a e i o u ou oo oe ai io ia ough",
    "AO": "o a au aw oa oo ou al augh ough", "AW": "ou ow ough au ao",
    "AY": "i y ie igh ye eye ei eigh uy ai ay", "EH": "e ea a ai ay ie ei",
    "ER": "er ir ur or ar yr ear our ure re ere err urr irr orr arr eur ior r",
    "EY": "a ai ay e ea ei ey eigh aigh et", "IH": "i y e a ui ee ea ie",
    "IY": "e ee ea y i ie ey ei eo", "OW": "o oa ow oe ou ough oh eau ew", "OY": "oi oy",
    "UH": "oo u ou oul o", "UW": "oo u o ew ue ui ou oe eu ough",
    "B": "b bb", "CH": "ch tch t ti c cc", "D": "d dd ed", "DH": "th", "F": "f ff ph gh",
    "G": "g gg gh gu gue", "HH": "h wh j", "JH": "j g ge gi dge dg dj d gg",
    "K": "c k ck cc ch q qu que cq kh x", "L": "l ll", "M": "m mm mb mn", "N": "n nn kn gn pn",
    "NG": "ng n ngue", "P": "p pp", "R": "r rr wr rh", "S": "s ss c ce se sc ps z x",
    "SH": "sh ti ci si ssi sci ch s ss c t", "T": "t tt ed th bt pt", "TH": "th",
    "V": "v ve vv f", "W": "w wh u o", "Y": "y i j", "Z": "z zz s ss se ze x",
    "ZH": "s si g ge z j",
    "K S": "x xc", "G Z": "x", "K SH": "x xi", "Y UW": "u ew ue eu eau iew", "Y UH": "u eu",
    "Y AH": "u", "Y ER": "ur ure", "W AH": "o", "W AA": "oi", "AH L": "le l", "AH M": "m",
    "AH N": "n", "T S": "z zz", "IH Z": "s", "AH Z": "s", "AH V": "ve", "AH D": "d",
    "AH W": "u", "UW W": "u", "Y AH W": "u", "Y UW W": "u",
}
"""The spellings of each phone, and of runs of phones that share their letters."""
# fmt: on
VOWEL_LETTERS = frozenset("aeiouy")
# The cheapest way through a word wins. A listed grapheme costs a little, so longer ones come first.
LISTED, SILENT_E, SHARED, OTHER_VOWEL, SILENT = 1, 2, 3, 5, 6
LETTER_NAME, OTHER_LETTER, UNSPELT = 8, 14, 15
# Past this for each letter, the word is an abbreviation, whose letters do not spell its sounds.
MOST_COST = 8


@lru_cache(maxsize=20_000)
def letter_spans(word: str, phones: Pronunciation) -> tuple[Span | None, ...]:
    """For each phone, without stress, where its letters start and end in the word as typed."""
    # One typed letter may stand for two, as "æ" does.
    typed = [(at, each) for at, char in enumerate(word) for each in plain(char) if each.isalpha()]
    letters = "".join(letter for _, letter in typed)
    unknown = (None,) * len(phones)
    if not letters or any(map(str.isnumeric, word)):
        return unknown

    best: dict[Span, tuple[float, tuple[Span | None, ...]]] = {(0, 0): (0, ())}
    for letter in range(len(letters) + 1):
        for phone in range(len(phones) + 1):
            so_far, spans = best[letter, phone]
            for width, count, cost in _steps(letters[letter:], phones[phone:]):
                reached = letter + width, phone + count
                if so_far + cost <= best.get(reached, (inf,))[0]:
                    span = (typed[letter][0], typed[reached[0] - 1][0] + 1) if width else None
                    best[reached] = so_far + cost, spans + (span,) * count
    total, spans = best[len(letters), len(phones)]
    return spans if total <= MOST_COST * len(letters) + LISTED else unknown


def _steps(letters: str, phones: Pronunciation) -> Iterator[tuple[int, int, int]]:
    """How many letters and phones can be matched next, and at what cost."""
    if phones:
        yield 0, 1, UNSPELT
    if not letters:
        return
    yield 1, 0, SILENT_E if letters[0] == "e" else SILENT
    for grapheme, sounds, cost in _graphemes().get(letters[0], ()):
        if letters.startswith(grapheme) and phones[: len(sounds)] == sounds:
            yield len(grapheme), len(sounds), cost
    if phones and phones[0] in VOWELS:
        for width in (1, 2):
            if len(letters) >= width and VOWEL_LETTERS.issuperset(letters[:width]):
                yield width, 1, OTHER_VOWEL
    elif phones and letters[0] not in VOWEL_LETTERS:
        yield 1, 1, OTHER_LETTER


@cache
def _graphemes() -> dict[str, list[tuple[str, Pronunciation, int]]]:
    """By first letter. A letter may also stand for its name, as in "BBC"."""
    found = defaultdict(list)
    for sounds, graphemes in GRAPHEMES.items():
        for grapheme in graphemes.split():
            cost = SHARED if " " in sounds else LISTED
            found[grapheme[0]].append((grapheme, tuple(sounds.split()), cost))
    for letter, spellings in found.items():
        for name in dictionary.look_up(f"{letter}."):
            spellings.append((letter, tuple(map(without_stress, name)), LETTER_NAME))
    return dict(found)
