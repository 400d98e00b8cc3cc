"""Lines a report's words up with its text, for their punctuation and for what is left to read."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass

from wellheard.report import Report, Word

# A pronunciation in brackets, and then the punctuation.
AFTER_WORD = re.compile(r"(?:\[[^\]]*\])?[\"”’')]*([.,;:!?…]*)")


@dataclass(frozen=True)
class PlacedWord:
    word: Word
    start: int
    """Where it stands in the text."""
    punctuation: str

    @property
    def is_said(self) -> bool:
        """Whether it is a word of the text, and was said."""
        return self.word.error not in ("omitted", "inserted")


def place_words(report: Report) -> Iterator[PlacedWord]:
    text, reached = unicodedata.normalize("NFC", report.transcript or ""), 0
    for word in report.words:
        start = -1 if word.error == "inserted" else text.find(word.text, reached)
        if start < 0:
            yield PlacedWord(word, reached, "")
            continue
        after = AFTER_WORD.match(text, start + len(word.text))
        assert after  # Every part of the pattern is optional.
        reached = after.end()
        yield PlacedWord(word, start, after[1])


def unread_text(text: str, report: Report) -> str:
    """The text from the first word after the last that was said."""
    unread = 0 if not report.words else None
    for placed in place_words(report):
        if placed.is_said:
            unread = None
        elif placed.word.error == "omitted" and unread is None:
            unread = placed.start
    return "" if unread is None else unicodedata.normalize("NFC", text)[unread:]
