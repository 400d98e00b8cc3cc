"""Speech set against its words: what every measure, score and part of the report is read from."""

from collections.abc import Sequence
from dataclasses import dataclass

from wellheard.acoustics.hearing import Hearing
from wellheard.acoustics.posteriorgram import Posteriorgram
from wellheard.phones.alignment import Alignment, align
from wellheard.phones.text import TextWord


@dataclass(frozen=True)
class Reading:
    hearing: Hearing
    posteriorgram: Posteriorgram
    text: Sequence[TextWord]
    alignment: Alignment
    scripted: bool
    """False if the text is a transcript."""

    @classmethod
    def of(
        cls,
        hearing: Hearing,
        posteriorgram: Posteriorgram,
        text: Sequence[TextWord],
        *,
        scripted: bool,
    ) -> "Reading":
        choices = [word.pronunciations for word in text]
        alignment = align(posteriorgram.posteriors, choices, place_attempts=scripted)
        if not scripted:
            # A word of a transcript that cannot be found in the speech was invented.
            text = [word for word, found in zip(text, alignment.words, strict=True) if found.edges]
            alignment = Alignment(alignment.spoken, alignment.insertions)
        return cls(hearing, posteriorgram, text, alignment, scripted)
