"""Advice on words that a listener would miss, which comes before any on sounds."""

from wellheard.advice.suggestion import Attempt, Suggestion, examples, quote
from wellheard.report import Advice
from wellheard.scoring.intelligibility import MISSED_BELOW

# In points of the score. More than any one sound's share, so that this advice comes first.
MISSED_WORD_GAIN = 3.0
TIP = "Listen to the word, then say it slowly and clearly."


def misheard_advice(attempt: Attempt) -> list[Suggestion]:
    words = attempt.words
    misheard = [at for at in attempt.said if words[at].heard_as]
    if not misheard:
        return []
    shown = examples(words, sorted(misheard, key=lambda at: words[at].understood or 0))
    pairs = [f'"{words[at].heard_as}" for {quote(words, [at])}' for at in shown]
    advice = Advice(
        code="misheard_words",
        message=f"We heard {', and '.join(pairs)}. {TIP}",
        words=shown,
        headline=f"We heard {pairs[0]}.",
        tip=TIP,
        heard_as=words[shown[0]].heard_as,
        severity="serious",
    )
    return [Suggestion(MISSED_WORD_GAIN, advice)]


def unclear_advice(attempt: Attempt, explained: set[int]) -> list[Suggestion]:
    """For the words that would be missed and that no other advice quotes."""
    words = attempt.words
    unclear = [
        at
        for at in attempt.quotable
        if words[at].error and not words[at].heard_as and at not in explained
        if (words[at].understood or 0) < MISSED_BELOW
    ]
    if not unclear or not attempt.scripted:
        return []
    shown = examples(words, sorted(unclear, key=lambda at: words[at].understood or 0))
    advice = Advice(
        code="clear_words",
        message=f"A listener might not catch {quote(words, shown)}. {TIP}",
        words=shown,
        headline=f"Say {quote(words, shown[:1])} more clearly.",
        tip=TIP,
        severity="serious",
    )
    return [Suggestion(MISSED_WORD_GAIN / 2, advice)]
