"""Reports in other programs' formats: a table for a spreadsheet, and a TextGrid for Praat."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from wellheard.measures.catalogue import MEASURES
from wellheard.report import Phone, Report, Scores, Word
from wellheard.spreadsheet import write_table

COLUMNS = (
    *("audio", "status", "reason", "message", "duration_s", "transcript"),
    *("comprehensibility", "interval_low", "interval_high", "model"),
    *(f"{name}_score" for name in Scores.model_fields),
    *("mispronounced", "omitted", "advice"),
    *MEASURES,
)

type Span = tuple[float | None, float | None, str]


def table_row(audio: str, report: Report) -> list[object]:
    cells: dict[str, object] = {"audio": audio, **report.measures}
    cells |= report.model_dump(include={"status", "reason", "message", "duration_s", "transcript"})
    if rating := report.comprehensibility:
        cells |= {"comprehensibility": rating.score, "model": rating.model}
        cells["interval_low"], cells["interval_high"] = rating.interval
    if report.scores:
        cells |= {f"{name}_score": score for name, score in report.scores}
    for error in ("mispronounced", "omitted"):
        cells[error] = " ".join(word.text for word in report.words if word.error == error)
    cells["advice"] = "\n".join(advice.message for advice in report.advice)
    return [cells.get(column) for column in COLUMNS]


def to_csv(rows: Iterable[Sequence[object]]) -> bytes:
    return write_table(COLUMNS, rows)


def describe_fault(phone: Phone) -> str:
    """Such as "/θ/ as /s/"."""
    if phone.error == "inserted":
        return f"/{phone.ipa}/ added"
    if phone.error == "deleted":
        return f"/{phone.ipa}/ dropped"
    return f"/{phone.ipa}/ as /{phone.heard_ipa}/" if phone.heard_ipa else f"/{phone.ipa}/ unclear"


def to_textgrid(report: Report) -> str:
    """In Praat's short text format, with tiers of words, phones, pauses and errors."""
    phones = [phone for word in report.words for phone in word.phones]
    tiers: dict[str, list[Span]] = {
        "words": [(word.start_s, word.end_s, word.text) for word in report.words],
        "phones": [(phone.start_s, phone.end_s, phone.phone) for phone in phones],
        "pauses": [(pause.start_s, pause.end_s, "pause") for pause in report.pauses],
    }
    end = report.duration_s
    lines = ['File type = "ooTextFile"', 'Object class = "TextGrid"', ""]
    lines.append(f"0 {end} <exists> {len(tiers) + 1}")
    for name, spans in tiers.items():
        intervals = list(_without_gaps(spans, end))
        lines.append(f'"IntervalTier" "{name}" 0 {end} {len(intervals)}')
        lines += [f"{start} {stop} {_quoted(label)}" for start, stop, label in intervals]
    # Points, because a dropped phone or an omitted word takes no time.
    errors = _errors_by_time(report.words, end)
    lines.append(f'"TextTier" "errors" 0 {end} {len(errors)}')
    lines += [f"{time} {_quoted('; '.join(errors[time]))}" for time in sorted(errors)]
    return "\n".join(lines) + "\n"


def _without_gaps(spans: list[Span], end: float) -> Iterator[tuple[float, float, str]]:
    """Praat's intervals must fill their tier, and none may be empty."""
    reached = 0.0
    for start, stop, label in spans:
        if start is None or stop is None:
            continue
        start, stop = max(start, reached), min(stop, end)
        if start >= stop:
            continue
        if start > reached:
            yield reached, start, ""
        yield start, stop, label
        reached = stop
    if reached < end:
        yield reached, end, ""


def _errors_by_time(words: list[Word], end: float) -> dict[float, list[str]]:
    errors = defaultdict(list)
    reached = 0.0

    def middle(part: Word | Phone) -> float:
        if part.start_s is None or part.end_s is None:
            return min(reached, end)
        return min(round((part.start_s + part.end_s) / 2, 3), end)

    for word in words:
        if word.error in ("omitted", "inserted"):
            errors[middle(word)].append(f"{word.text} {word.error}".strip())
        else:
            for phone in word.phones:
                if phone.error:
                    errors[middle(phone)].append(describe_fault(phone))
        reached = word.end_s or reached
    return errors


def _quoted(label: str) -> str:
    return '"' + label.replace('"', '""') + '"'
