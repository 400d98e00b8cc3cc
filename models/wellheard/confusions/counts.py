"""Confusion counts: how often each expected phone was heard as each other one.

Rows are expected phones and columns heard ones, in the inventory's order. The 40th of each is the
empty phone, so the 40th row holds added sounds and the 40th column dropped ones. A 41st column
holds errors that the listener could not name, which are neither a substitute nor a deletion.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from wellheard.report import Listener, Phone, Report
from wellheard.text.phones import PHONE_INDEX, PHONES

Source = Literal["asr", "human", "wellheard"]
SOURCES: tuple[Source, ...] = ("asr", "human", "wellheard")

type Counts = NDArray[np.int64]

LABELS = (*PHONES, None)
EMPTY = len(PHONES)
UNNAMED = EMPTY + 1
SHAPE = (len(LABELS), len(LABELS) + 1)
CELL = np.dtype("<u2")
# Added to the cell of an error that is slight. An error with no severity counts as serious.
SLIGHT = 1 << 15


@dataclass(frozen=True, slots=True)
class Tally:
    """One source's phone confusions and word errors, in one recording or several."""

    cells: bytes = b""
    """The flat index in the matrix of each step of the alignment. The service stores these."""
    word_count: int = 0
    """Zero if the listener judged phones alone."""
    word_errors: int = 0

    @classmethod
    def of(cls, steps: Iterable[tuple[int, int]], words: int = 0, word_errors: int = 0) -> Tally:
        cells = [expected * SHAPE[1] + heard for expected, heard in steps]
        return cls(np.array(cells, CELL).tobytes(), words, word_errors)

    @classmethod
    def total(cls, tallies: Iterable[Tally]) -> Tally:
        parts = list(tallies)
        return cls(
            b"".join(part.cells for part in parts),
            sum(part.word_count for part in parts),
            sum(part.word_errors for part in parts),
        )

    @property
    def counts(self) -> Counts:
        return _matrix(np.frombuffer(self.cells, CELL))

    @property
    def slight_counts(self) -> Counts:
        cells = np.frombuffer(self.cells, CELL)
        return _matrix(cells[cells >= SLIGHT])

    @property
    def word_error_rate(self) -> float | None:
        return percent(self.word_errors, self.word_count) if self.word_count else None


def _matrix(cells: NDArray[np.uint16]) -> Counts:
    return np.bincount(cells % SLIGHT, minlength=SHAPE[0] * SHAPE[1]).reshape(SHAPE)


def percent(part: float, whole: float | np.integer) -> float:
    return round(100 * float(part) / float(whole), 1) if whole else 0.0


def index_of(phone: str | None) -> int:
    return EMPTY if phone is None else PHONE_INDEX[phone]


def confusions(counts: Counts) -> Counts:
    """The paper's 40 by 40 matrix without its diagonal, for one speaker or a stack of them."""
    return counts[..., :UNNAMED] * (1 - np.eye(len(LABELS), dtype=np.int64))


def tally_listener(listener: Listener) -> Tally:
    steps = ((index_of(pair.expected), index_of(pair.heard)) for pair in listener.alignment)
    return Tally.of(steps, listener.word_count, listener.word_errors)


def tally_report(report: Report) -> Tally:
    """Wellheard's own phone errors. Skipped and extra words say nothing about a sound."""
    read = [word for word in report.words if word.error not in ("omitted", "inserted")]
    steps = ((*_step(phone), phone.severity) for word in read for phone in word.phones)
    return Tally.of(
        ((row, column + SLIGHT * (severity == "slight")) for row, column, severity in steps),
        words=sum(word.error != "inserted" for word in report.words),
        word_errors=sum(word.error is not None for word in report.words),
    )


def _step(phone: Phone) -> tuple[int, int]:
    index = PHONE_INDEX[phone.phone]
    match phone.error:
        case None:
            return index, index
        case "deleted":
            return index, EMPTY
        case "inserted":
            return EMPTY, index
        case "substituted":
            return index, UNNAMED if phone.heard in (None, phone.phone) else index_of(phone.heard)
