"""The chance that a listener would catch each word."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from wellheard.alignment.spans import Rows
from wellheard.alignment.utterance import AlignedUtterance
from wellheard.measures.catalogue import Measures
from wellheard.networks.listener import HeardWord
from wellheard.scoring.detection import Detection
from wellheard.scoring.phone_features import PhoneFeatures
from wellheard.text.lexicon import is_listed
from wellheard.text.readings import plain

# Whisper's log probability of a word, and the percentage of listeners who would write it down.
LOG_PROBABILITIES = (-14, -9, -7, -5, -3, -1, 0)
PERCENT_CAUGHT = (4, 18, 31, 46, 63, 86, 99)
# Whisper doubts a rare word however well it is said, so the word's sounds get a say too.
CLEAN_WORD_SHARE_OF_DOUBT = 0.6
DOUBT_FOR_A_WRONG_PHONE = 0.6
# In a transcript, Whisper has already picked the word that it doubts least.
TRANSCRIPT_DOUBT_FACTOR = 2.5
# There, a word that no dictionary has is a name if it was sure, and otherwise only sounds.
UNLISTED_DOUBT_FACTOR = 3.0

# A word is mispronounced below the first, or below the second if another word was clearly heard.
MISSED_BELOW = 40
MISHEARD_BELOW = 60
# In a transcript, a word that Whisper doubts this much may not be the one that was meant.
GUESSED_WORD_BELOW = -0.7
GUESSED_TRANSCRIPT_BELOW = 70


def words_are_guessed(measures: Measures, scripted: bool) -> bool:
    return not scripted and measures["words_understood"] < GUESSED_TRANSCRIPT_BELOW


def sparing_guessed_words(
    detection: Detection, heard: Sequence[HeardWord], features: PhoneFeatures
) -> Detection:
    """No phone is flagged in a word that the speaker may not have meant."""
    guessed = np.array([word.log_probability < GUESSED_WORD_BELOW for word in heard])
    highest = np.where(guessed[features.words], 0, np.inf).astype(np.float32)
    return replace(detection, log_odds=np.minimum(detection.log_odds, highest))


def percent_understood(
    utterance: AlignedUtterance,
    heard: Sequence[HeardWord],
    detection: Detection,
    features: PhoneFeatures,
) -> Rows:
    """For each spoken word, from 0 to 100."""
    doubt = -np.array([word.log_probability for word in heard])
    if not utterance.scripted:
        is_word = [_is_word(word.text) for word in utterance.spoken_text]
        doubt *= TRANSCRIPT_DOUBT_FACTOR * np.where(is_word, 1, UNLISTED_DOUBT_FACTOR)
    wrong_phones = np.bincount(features.words, detection.probabilities)
    doubt *= np.interp(wrong_phones, [0, 1], [CLEAN_WORD_SHARE_OF_DOUBT, 1])
    doubt += DOUBT_FOR_A_WRONG_PHONE * wrong_phones
    return np.asarray(np.interp(-doubt, LOG_PROBABILITIES, PERCENT_CAUGHT), np.float32)


def _is_word(text: str) -> bool:
    return not text.isalpha() or is_listed(plain(text))
