"""Advice on word stress, intonation and rhythm."""

import re

from wellheard.advice.suggestion import (
    WORTH_SAYING,
    Attempt,
    Headroom,
    Suggestion,
    examples,
    quote,
)
from wellheard.report import Advice, Word
from wellheard.text.phones import VOWELS
from wellheard.text.readings import plain

# Wrong stress on this share of words is worth saying even if the score has nothing to gain.
FREQUENT = 1 / 3
# Above this, speechocean762's experts nearly always call the intonation right or nearly so.
POOR_PROSODY_BELOW = 65
# The shortfall in pitch variation that is a monotone, whatever the rest of the melody.
MONOTONE = 2 / 3
TRUSTED_WORD = 85
SYLLABLE_NAMES = ("first", "second", "third", "fourth", "fifth", "sixth")
# These carry the grammar of a sentence, and not its beat.
FUNCTION_WORDS = re.compile(
    r"""(a|an|the|this|that|these|those|some|any|and|but|or|so|if|as|than|because|while|although
    |i|me|my|you|your|he|him|his|she|her|it|its|we|us|our|they|them|their|there|who|which
    |am|is|are|was|were|be|been|being|have|has|had|do|does|did|can|could|will|would|shall|should
    |may|might|must|at|by|for|from|in|into|of|on|onto|to|with|about|after|against|before|between
    |during|through|towards?|under|until|upon)('\w+)?""",
    re.VERBOSE,
)


def melody_advice(attempt: Attempt, headroom: Headroom) -> list[Suggestion]:
    """Shares the gain in prosody among wrong stresses, a flat voice and an even rhythm."""
    words, quotable = attempt.words, attempt.quotable
    if attempt.is_guessed:
        quotable = [at for at in quotable if (words[at].understood or 0) >= TRUSTED_WORD]
    if not quotable:
        return []
    stresses = {place: stress for place in quotable if (stress := words[place].stress)}
    wrong = [place for place, stress in stresses.items() if stress.heard != stress.expected]
    wrong_share = len(wrong) / max(1, len(stresses))
    flatness = headroom.shortfalls.get("pitch_variation", 0.0)
    evenness = headroom.shortfalls.get("intensity_variation", 0.0)
    # What nothing else explains is put down to rhythm.
    unexplained = max(0.0, FREQUENT - wrong_share - flatness - evenness)
    per_share = headroom.gain("prosody") / (wrong_share + flatness + evenness + unexplained)
    is_poor = attempt.measures["prosody"] < POOR_PROSODY_BELOW
    key_words = _key_words(words, quotable)

    suggestions = []
    if wrong:
        gain = max(per_share * wrong_share, WORTH_SAYING if wrong_share >= FREQUENT else 0.0)
        suggestions.append(Suggestion(gain, _word_stress(words, wrong)))
    if key_words and (is_poor or flatness >= MONOTONE):
        gain = per_share * flatness + headroom.gain("pitch_variation")
        suggestions.append(Suggestion(gain, _livelier_pitch(words, key_words)))
    if key_words and is_poor:
        gain = per_share * (evenness + unexplained) + headroom.gain("intensity_variation")
        suggestions.append(Suggestion(gain, _stronger_rhythm(words, key_words)))
    return [suggestion for suggestion in suggestions if suggestion.gain >= WORTH_SAYING]


def _key_words(words: list[Word], positions: list[int]) -> list[int]:
    content = [at for at in positions if not FUNCTION_WORDS.fullmatch(plain(words[at].text))]
    return examples(words, sorted(content, key=lambda at: -len(words[at].phones))[:2])


def _word_stress(words: list[Word], wrong: list[int]) -> Advice:
    shown = examples(words, wrong)
    targets = [
        f"{_syllable_name(words[place], stress.expected)} of {quote(words, [place])}"
        for place in shown
        if (stress := words[place].stress)
    ]
    tip = "A stressed syllable is longer, louder and higher."
    message = f"Stress {' and '.join(targets)}. {tip}"
    headline = f"Make {targets[0]} strong."
    return Advice(code="word_stress", message=message, words=shown, headline=headline, tip=tip)


def _syllable_name(word: Word, number: int) -> str:
    syllables = sum(phone.phone in VOWELS and phone.error != "inserted" for phone in word.phones)
    if number == syllables > 2:
        return "the last syllable"
    if number > len(SYLLABLE_NAMES):
        return f"syllable {number}"
    return f"the {SYLLABLE_NAMES[number - 1]} syllable"


def _livelier_pitch(words: list[Word], key_words: list[int]) -> Advice:
    headline = "Let your voice rise and fall more."
    tip = f"Go higher on important words, such as {quote(words, key_words)}."
    return Advice(
        code="intonation", message=f"{headline} {tip}", words=key_words, headline=headline, tip=tip
    )


def _stronger_rhythm(words: list[Word], key_words: list[int]) -> Advice:
    message = (
        f"Give your speech a stronger beat. Lean on important words, such as "
        f"{quote(words, key_words)}, and keep the small words between them short and light."
    )
    return Advice(
        code="rhythm",
        message=message,
        words=key_words,
        headline="Make the important words strong.",
        tip="Keep the small words short and light.",
    )
