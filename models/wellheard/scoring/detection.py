"""Mispronunciation detection: the odds that each phone was not the one expected, and what it was.

The phone recogniser supplies the evidence, because it was never taught to forgive an accent. The
scorer, which was, and the speaker's other tries at the same sound supply the prior.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import expit, logsumexp

from wellheard.alignment.rivals import changes_heard
from wellheard.alignment.spans import Indices, Rows
from wellheard.alignment.utterance import AlignedUtterance
from wellheard.networks.listener import HeardWord
from wellheard.scoring.scorer import ASPECTS, Predictions
from wellheard.scoring.substitutions import CLASSES, USUAL_ODDS, accepted_sounds, prior_odds
from wellheard.text.phones import PHONES, VOWELS

# The experts forgive a wrong vowel far more readily, so the scorer has less say on vowels.
SCORER_WEIGHTS = np.array([0.4 if phone in VOWELS else 1.0 for phone in PHONES])
HABIT_WEIGHT = 2.0
# For a sound that would make the word which the listener heard. Its doubt of the text's is added.
RIVAL_LOG_ODDS, MOST_RIVAL_LOG_ODDS = 2.0, 9.0
# What the log odds fall by for a speaker whom the experts would give full marks. One word says
# little about a speaker, so half of it applies at this many phones.
NATIVE_DISCOUNT, HALF_DISCOUNT_PHONES = 5.0, 12
NATIVE_ACCURACY_RANGE = (0.87, 0.97)
# A broad native accent is rated like a good learner's, so both get an allowance in a word that
# is surely heard. Only a share of it applies to the errors that are usual for learners.
ACCENT_ALLOWANCE, USUAL_ERROR_SHARE = 5.0, 0.2
NEAR_NATIVE_ACCURACY_RANGE = (0.83, 0.9)


@dataclass(frozen=True)
class Detection:
    """One row for each phone of the spoken words."""

    log_odds: Rows
    """Of an error. A phone is flagged above zero."""
    heard: Indices
    """If it was an error, which of the phone recogniser's classes it most likely was."""
    log_likelihoods: Rows
    allowance: Rows
    """How much more evidence an unusual error needs, as it may be only a native accent."""

    @property
    def probabilities(self) -> Rows:
        return np.asarray(expit(self.log_odds), np.float32)

    def of_rows(self, start: int, end: int) -> Detection:
        return Detection(*(column[start:end] for column in vars(self).values()))


def detect_errors(
    utterance: AlignedUtterance,
    log_likelihoods: Rows,
    heard: Sequence[HeardWord],
    predictions: Predictions,
    threshold: float,
) -> Detection:
    phones = utterance.phones
    accuracy = predictions.aspects[:, ASPECTS.index("accuracy")].mean()
    certainty = len(phones) / (len(phones) + HALF_DISCOUNT_PHONES)
    nativeness = certainty * np.interp(accuracy, NATIVE_ACCURACY_RANGE, (0, 1))
    near_native = certainty * np.interp(accuracy, NEAR_NATIVE_ACCURACY_RANGE, (0, 1))
    word_lengths = [len(word.phones) for word in utterance.alignment.spoken]
    surely_heard = np.repeat(np.exp([word.log_probability for word in heard]), word_lengths)
    allowance = (ACCENT_ALLOWANCE * near_native * surely_heard).astype(np.float32)

    accepted = accepted_sounds(utterance, sounds_native=bool(nativeness > 0))
    prior = np.log(prior_odds()[phones]) + _rival_log_odds(utterance, heard)
    wrong = np.where(accepted, -np.inf, log_likelihoods + prior)
    right = np.where(accepted, log_likelihoods, -np.inf)
    evidence = logsumexp(wrong, axis=1) - logsumexp(right, axis=1)

    # The mean of the other tries at the same phone, shrunk towards none as they get fewer.
    leaning = expit(evidence)
    others = np.bincount(phones, leaning)[phones] - leaning
    habit = others / np.bincount(phones)[phones]

    likeliest = wrong.argmax(axis=1)
    is_usual = prior_odds()[phones, likeliest] >= np.float32(USUAL_ODDS)
    log_odds = (
        evidence
        + SCORER_WEIGHTS[phones] * predictions.error_odds
        + HABIT_WEIGHT * habit
        - NATIVE_DISCOUNT * nativeness
        - allowance * np.where(is_usual, USUAL_ERROR_SHARE, 1)
    )
    return Detection(
        (log_odds - threshold).astype(np.float32), likeliest, log_likelihoods, allowance
    )


def _rival_log_odds(utterance: AlignedUtterance, heard: Sequence[HeardWord]) -> Rows:
    """A row for each phone, and a column for each of `CLASSES`."""
    found = np.zeros((len(utterance.phones), len(CLASSES)), np.float32)
    first = 0
    for word, heard_word in zip(utterance.alignment.spoken, heard, strict=True):
        log_odds = min(RIVAL_LOG_ODDS - heard_word.log_probability, MOST_RIVAL_LOG_ODDS)
        for change in changes_heard(word.phones, heard_word):
            if not change.is_added:
                found[first + change.place, CLASSES.index(change.heard)] = log_odds
        first += len(word.phones)
    return found
