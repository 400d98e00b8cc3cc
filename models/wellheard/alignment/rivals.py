"""The sounds by which a word that the listener heard differs from the word of the text."""

from typing import NamedTuple

from rapidfuzz.distance import Levenshtein

from wellheard.networks.listener import HeardWord
from wellheard.text.lexicon import is_listed, pronounce
from wellheard.text.phones import Pronunciation, without_stress
from wellheard.text.readings import plain

# A word that differs by more says nothing about any one sound.
MOST_CHANGES = 2


class Change(NamedTuple):
    place: int
    """Among the expected phones. An added sound comes before the phone at this place."""
    heard: str | None
    is_added: bool


def changes_heard(expected: Pronunciation, word: HeardWord) -> list[Change]:
    if not word.rival or not is_listed(plain(word.rival)):
        return []
    meant = list(map(without_stress, expected))
    variants = [list(map(without_stress, each)) for each in pronounce([plain(word.rival)])]
    heard = min(variants, key=lambda variant: Levenshtein.distance(meant, variant))
    edits = Levenshtein.editops(meant, heard)
    if len(edits) > min(MOST_CHANGES, (len(meant) + 1) // 2):
        return []
    return [
        Change(
            edit.src_pos,
            None if edit.tag == "delete" else heard[edit.dest_pos],
            edit.tag == "insert",
        )
        for edit in edits
    ]
