"""The report's words: when each was said, how well, and with what stress."""

from itertools import pairwise

import numpy as np

from wellheard.alignment.forced import AlignedWord
from wellheard.alignment.utterance import AlignedUtterance
from wellheard.report import Phone, Stress, Word
from wellheard.scoring.insertions import added_phones, as_inserted, with_added_words
from wellheard.scoring.phones import FLAGGED_PHONE_AT_MOST, describe_phone
from wellheard.scoring.scorer import Predictions, percent
from wellheard.text.phones import (
    main_stress,
    to_ipa,
    vowel_places,
    without_stress,
)

# Experts give most words with a slight fault full marks, so a flag costs a word only a little.
WORD_ABOVE_WORST_PHONE = 10
UNSAID_WORD_BELOW = 70
UNSAID_WORD_POSTERIOR = 0.05
CLEAR_TEXT_MATCH = 0.7
# In log odds: how much more stressed another syllable must sound before it is reported.
STRESS_MARGIN = 3.0


def describe_words(
    utterance: AlignedUtterance, predictions: Predictions, error_threshold: float
) -> list[Word]:
    ends = np.cumsum([len(word.edges[1:]) for word in utterance.alignment.words])
    words = [
        _describe_word(utterance, number, predictions.of_rows(start, end), error_threshold)
        for number, (start, end) in enumerate(pairwise([0, *ends]))
    ]
    return with_added_words(utterance, words)


def _describe_word(
    utterance: AlignedUtterance, number: int, predicted: Predictions, threshold: float
) -> Word:
    written, aligned = utterance.text[number], utterance.alignment.words[number]
    if not aligned.edges:
        return _omitted(written.text, aligned)
    if utterance.is_filler(written):
        return as_inserted(utterance, written.text, aligned)
    score = percent(predicted.word.mean())
    if _was_squeezed_in(utterance, aligned, score):
        return _omitted(written.text, aligned)

    phones = [
        describe_phone(utterance, number, place, predicted, threshold)
        for place in range(len(aligned.phones))
    ]
    worst = min(FLAGGED_PHONE_AT_MOST, *(phone.score for phone in phones))
    if aligned.recognised:
        phones = added_phones(utterance, aligned, phones)
    wrong = any(phone.error for phone in phones)
    return Word(
        text=written.text,
        start_s=phones[0].start_s,
        end_s=phones[-1].end_s,
        score=min(score, worst + WORD_ABOVE_WORST_PHONE) if wrong else score,
        error="mispronounced" if wrong else None,
        stress=_stress(utterance, aligned),
        phones=phones,
    )


def _was_squeezed_in(utterance: AlignedUtterance, word: AlignedWord, score: int) -> bool:
    """The aligner can fit a short word that was never said between its neighbours."""
    # In unclear speech, a word that cannot be found may still have been said.
    in_doubt = utterance.text_match < CLEAR_TEXT_MATCH and score >= UNSAID_WORD_BELOW
    if in_doubt or not utterance.scripted:
        return False
    start, end = word.edges[0], word.edges[-1]
    frames = np.arange(start, end)
    # A sound that it shares with a neighbour is no sign of the word.
    beside = utterance.expected[
        [at for at in (start - 1, end) if 0 <= at < len(utterance.expected)]
    ]
    own = frames[~np.isin(utterance.expected[frames], beside)]
    fits = utterance.posteriorgram.posteriors[own, utterance.expected[own]]
    return 0 < len(own) <= len(word.phones) + 1 and bool(fits.mean() < UNSAID_WORD_POSTERIOR)


def _omitted(text: str, aligned: AlignedWord) -> Word:
    phones = [
        Phone(
            phone=without_stress(phone),
            ipa=to_ipa(phone),
            start_s=None,
            end_s=None,
            score=0,
            error="deleted",
        )
        for phone in aligned.phones
    ]
    return Word(text=text, start_s=None, end_s=None, score=0, error="omitted", phones=phones)


def _stress(utterance: AlignedUtterance, word: AlignedWord) -> Stress | None:
    expected = main_stress(word.phones)
    if expected is None:
        return None
    odds = np.array(
        [
            utterance.posteriorgram.stress[word.edges[place] : word.edges[place + 1]].mean()
            for place in vowel_places(word.phones)
        ]
    )
    odds[expected] += STRESS_MARGIN
    return Stress(expected=expected + 1, heard=int(odds.argmax()) + 1)
