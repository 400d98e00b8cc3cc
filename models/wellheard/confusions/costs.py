"""What each edit costs when two strings of phones are aligned.

The table follows from how the sounds are made, and is fitted to no data. Rows are expected phones
and columns heard ones; the last row holds insertions and the last column deletions.
"""

from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from wellheard.confusions.counts import EMPTY, LABELS
from wellheard.spreadsheet import RowError, SpreadsheetError, read_table, write_table
from wellheard.text.phones import PHONE_INDEX, PHONES

type Costs = NDArray[np.float64]


class Consonant(NamedTuple):
    place: float
    """0 the lips, 2 the teeth, 3 the gum ridge, 6 the soft palate, 7 the glottis."""
    opening: float
    """0 a stop, 1 a fricative, 2 an approximant."""
    voiced: bool = True
    nasal: bool = False


class Vowel(NamedTuple):
    height: float
    backness: float
    rounded: bool = False
    glide: str = ""
    """Where a diphthong ends."""


CONSONANTS = {
    "P": Consonant(0, 0, voiced=False),
    "B": Consonant(0, 0),
    "T": Consonant(3, 0, voiced=False),
    "D": Consonant(3, 0),
    "K": Consonant(6, 0, voiced=False),
    "G": Consonant(6, 0),
    "CH": Consonant(4, 0.5, voiced=False),
    "JH": Consonant(4, 0.5),
    "F": Consonant(1, 1, voiced=False),
    "V": Consonant(1, 1),
    "TH": Consonant(2, 1, voiced=False),
    "DH": Consonant(2, 1),
    "S": Consonant(3, 1, voiced=False),
    "Z": Consonant(3, 1),
    "SH": Consonant(4, 1, voiced=False),
    "ZH": Consonant(4, 1),
    "HH": Consonant(7, 1, voiced=False),
    "M": Consonant(0, 1.5, nasal=True),
    "N": Consonant(3, 1.5, nasal=True),
    "NG": Consonant(6, 1.5, nasal=True),
    "W": Consonant(0, 2),
    "L": Consonant(3, 2),
    "R": Consonant(3.5, 2),
    "Y": Consonant(5, 2),
}
VOWELS = {
    "IY": Vowel(1.0, 0.0),
    "IH": Vowel(0.8, 0.2),
    "EY": Vowel(0.65, 0.05, glide="Y"),
    "EH": Vowel(0.45, 0.1),
    "AE": Vowel(0.15, 0.15),
    "AH": Vowel(0.45, 0.55),
    "ER": Vowel(0.5, 0.5, glide="R"),
    "AY": Vowel(0.0, 0.5, glide="Y"),
    "AW": Vowel(0.0, 0.5, glide="W"),
    "AA": Vowel(0.0, 0.85),
    "AO": Vowel(0.3, 1.0, rounded=True),
    "OY": Vowel(0.35, 1.0, rounded=True, glide="Y"),
    "OW": Vowel(0.6, 0.95, rounded=True, glide="W"),
    "UH": Vowel(0.8, 0.8, rounded=True),
    "UW": Vowel(1.0, 0.95, rounded=True),
}
# The vowels that an approximant becomes when it is held.
VOCALISED = {"Y": ("IY", "IH"), "W": ("UW", "UH"), "R": ("ER",), "L": ("OW", "UH", "UW")}

LEAST_SUBSTITUTION = 0.25
VOCALISATION = 0.7
# More than any deletion and insertion together, so that it is never chosen.
VOWEL_FOR_CONSONANT = 2.5
# Speakers drop H, weak vowels and the ends of clusters. They add weak vowels to break up clusters,
# glides and H between vowels, and a stop after NG. Any other phone costs 1.
DELETIONS = {"HH": 0.5, "T": 0.6, "D": 0.6, "R": 0.6, "AH": 0.65, "L": 0.7, "Y": 0.7, "W": 0.75}
DELETIONS |= dict.fromkeys(("K", "G", "N", "V", "S", "Z", "DH", "IH"), 0.8)
INSERTIONS = {"AH": 0.5, "IH": 0.65, "HH": 0.7, "R": 0.7, "Y": 0.7, "W": 0.7}
INSERTIONS |= dict.fromkeys(("EH", "UH", "IY", "UW", "G", "K", "T", "D"), 0.8)

EMPTY_HEADINGS = ("sil", "eps", "epsilon", "ε", "empty")


@cache
def default_costs() -> Costs:
    costs = np.zeros((len(LABELS), len(LABELS)))
    costs[:EMPTY, :EMPTY] = [[_substitution(one, other) for other in PHONES] for one in PHONES]
    costs[:EMPTY, EMPTY] = [DELETIONS.get(phone, 1) for phone in PHONES]
    costs[EMPTY, :EMPTY] = [INSERTIONS.get(phone, 1) for phone in PHONES]
    return costs.round(2)


def _substitution(one: str, other: str) -> float:
    if one == other:
        return 0
    if one in VOWELS and other in VOWELS:
        return LEAST_SUBSTITUTION + _vowel_distance(VOWELS[one], VOWELS[other])
    if one in CONSONANTS and other in CONSONANTS:
        return LEAST_SUBSTITUTION + _consonant_distance(CONSONANTS[one], CONSONANTS[other])
    alike = one in VOCALISED.get(other, ()) or other in VOCALISED.get(one, ())
    return VOCALISATION if alike else VOWEL_FOR_CONSONANT


def _vowel_distance(one: Vowel, other: Vowel) -> float:
    return (
        0.45 * abs(one.height - other.height)
        + 0.35 * abs(one.backness - other.backness)
        + 0.1 * (one.rounded != other.rounded)
        + 0.15 * (one.glide != other.glide)
    )


def _consonant_distance(one: Consonant, other: Consonant) -> float:
    # Beyond a few steps, one place sounds no further off than another.
    return (
        0.12 * min(abs(one.place - other.place), 3)
        + 0.25 * abs(one.opening - other.opening)
        + 0.15 * (one.voiced != other.voiced)
        + 0.2 * (one.nasal != other.nasal)
    )


def write_costs(costs: Costs) -> bytes:
    labels = [*PHONES, EMPTY_HEADINGS[0]]
    rows = ([label, *row] for label, row in zip(labels, costs.tolist(), strict=True))
    return write_table(["expected", *labels], rows)


def read_costs(data: bytes) -> Costs:
    """A grid like the one that `write_costs` makes, with its rows and columns in any order."""
    rows = read_table(data, required=PHONES, optional=("expected", *EMPTY_HEADINGS))
    headings = [name for name in EMPTY_HEADINGS if any(row[name] for row in rows)]
    if len(headings) != 1:
        raise SpreadsheetError("bad_costs", 'Head one column "sil", for the cost of deletions.')
    costs = np.full((len(LABELS), len(LABELS)), np.nan)
    for row in rows:
        label = row["expected"] or row.first
        is_empty = label.strip("<>").lower() in EMPTY_HEADINGS
        index = EMPTY if is_empty else PHONE_INDEX.get(label.upper())
        if index is None:
            raise RowError(row.line, f'Its label, "{label[:20]}", is not a phone or "sil".')
        if not np.isnan(costs[index, 0]):
            raise RowError(row.line, f"{label} already has a row.")
        costs[index, :EMPTY] = [row.number(phone) for phone in PHONES]
        costs[index, EMPTY] = 0 if is_empty else row.number(headings[0])
        if not 0 <= costs[index, index] <= costs[index].min():
            raise RowError(
                row.line,
                "No cost may be negative, and a phone heard as itself must cost the least. "
                "Are these similarities?",
            )
    if missing := [LABELS[index] or "sil" for index in np.flatnonzero(np.isnan(costs[:, 0]))]:
        raise SpreadsheetError("bad_costs", f"The table has no row for {', '.join(missing)}.")
    return costs
