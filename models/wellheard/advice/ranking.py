"""At most three things to work on, ranked by the points that each would be likely to add.

The regression says what reaching the native range of each measure would add. A learner cannot
practise "sound accuracy" or "flow", so those points are shared out among the faults behind them.
Words that a listener would miss come before sounds that are only accented.
"""

from collections.abc import Sequence

from wellheard.advice.flow import flow_advice, omission_advice
from wellheard.advice.melody import melody_advice
from wellheard.advice.sounds import sound_advice
from wellheard.advice.suggestion import Attempt, Headroom
from wellheard.advice.words import misheard_advice, unclear_advice
from wellheard.measures.catalogue import MEASURES, Measures
from wellheard.report import Advice, Comprehensibility, Pause, Word
from wellheard.scoring.regression import HIGHEST_SCORE, Regression, Term
from wellheard.text.functional_load import FunctionalLoad
from wellheard.text.words import TextWord

MAX_ADVICE = 3


def advise(
    words: list[Word],
    pauses: list[Pause],
    comprehensibility: Comprehensibility | None,
    measures: Measures,
    *,
    text: Sequence[TextWord],
    regression: Regression,
    functional_load: FunctionalLoad,
    scripted: bool,
) -> list[Advice]:
    """`text` has one entry for each of the words that is not `inserted`."""
    # One or two words have no score to raise, and are too few to show flow or melody.
    headroom = Headroom(gains={}, shortfalls={})
    if comprehensibility:
        headroom = _headroom(regression.terms, measures, HIGHEST_SCORE - comprehensibility.score)
    attempt = Attempt(words, measures, scripted)
    on_sounds = sound_advice(attempt, headroom, functional_load)
    explained = {position for each in on_sounds for position in each.advice.words}
    suggestions = [
        *misheard_advice(attempt),
        *unclear_advice(attempt, explained),
        *omission_advice(attempt),
        *on_sounds,
        *flow_advice(attempt, pauses, text, headroom),
        *melody_advice(attempt, headroom),
    ]
    suggestions.sort(key=lambda suggestion: -suggestion.gain)
    return [suggestion.advice for suggestion in suggestions[:MAX_ADVICE]]


def _headroom(terms: Sequence[Term], measures: Measures, points_left: float) -> Headroom:
    gains = {term.measure: _gain(term, measures[term.measure]) for term in terms}
    total = sum(gains.values())
    reachable = points_left / total if total > points_left else 1.0
    return Headroom(
        gains={measure: gain * reachable for measure, gain in gains.items()},
        shortfalls={term.measure: _shortfall(term, measures[term.measure]) for term in terms},
    )


def _native_edge(term: Term) -> float:
    low, high = term.native_range
    return low if MEASURES[term.measure].direction > 0 else high


def _gain(term: Term, value: float) -> float:
    if not _shortfall(term, value):
        return 0.0
    distance = term.standardise(_native_edge(term)) - term.standardise(value)
    return max(0.0, term.coefficient * float(distance))


def _shortfall(term: Term, value: float) -> float:
    edge = _native_edge(term)
    distance = (edge - value) * MEASURES[term.measure].direction
    return distance / max(abs(edge), abs(value)) if distance > 0 else 0.0
