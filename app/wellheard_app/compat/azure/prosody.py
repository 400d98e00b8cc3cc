"""Azure's feedback on the break before a word, and on a monotonous voice.

Apps compare each confidence with 0.75, as Azure's guide suggests, so the scales are set by that.
"""

from typing import Any

from wellheard.report import Report, Word
from wellheard_app.compat.azure.messages import ticks
from wellheard_app.compat.azure.words import PlacedWord

THRESHOLD = 0.75
UNEXPECTED_BREAK_S = 0.5
MISSING_BREAK_S = 0.1
SENTENCE_ENDS = frozenset(".!?…")


def feedback(report: Report, previous: PlacedWord | None, word: Word) -> dict[str, Any]:
    return {"Prosody": {"Break": _break(previous, word), "Intonation": _intonation(report)}}


def _break(previous: PlacedWord | None, word: Word) -> dict[str, Any]:
    if previous is None:
        return {"ErrorTypes": ["None"], "BreakLength": 0}
    gap_s = max(0.0, (word.start_s or 0) - (previous.word.end_s or 0))
    confidences = {"UnexpectedBreak": 0.0, "MissingBreak": 0.0}
    if not previous.punctuation:
        confidences["UnexpectedBreak"] = min(1, THRESHOLD * gap_s / UNEXPECTED_BREAK_S)
    elif SENTENCE_ENDS.intersection(previous.punctuation):  # Natives often run on at a comma.
        confidences["MissingBreak"] = max(0, 1 - (1 - THRESHOLD) * gap_s / MISSING_BREAK_S)
    return {
        "ErrorTypes": [name for name, sure in confidences.items() if sure > THRESHOLD] or ["None"],
        **{name: {"Confidence": round(sure, 3)} for name, sure in confidences.items()},
        "BreakLength": ticks(gap_s),
    }


def _intonation(report: Report) -> dict[str, Any]:
    """The voice's pitch variation, as a share of the least that is usual among natives."""
    features = report.comprehensibility.features if report.comprehensibility else []
    shares = (
        each.value / each.native_range[0] for each in features if each.name == "pitch_variation"
    )
    share = round(min(1.0, next(shares, 1.0)), 3)
    return {
        "ErrorTypes": ["Monotone"] if share < THRESHOLD else [],
        "Monotone": {"SyllablePitchDeltaConfidence": share},
    }
