"""The report's phones: whether each was wrong, what was heard instead, and how much it matters."""

from dataclasses import dataclass

import numpy as np

from wellheard.alignment.forced import AlignedWord
from wellheard.networks.features import AcousticFeatures
from wellheard.report import Accent, Alternative, Phone, Severity
from wellheard.scoring.detection import Detection
from wellheard.scoring.scorer import Predictions, percent
from wellheard.scoring.substitutions import CLASSES
from wellheard.text.functional_load import FunctionalLoad
from wellheard.text.ipa import phone_ipa, word_ipa
from wellheard.text.phones import PHONES, SILENCE, without_stress

HIGHEST_SCORE: dict[Severity, int] = {"slight": 94, "serious": 84}
# An error is serious when it is this sure, in log odds, and its harm reaches this much.
SURE_LOG_ODDS = 2.2
SERIOUS_HARM = 0.7
ANOTHER_WORD_HARM = 0.35
WEAK_VOWEL_SHARE_OF_LOAD = 0.4
ADDED_OR_DROPPED_LOAD = 0.25
ALTERNATIVES = 5


@dataclass(frozen=True)
class ScoredWord:
    """One spoken word's share of an analysis."""

    text: str
    aligned: AlignedWord
    predictions: Predictions
    detection: Detection
    understood: float


@dataclass(frozen=True)
class PhoneWriter:
    features: AcousticFeatures
    functional_load: FunctionalLoad
    accent: Accent

    def phones(self, word: ScoredWord) -> list[Phone]:
        symbols = word_ipa(word.text, word.aligned.phones, self.accent)
        return [self._phone(word, place, ipa) for place, ipa in enumerate(symbols)]

    def severity(self, word: ScoredWord, start: int, end: int, heard: str | None) -> Severity:
        """Of saying `heard` for the word's phones from `start` to `end`: one, or none if added."""
        said = [without_stress(phone) for phone in word.aligned.phones]
        load = ADDED_OR_DROPPED_LOAD
        if heard and start < end:
            is_weak = word.aligned.phones[start].endswith("0")
            load = self.functional_load(said[start], heard)
            load *= WEAK_VOWEL_SHARE_OF_LOAD if is_weak else 1
        said[start:end] = [heard] if heard else []
        harm = load + ANOTHER_WORD_HARM * self.functional_load.is_word(said)
        return "serious" if harm + (1 - word.understood / 100) >= SERIOUS_HARM else "slight"

    def _phone(self, word: ScoredWord, place: int, ipa: str) -> Phone:
        detection, score = word.detection, percent(word.predictions.phone[place])
        probabilities = np.exp(detection.log_likelihoods[place, :SILENCE])
        phone = Phone(
            phone=without_stress(word.aligned.phones[place]),
            ipa=ipa,
            start_s=self.features.start_s(word.aligned.edges[place]),
            end_s=self.features.end_s(word.aligned.edges[place + 1]),
            score=score,
            alternatives=[
                Alternative(
                    phone=PHONES[column], probability=round(float(probabilities[column]), 3)
                )
                for column in np.argsort(-probabilities)[:ALTERNATIVES]
            ],
        )
        if detection.log_odds[place] <= 0:
            return phone
        heard = CLASSES[detection.heard[place]]
        is_sure = detection.log_odds[place] >= SURE_LOG_ODDS
        severity = self.severity(word, place, place + 1, heard) if is_sure else "slight"
        verdict = {
            "score": min(score, HIGHEST_SCORE[severity]),
            "error": "substituted" if heard else "deleted",
            "heard": heard,
            "heard_ipa": heard and phone_ipa(heard, self.accent),
            "severity": severity,
        }
        return phone.model_copy(update=verdict)
