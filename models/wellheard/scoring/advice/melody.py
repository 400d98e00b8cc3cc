"""Advice on word stress, intonation and rhythm."""

from wellheard.phones.inventory import VOWELS
from wellheard.report import Advice, Word
from wellheard.scoring.advice.suggestion import (
    HABIT,
    WORTH_SAYING,
    Attempt,
    Headroom,
    Suggestion,
    examples,
    quote,
)

# Above this, speechocean762's experts nearly always call the intonation right or nearly so.
POOR_PROSODY_BELOW = 65
# The shortfall in pitch variation that is a monotone, whatever the rest of the melody.
MONOTONE = 2 / 3
SYLLABLE_NAMES = ("first", "second", "third", "fourth", "fifth", "sixth")


def melody_advice(attempt: Attempt, headroom: Headroom) -> list[Suggestion]:
    """Shares the gain in prosody among wrong stresses, a flat voice and an even rhythm."""
    words, quotable = attempt.words, attempt.quotable
    if attempt.is_guessed or not quotable:
        return []
    stresses = {place: stress for place in quotable if (stress := words[place].stress)}
    wrong = [place for place, stress in stresses.items() if stress.heard != stress.expected]
    wrong_share = len(wrong) / max(1, len(stresses))
    flatness = headroom.shortfalls.get("pitch_variation", 0.0)
    evenness = headroom.shortfalls.get("intensity_variation", 0.0)
    # What nothing else explains is put down to rhythm.
    unexplained = max(0.0, HABIT - wrong_share - flatness - evenness)
    per_share = headroom.gain("prosody") / (wrong_share + flatness + evenness + unexplained)
    is_poor = attempt.measures["prosody"] < POOR_PROSODY_BELOW
    key_words = examples(words, sorted(quotable, key=lambda place: -len(words[place].phones))[:2])

    suggestions = []
    if wrong:
        gain = max(per_share * wrong_share, WORTH_SAYING if wrong_share >= HABIT else 0.0)
        suggestions.append(Suggestion(gain, _word_stress(words, wrong)))
    if is_poor or flatness >= MONOTONE:
        gain = per_share * flatness + headroom.gain("pitch_variation")
        suggestions.append(Suggestion(gain, _livelier_pitch(words, key_words)))
    if is_poor:
        gain = per_share * (evenness + unexplained) + headroom.gain("intensity_variation")
        suggestions.append(Suggestion(gain, _stronger_rhythm(words, key_words)))
    return [suggestion for suggestion in suggestions if suggestion.gain >= WORTH_SAYING]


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
