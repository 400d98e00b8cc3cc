"""Tidy tables, with a row for each recording, each word or each phone.

The caller adds the columns that say which recording a row belongs to.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from wellheard.measures.catalogue import MEASURES
from wellheard.report import FrequencyBands, Phone, Report, Scores, Topic, Vocabulary, Word

type Cells = dict[str, object]


@dataclass(frozen=True)
class TidyTable:
    columns: tuple[str, ...]
    cells: Callable[[Report], Iterator[Cells]]

    def rows(self, report: Report) -> list[list[object]]:
        return [[row.get(column) for column in self.columns] for row in self.cells(report)]


def _recording_cells(report: Report) -> Iterator[Cells]:
    cells: Cells = dict(report) | report.measures
    cells["comprehensibility"] = None
    if rating := report.comprehensibility:
        cells |= {"comprehensibility": rating.score, "model": rating.model}
        cells["interval_low"], cells["interval_high"] = rating.interval
    if report.scores:
        cells |= {f"{name}_score": score for name, score in report.scores}
    cells["choice"] = report.choice and report.choice.heard
    if topic := report.topic:
        cells |= {f"topic_{name}": value for name, value in topic}
    if vocabulary := report.vocabulary:
        cells |= {f"vocabulary_{name}": value for name, value in (*vocabulary, *vocabulary.bands)}
    for error in ("mispronounced", "omitted"):
        cells[error] = " ".join(word.text for word in report.words if word.error == error)
    cells["advice"] = "\n".join(advice.message for advice in report.advice)
    yield cells


def _word_cells(report: Report) -> Iterator[Cells]:
    for number, word in enumerate(report.words, start=1):
        expected = [phone for phone in word.phones if phone.error != "inserted"]
        yield vars(word) | {
            "word_number": number,
            "word": word.text,
            "duration_s": _duration_s(word),
            "stress_expected": word.stress and word.stress.expected,
            "stress_heard": word.stress and word.stress.heard,
            "phones": " ".join(phone.phone for phone in expected),
            "ipa": "".join(phone.ipa for phone in expected),
        }


def _phone_cells(report: Report) -> Iterator[Cells]:
    for word_number, word in enumerate(report.words, start=1):
        syllables: dict[int, Cells] = {
            place: {"syllable_number": number, "syllable_stress": syllable.stress}
            for number, syllable in enumerate(word.syllables or [], start=1)
            for place in syllable.phones
        }
        for place, phone in enumerate(word.phones):
            yield (
                vars(phone)
                | syllables.get(place, {})
                | {
                    "word_number": word_number,
                    "word": word.text,
                    "word_error": word.error,
                    "phone_number": place + 1,
                    "duration_s": _duration_s(phone),
                }
            )


def _duration_s(part: Word | Phone) -> float | None:
    if part.start_s is None or part.end_s is None:
        return None
    return round(part.end_s - part.start_s, 3)


RECORDING_COLUMNS = (
    *("status", "reason", "message", "duration_s", "transcript"),
    *("comprehensibility", "interval_low", "interval_high", "model"),
    *(f"{name}_score" for name in Scores.model_fields),
    *("mispronounced", "omitted", "advice"),
    *MEASURES,
    "choice",
    *(f"topic_{name}" for name in Topic.model_fields),
    *(f"vocabulary_{name}" for name in Vocabulary.model_fields if name != "bands"),
    *(f"vocabulary_{name}" for name in FrequencyBands.model_fields),
)
WORD_COLUMNS = (
    *("word_number", "word", "phones", "ipa", "start_s", "end_s", "duration_s"),
    *("score", "understood", "error", "heard_as", "repeated", "stress_expected", "stress_heard"),
)
PHONE_COLUMNS = (
    *("word_number", "word", "word_error", "phone_number", "phone", "ipa", "letters"),
    *("syllable_number", "syllable_stress"),
    *("start_s", "end_s", "duration_s", "score", "error", "severity", "heard", "heard_ipa"),
)
TABLES = {
    "recordings": TidyTable(RECORDING_COLUMNS, _recording_cells),
    "words": TidyTable(WORD_COLUMNS, _word_cells),
    "phones": TidyTable(PHONE_COLUMNS, _phone_cells),
}
