"""Advice on getting through the words: omissions, pauses, fillers and pace."""

from bisect import bisect_right
from collections.abc import Sequence

from wellheard.advice.suggestion import (
    WORTH_SAYING,
    Attempt,
    Headroom,
    Suggestion,
    examples,
    quote,
)
from wellheard.measures.flow import is_list, rest_after_s
from wellheard.measures.temporal import SHORTEST_PAUSE_S
from wellheard.report import Advice, Pause, Word
from wellheard.text.words import TextWord

# The score is blind to words that were never said, so their worth is set here.
WHOLE_TEXT_GAIN = 8.0
# One sentence's rate is too rough a measure to call a smaller shortfall slow.
SLOW = 0.1


def omission_advice(attempt: Attempt) -> list[Suggestion]:
    words = attempt.words
    omitted = [position for position, word in enumerate(words) if word.error == "omitted"]
    if not omitted:
        return []
    shown = examples(words, omitted)
    missing = quote(words, shown)
    if len(omitted) > len(shown):
        missing = f"{len(omitted)} words of the text, including {missing}"
    message = f"We did not hear {missing}. Take your time and say every word, even the small ones."
    advice = Advice(
        code="omitted_words",
        message=message,
        words=shown,
        headline=f"We did not hear {quote(words, shown[:1])}.",
        tip="Say every word, even the small ones.",
    )
    gain = WHOLE_TEXT_GAIN * len(omitted) / (len(omitted) + len(attempt.said))
    return [Suggestion(gain, advice)]


def flow_advice(
    attempt: Attempt, pauses: list[Pause], text: Sequence[TextWord], headroom: Headroom
) -> list[Suggestion]:
    """Shares the gain in flow among pauses, fillers and slowness by the time that each cost."""
    if not attempt.quotable or (attempt.scripted and is_list(text)):
        return []
    words = attempt.words
    hesitations = _hesitations(attempt, pauses, text)
    extras = [position for position, word in enumerate(words) if word.error == "inserted"]
    speaking_s = sum(_duration(words[position]) for position in attempt.said)
    paused_s = sum(hesitations.values())
    filled_s = sum(_duration(words[position]) for position in extras)
    slowness = headroom.shortfalls.get("articulation_rate", 0.0)
    slow_s = speaking_s * slowness if slowness >= SLOW else 0.0
    lost_s = paused_s + filled_s + slow_s
    if not lost_s:
        return []
    per_second = headroom.gain("fluency", "speech_rate") / lost_s
    suggestions = []
    if paused_s:
        gain = per_second * paused_s + headroom.gain("pause_ratio", "long_pauses", "run_length")
        suggestions.append(Suggestion(gain, _fewer_pauses(attempt, hesitations)))
    if filled_s:
        gain = per_second * filled_s + headroom.gain("filled_pauses")
        suggestions.append(Suggestion(gain, _fewer_fillers(attempt, extras)))
    if slow_s:
        gain = per_second * slow_s + headroom.gain("articulation_rate")
        suggestions.append(Suggestion(gain, _quicker_pace(attempt)))
    return [suggestion for suggestion in suggestions if suggestion.gain >= WORTH_SAYING]


def _duration(word: Word) -> float:
    return (word.end_s or 0.0) - (word.start_s or 0.0)


def _hesitations(
    attempt: Attempt, pauses: list[Pause], text: Sequence[TextWord]
) -> dict[int, float]:
    """Seconds of silence after each word, less what its punctuation allows."""
    words, said = attempt.words, attempt.said
    from_text = [position for position, word in enumerate(words) if word.error != "inserted"]
    typed = dict(zip(from_text, text, strict=True))
    middles = [(words[place].start_s or 0.0) + _duration(words[place]) / 2 for place in said]
    seconds: dict[int, float] = {}
    for pause in pauses:
        words_before = bisect_right(middles, (pause.start_s + pause.end_s) / 2)
        if not 0 < words_before < len(said):
            continue
        position = said[words_before - 1]
        allowed_s = rest_after_s(typed[position])
        if (excess_s := pause.end_s - pause.start_s - allowed_s) > SHORTEST_PAUSE_S:
            seconds[position] = seconds.get(position, 0.0) + excess_s
    return seconds


def _fewer_pauses(attempt: Attempt, hesitations: dict[int, float]) -> Advice:
    before_pauses = [position for position in attempt.quotable if position in hesitations]
    shown = examples(attempt.words, sorted(before_pauses, key=lambda at: -hesitations[at]))
    where = f"You paused after {quote(attempt.words, shown)}. " if shown else ""
    message = (
        f"Keep your words together. {where}"
        "Plan a whole phrase, say it in one breath, and rest briefly at its end."
    )
    return Advice(
        code="pauses",
        message=message,
        words=shown,
        headline="Keep your words together.",
        tip="Think first. Then say a group of words with no stop.",
    )


def _fewer_fillers(attempt: Attempt, extras: list[int]) -> Advice:
    words, quotable = attempt.words, attempt.quotable
    repeats = examples(words, (place for place in extras if words[place].repeated))
    if repeats and not attempt.is_guessed:
        shown, what = repeats, f"You repeated {quote(words, repeats)}"
    else:
        last = len(quotable) - 1
        shown = examples(words, (quotable[min(bisect_right(quotable, at), last)] for at in extras))
        what = f"There were fillers or extra words near {quote(words, shown)}"
    message = f"Try to keep going. {what}. When you need time to think, a short silence is fine."
    return Advice(
        code="fillers",
        message=message,
        words=shown,
        headline="Try to keep going.",
        tip="When you need time to think, a short silence is fine.",
    )


def _quicker_pace(attempt: Attempt) -> Advice:
    words = attempt.words

    def seconds_per_phone(position: int) -> float:
        return _duration(words[position]) / max(1, len(words[position].phones))

    shown = examples(words, sorted(attempt.quotable, key=seconds_per_phone, reverse=True))
    message = (
        f"Try a slightly quicker pace. You spent a long time on {quote(words, shown)}. "
        "Say the sentence a few times, joining each word to the next."
    )
    return Advice(
        code="pace",
        message=message,
        words=shown,
        headline="Try to speak a little faster.",
        tip="Say it a few times, and join the words.",
    )
