"""A researcher's table of rated recordings, with a row per rating or a column per rater."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from wellheard.scoring.regression import HIGHEST_SCORE, LOWEST_SCORE
from wellheard.spreadsheet import Row, RowError, SpreadsheetError, Table, read_table
from wellheard.spreadsheet.spellings import Spellings

# Such as "Rater 1", "listener_b", "Judge: Ana" and "R07", but not "Listener group" or "L1".
RATER_HEADING = re.compile(
    r"(?:rater|listener|judge|rating|score)(?:[\W_]*\d+|[\W_]+[a-z]|\s*:.+)|r\d+", re.IGNORECASE
)
# What R, SPSS and people write for a rating that was not given.
NOT_RATED = ("", "na", "n/a", "nan", ".")


@dataclass(frozen=True)
class RatedFile:
    audio: str
    speaker: str
    text: str | None
    ratings: dict[str, float] = field(default_factory=dict, compare=False)
    """Each rater's score, from 1 to 9."""


def read_ratings(
    data: bytes,
    rater_columns: Sequence[str] = (),
    scale: tuple[float, float] = (LOWEST_SCORE, HIGHEST_SCORE),
) -> list[RatedFile]:
    """`scale` has the table's ratings for the hardest and the easiest to understand."""
    optional = ("text", "rater", "score")
    table = read_table(data, ("audio", "speaker", *rater_columns), optional)
    if not rater_columns and (found := _rater_columns(table)):
        return read_ratings(data, found, scale)
    if not rater_columns and "score" not in table.headings:
        raise SpreadsheetError(
            "missing_columns",
            "The table needs the columns rater and score, or a column for each rater, headed like "
            '"Rater 1" or named with --rater.',
        )
    files: dict[str, RatedFile] = {}
    speakers, raters = Spellings(), Spellings()
    for row in table:
        ratings = list(_ratings_in(row, table, rater_columns))
        if not (ratings or (row["audio"] and row["speaker"])):
            continue
        audio, speaker = row.filled_name("audio"), speakers.first(row.filled_name("speaker"))
        # Only a recording's first row need have its text, and that row need have no rating.
        file = files.setdefault(audio, RatedFile(audio, speaker, row["text"] or None))
        if file.speaker != speaker or row["text"] not in ("", file.text):
            raise RowError(row.line, f"{audio} has another speaker or text further up.")
        for name, column in ratings:
            rater = raters.first(name)
            if rater in file.ratings:
                raise RowError(row.line, f"{file.audio} already has a rating by {rater}.")
            file.ratings[rater] = _rescaled(row, column, *scale)
    return [file for file in files.values() if file.ratings]


def _rater_columns(table: Table) -> list[str]:
    if "rater" in table.headings:
        return []
    return list(filter(RATER_HEADING.fullmatch, table.other_headings))


def _ratings_in(row: Row, table: Table, rater_columns: Sequence[str]) -> Iterator[tuple[str, str]]:
    """Each rater who gave a score in this row, with its column."""
    for column in rater_columns or ("score",):
        if row[column].casefold() in NOT_RATED:
            continue
        if rater_columns:
            yield column, column
        else:
            yield row.filled_name("rater") if "rater" in table.headings else "the one rater", column


def _rescaled(row: Row, column: str, hardest: float, easiest: float) -> float:
    rating = row.number(column)
    share = (rating - hardest) / (easiest - hardest)
    if not 0 <= share <= 1:
        raise RowError(
            row.line,
            f"The rating {rating:g} is not from {hardest:g} to {easiest:g}. "
            "If the scale is another, give it with --scale.",
        )
    return LOWEST_SCORE + share * (HIGHEST_SCORE - LOWEST_SCORE)
