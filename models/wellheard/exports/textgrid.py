"""A report as a Praat TextGrid, with tiers of words, phones, pauses and errors."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from praatio.textgrid import IntervalTier, PointTier, Textgrid

from wellheard.report import Phone, Report, Word

type Span = tuple[float | None, float | None, str]


def describe_fault(phone: Phone) -> str:
    """Such as "/θ/ as /s/"."""
    if phone.error == "inserted":
        return f"/{phone.ipa}/ added"
    if phone.error == "deleted":
        return f"/{phone.ipa}/ dropped"
    return f"/{phone.ipa}/ as /{phone.heard_ipa}/" if phone.heard_ipa else f"/{phone.ipa}/ unclear"


def write_textgrid(report: Report, path: Path) -> None:
    phones = [phone for word in report.words for phone in word.phones]
    tiers: dict[str, list[Span]] = {
        "words": [(word.start_s, word.end_s, word.text) for word in report.words],
        "phones": [(phone.start_s, phone.end_s, phone.phone) for phone in phones],
        "pauses": [(pause.start_s, pause.end_s, "pause") for pause in report.pauses],
    }
    end = report.duration_s
    grid = Textgrid(0, end)
    for name, spans in tiers.items():
        grid.addTier(IntervalTier(name, list(_without_overlaps(spans, end)), 0, end))
    # Points, because a dropped phone or an omitted word takes no time.
    errors = [(time, "; ".join(each)) for time, each in _errors_by_time(report.words, end).items()]
    grid.addTier(PointTier("errors", errors, 0, end))
    grid.save(str(path), "long_textgrid", includeBlankSpaces=True)


def _without_overlaps(spans: list[Span], end: float) -> Iterator[tuple[float, float, str]]:
    """Praat's intervals must lie within their tier, and each must take some time."""
    reached = 0.0
    for start, stop, label in spans:
        if start is None or stop is None:
            continue
        start, stop = max(start, reached), min(stop, end)
        if start < stop:
            yield start, stop, label
            reached = stop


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
