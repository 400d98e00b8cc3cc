"""Advice on everything but single sounds: words left out, flow, stress and melody."""

from bisect import bisect_right
from collections.abc import Sequence

from wellheard.phones.inventory import VOWELS
from wellheard.phones.text import TextWord
from wellheard.report import Advice, Pause, Word
from wellheard.scoring.advice.suggestion import (
    HABIT,
    WORTH_SAYING,
    Headroom,
    Suggestion,
    examples,
    quote,
    said_from_text,
)

# The score is blind to words that were never said, so their worth is set here.
WHOLE_TEXT_GAIN = 8.0
NATURAL_BREAK_S = 1.0
SYLLABLE_NAMES = ("first", "second", "third", "fourth", "fifth", "sixth")


def omission_advice(words: list[Word]) -> list[Suggestion]:
    omitted = [position for position, word in enumerate(words) if word.error == "omitted"]
    if not omitted:
        return []
    shown = examples(words, omitted)
    missing = quote(words, shown)
    if len(omitted) > len(shown):
        missing = f"{len(omitted)} words of the text, including {missing}"
    message = f"We did not hear {missing}. Take your time and say every word, even the small ones."
    gain = WHOLE_TEXT_GAIN * len(omitted) / (len(omitted) + len(said_from_text(words)))
    return [Suggestion(gain, Advice(code="omitted_words", message=message, words=shown))]


def flow_advice(
    words: list[Word], pauses: list[Pause], text: Sequence[TextWord], headroom: Headroom
) -> list[Suggestion]:
    """Shares the gain in flow among pauses, fillers and slowness by the time that each cost."""
    said = said_from_text(words)
    if not said:
        return []
    hesitations = _hesitations(words, pauses, text)
    extras = [position for position, word in enumerate(words) if word.error == "inserted"]
    speaking_s = sum(_duration(words[position]) for position in said)
    paused_s = sum(hesitations.values())
    filled_s = sum(_duration(words[position]) for position in extras)
    slow_s = speaking_s * headroom.shortfalls.get("articulation_rate", 0.0)
    lost_s = paused_s + filled_s + slow_s
    if not lost_s:
        return []
    per_second = headroom.gain("fluency", "speech_rate") / lost_s
    suggestions = []
    if paused_s:
        gain = per_second * paused_s + headroom.gain("pause_ratio", "long_pauses", "run_length")
        suggestions.append(Suggestion(gain, _fewer_pauses(words, hesitations)))
    if filled_s:
        gain = per_second * filled_s + headroom.gain("filled_pauses")
        suggestions.append(Suggestion(gain, _fewer_fillers(words, extras)))
    if slow_s:
        gain = per_second * slow_s + headroom.gain("articulation_rate")
        suggestions.append(Suggestion(gain, _quicker_pace(words)))
    return [suggestion for suggestion in suggestions if suggestion.gain >= WORTH_SAYING]


def melody_advice(words: list[Word], headroom: Headroom) -> list[Suggestion]:
    """Shares the gain in prosody among wrong stresses, a flat voice and an even rhythm."""
    said = said_from_text(words)
    stresses = {place: stress for place in said if (stress := words[place].stress)}
    wrong = [place for place, stress in stresses.items() if stress.heard != stress.expected]
    wrong_share = len(wrong) / max(1, len(stresses))
    flatness = headroom.shortfalls.get("pitch_variation", 0.0)
    evenness = headroom.shortfalls.get("intensity_variation", 0.0)
    # What nothing else explains is put down to rhythm.
    unexplained = max(0.0, HABIT - wrong_share - flatness - evenness)
    per_share = headroom.gain("prosody") / (wrong_share + flatness + evenness + unexplained)

    suggestions = []
    if wrong:
        gain = max(per_share * wrong_share, WORTH_SAYING if wrong_share >= HABIT else 0.0)
        suggestions.append(Suggestion(gain, _word_stress(words, wrong)))
    if said:
        key_words = examples(words, sorted(said, key=lambda place: -len(words[place].phones))[:2])
        gain = per_share * flatness + headroom.gain("pitch_variation")
        suggestions.append(Suggestion(gain, _livelier_pitch(words, key_words)))
        gain = per_share * (evenness + unexplained) + headroom.gain("intensity_variation")
        suggestions.append(Suggestion(gain, _stronger_rhythm(words, key_words)))
    return [suggestion for suggestion in suggestions if suggestion.gain >= WORTH_SAYING]


def _duration(word: Word) -> float:
    return (word.end_s or 0.0) - (word.start_s or 0.0)


def _hesitations(
    words: list[Word], pauses: list[Pause], text: Sequence[TextWord]
) -> dict[int, float]:
    """Seconds of silence after each word, less what its punctuation calls for."""
    from_text = [position for position, word in enumerate(words) if word.error != "inserted"]
    typed = dict(zip(from_text, text, strict=True))
    said = said_from_text(words)
    middles = [(words[place].start_s or 0.0) + _duration(words[place]) / 2 for place in said]
    seconds: dict[int, float] = {}
    for pause in pauses:
        words_before = bisect_right(middles, (pause.start_s + pause.end_s) / 2)
        if not 0 < words_before < len(said):
            continue
        position = said[words_before - 1]
        allowed_s = NATURAL_BREAK_S if typed[position].ends_clause else 0.0
        if (excess_s := pause.end_s - pause.start_s - allowed_s) > 0:
            seconds[position] = seconds.get(position, 0.0) + excess_s
    return seconds


def _fewer_pauses(words: list[Word], hesitations: dict[int, float]) -> Advice:
    shown = examples(words, sorted(hesitations, key=lambda position: -hesitations[position]))
    message = (
        f"Keep your words together. You paused after {quote(words, shown)}. "
        "Plan a whole phrase, say it in one breath, and rest briefly at its end."
    )
    return Advice(code="pauses", message=message, words=shown)


def _fewer_fillers(words: list[Word], extras: list[int]) -> Advice:
    if repeats := examples(words, (place for place in extras if words[place].repeated)):
        shown, what = repeats, f"You repeated {quote(words, repeats)}"
    else:
        said = said_from_text(words)
        following = (said[min(bisect_right(said, place), len(said) - 1)] for place in extras)
        shown = examples(words, following)
        what = f"There were fillers or extra words near {quote(words, shown)}"
    message = f"Try to keep going. {what}. When you need time to think, a short silence is fine."
    return Advice(code="fillers", message=message, words=shown)


def _quicker_pace(words: list[Word]) -> Advice:
    def seconds_per_phone(position: int) -> float:
        return _duration(words[position]) / max(1, len(words[position].phones))

    shown = examples(words, sorted(said_from_text(words), key=seconds_per_phone, reverse=True))
    message = (
        f"Try a slightly quicker pace. You spent a long time on {quote(words, shown)}. "
        "Say the sentence a few times, joining each word to the next."
    )
    return Advice(code="pace", message=message, words=shown)


def _word_stress(words: list[Word], wrong: list[int]) -> Advice:
    shown = examples(words, wrong)
    targets = [
        f"{_syllable_name(words[place], stress.expected)} of {quote(words, [place])}"
        for place in shown
        if (stress := words[place].stress)
    ]
    message = f"Stress {' and '.join(targets)}. A stressed syllable is longer, louder and higher."
    return Advice(code="word_stress", message=message, words=shown)


def _syllable_name(word: Word, number: int) -> str:
    syllables = sum(phone.phone in VOWELS and phone.error != "inserted" for phone in word.phones)
    if number == syllables > 2:
        return "the last syllable"
    if number > len(SYLLABLE_NAMES):
        return f"syllable {number}"
    return f"the {SYLLABLE_NAMES[number - 1]} syllable"


def _livelier_pitch(words: list[Word], key_words: list[int]) -> Advice:
    message = (
        "Let your voice rise and fall more. "
        f"Go higher on important words, such as {quote(words, key_words)}."
    )
    return Advice(code="intonation", message=message, words=key_words)


def _stronger_rhythm(words: list[Word], key_words: list[int]) -> Advice:
    message = (
        f"Give your speech a stronger beat. Lean on important words, such as "
        f"{quote(words, key_words)}, and keep the small words between them short and light."
    )
    return Advice(code="rhythm", message=message, words=key_words)
