"""At most three things to work on, ranked by the points that each would be likely to add.

The regression says what reaching the native range of each measure would add. A learner cannot
practise "sound accuracy" or "flow", so those points are shared out among the faults behind them.
"""

from collections.abc import Sequence

from wellheard.measures.catalogue import MEASURES, Measures
from wellheard.phones.text import TextWord
from wellheard.report import Advice, Comprehensibility, Pause, Word
from wellheard.scoring.advice.delivery import flow_advice, melody_advice, omission_advice
from wellheard.scoring.advice.sounds import sound_advice
from wellheard.scoring.advice.suggestion import Headroom
from wellheard.scoring.regression import Regression, Term

MAX_ADVICE = 3


def advise(
    words: list[Word],
    pauses: list[Pause],
    comprehensibility: Comprehensibility | None,
    measures: Measures,
    *,
    text: Sequence[TextWord],
    regression: Regression,
) -> list[Advice]:
    """`text` has one entry for each of the words that is not `inserted`."""
    # One or two words have no score to raise, and are too few to show flow or melody.
    terms = regression.terms if comprehensibility else []
    headroom = Headroom(
        gains={term.measure: _gain(term, measures[term.measure]) for term in terms},
        shortfalls={term.measure: _shortfall(term, measures[term.measure]) for term in terms},
    )
    suggestions = [
        *omission_advice(words),
        *sound_advice(words, headroom),
        *flow_advice(words, pauses, text, headroom),
        *melody_advice(words, headroom),
    ]
    suggestions.sort(key=lambda suggestion: -suggestion.gain)
    return [suggestion.advice for suggestion in suggestions[:MAX_ADVICE]]


def _native_edge(term: Term) -> float:
    low, high = term.native_range
    return low if MEASURES[term.measure].direction > 0 else high


def _gain(term: Term, value: float) -> float:
    if not _shortfall(term, value):
        return 0.0
    distance = term.standardise(_native_edge(term)) - term.standardise(value)
    return max(0.0, term.coefficient * distance)


def _shortfall(term: Term, value: float) -> float:
    edge = _native_edge(term)
    distance = (edge - value) * MEASURES[term.measure].direction
    return distance / max(abs(edge), abs(value)) if distance > 0 else 0.0
