"""The options of a minimal-pair or multiple-choice drill."""

from collections.abc import Sequence
from itertools import combinations
from pathlib import Path

from wellheard.bundle import SHIPPED_WEIGHTS
from wellheard.errors import TextError
from wellheard.text.words import TextWord, check_text, read_text

FEWEST_CHOICES = 2
MOST_CHOICES = 20
LONGEST_CHOICE_CHARACTERS = 200
# Guessing the phones of this many letters takes about a tenth of a second.
QUICKLY_READ_CHARACTERS = 300


def read_choices(choices: Sequence[str], weights: Path = SHIPPED_WEIGHTS) -> list[list[TextWord]]:
    """The words of each option. Raises TextError, naming the cause."""
    _check_each(choices)
    options = [read_text(text, weights) for text in choices]
    sounds = [[phone for word in words for phone in word.pronunciations[0]] for words in options]
    for one, other in combinations(range(len(choices)), 2):
        if sounds[one] == sounds[other]:
            message = f'"{choices[one]}" and "{choices[other]}" sound the same. Keep only one.'
            raise TextError("bad_choices", message)
    return options


def check_choices(choices: Sequence[str]) -> None:
    """Raises as `read_choices` would, but is always quick: long options may still sound alike."""
    if sum(map(len, choices)) <= QUICKLY_READ_CHARACTERS:
        read_choices(choices)
    else:
        _check_each(choices)


def _check_each(choices: Sequence[str]) -> None:
    if isinstance(choices, str) or not FEWEST_CHOICES <= len(choices) <= MOST_CHOICES:
        message = f"Give a list of {FEWEST_CHOICES} to {MOST_CHOICES} choices."
        raise TextError("bad_choices", message)
    for number, text in enumerate(choices, start=1):
        if len(text) > LONGEST_CHOICE_CHARACTERS:
            message = f"Choice {number} has over {LONGEST_CHOICE_CHARACTERS} characters."
            raise TextError("bad_choices", message)
        try:
            check_text(text)
        except TextError as error:
            raise TextError(error.code, f"Choice {number}: {error.message}") from error
