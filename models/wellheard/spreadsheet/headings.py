"""The headings that people and schools' systems give to the columns that Wellheard reads."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from functools import cache

from wellheard.spreadsheet.rows import SpreadsheetError

_FILE = "audio, path, audio path, audio file, audio filepath, file path, file, file name, wav"
_PERSON = "speaker, speaker id, participant, participant id, learner, learner id, student id"
_EMAIL = "email, email address, student email"
SYNONYMS = {
    "learner": "learner id, student id, student number, student no, pupil id, id number, "
    "admission number, admission no, adno, upn, sis user id, sourced id, user id, id, "
    f"username, login id, {_EMAIL}, student, pupil",
    "email": _EMAIL,
    "name": "full name, student name, learner name, pupil name, display name, student, pupil",
    "first_name": "given name, forename, legal forename, student first name",
    "last_name": "surname, family name, legal surname, student last name",
    "first_language": "l1, native language, mother tongue, home language, first language (l1), "
    "l1 (first language), language",
    "speaker": f"{_PERSON}, subject, subject id, student",
    "audio": f"{_FILE}, recording",
    "path": f"{_FILE}, recording",
    "text": "reference text, transcript, transcription, sentence, script",
    "utterance": "utterance id",
    "assessment": "assessment id",
    "rater": "rater id, rater name, rated by",
    "score": "rating",
}
"""Other headings for a column, the surest first. A column's own name comes before them all."""


def match_headings(headings: Sequence[str], columns: Iterable[str]) -> dict[str, int]:
    """The place of each column among the headings. No heading serves two columns."""
    places = {_key(heading): place for place, heading in enumerate(headings)}
    found = {}
    for column in columns:
        if key := next(filter(places.__contains__, _accepted_keys(column)), None):
            found[column] = places.pop(key)
    return found


def refuse_repeats(headings: Sequence[str], places: Iterable[int]) -> None:
    keys = list(map(_key, headings))
    for place in places:
        if keys.count(keys[place]) > 1:
            first = headings[keys.index(keys[place])]
            raise SpreadsheetError("repeated_column", f'Two columns are headed "{first}".')


@cache
def _accepted_keys(column: str) -> list[str]:
    return [key for name in (column, *SYNONYMS.get(column, "").split(",")) if (key := _key(name))]


def _key(heading: str) -> str:
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", heading).casefold())
