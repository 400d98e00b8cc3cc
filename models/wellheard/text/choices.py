"""The options of a minimal-pair or multiple-choice drill."""

from collections.abc import Sequence
from itertools import combinations
from pathlib import Path

from wellheard.bundle import SHIPPED_WEIGHTS
from wellheard.errors import TextError
from wellheard.text.words import TextWord, read_text

FEWEST_CHOICES = 2
MOST_CHOICES = 20
LONGEST_CHOICE_CHARACTERS = 200


def read_choices(choices: Sequence[str], weights: Path = SHIPPED_WEIGHTS) -> list[list[TextWord]]:
    """The words of each option. Raises TextError, naming the cause."""
    if isinstance(choices, str) or not FEWEST_CHOICES <= len(choices) <= MOST_CHOICES:
        message = f"Give a list of {FEWEST_CHOICES} to {MOST_CHOICES} choices."
        raise TextError("bad_choices", message)
    options = [_read_choice(number, text, weights) for number, text in enumerate(choices, start=1)]
    sounds = [[phone for word in words for phone in word.pronunciations[0]] for words in options]
    for one, other in combinations(range(len(choices)), 2):
        if sounds[one] == sounds[other]:
            message = f'"{choices[one]}" and "{choices[other]}" sound the same. Keep only one.'
            raise TextError("bad_choices", message)
    return options


def _read_choice(number: int, text: str, weights: Path) -> list[TextWord]:
    if len(text) > LONGEST_CHOICE_CHARACTERS:
        message = f"Choice {number} has over {LONGEST_CHOICE_CHARACTERS} characters."
        raise TextError("bad_choices", message)
    try:
        return read_text(text, weights)
    except TextError as error:
        raise TextError(error.code, f"Choice {number}: {error.message}") from error
