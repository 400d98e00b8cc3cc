"""All that the networks make of an aligned utterance, and the measures that follow from it."""

from dataclasses import dataclass, replace

import numpy as np

from wellheard.alignment.insertions import Insertion, find_insertions
from wellheard.alignment.spans import Rows
from wellheard.alignment.utterance import AlignedUtterance
from wellheard.measures.catalogue import Measures
from wellheard.measures.extractor import direct_measures
from wellheard.measures.phonological import Panel
from wellheard.networks.listener import HeardWord, WordListener
from wellheard.scoring.aspects import aspect_points
from wellheard.scoring.detection import Detection, detect_errors
from wellheard.scoring.intelligibility import percent_understood, sparing_guessed_words
from wellheard.scoring.phone_features import PhoneFeatures, describe_phones
from wellheard.scoring.scorer import Predictions, predict_scores
from wellheard.scoring.trained import PhoneNetworks, Scorers


@dataclass(frozen=True)
class Recognition:
    """What the phone networks and the listener hear, before any of it is scored."""

    utterance: AlignedUtterance
    log_likelihoods: Rows
    heard: list[HeardWord]
    features: PhoneFeatures

    @classmethod
    def of(
        cls, utterance: AlignedUtterance, networks: PhoneNetworks, listener: WordListener
    ) -> Recognition:
        halves, lengths = utterance.segments()
        log_likelihoods = networks.recogniser.log_likelihoods(halves, lengths)
        heard = utterance.heard_by(listener)
        if not utterance.scripted:
            # A transcript's words are what was heard, so no other can have been heard instead.
            heard = [replace(word, rival=None) for word in heard]
        features = describe_phones(utterance, networks.ctc_head, halves, log_likelihoods, heard)
        return cls(utterance, log_likelihoods, heard, features)


@dataclass(frozen=True)
class Analysis:
    utterance: AlignedUtterance
    heard: list[HeardWord]
    understood: Rows
    """Like `heard`, one for each spoken word."""
    insertions: dict[int, list[Insertion]]
    predictions: Predictions
    detection: Detection
    points: dict[str, float]
    """From 0 to 100, for each of the scorer's aspects."""
    measures: Measures

    @classmethod
    def of(
        cls, recognition: Recognition, scorers: Scorers, panel: Panel, threshold: float
    ) -> Analysis:
        utterance, heard, features = recognition.utterance, recognition.heard, recognition.features
        predictions = predict_scores(scorers.read if utterance.scripted else scorers.free, features)
        detection = detect_errors(
            utterance, recognition.log_likelihoods, heard, predictions, threshold
        )
        understood = percent_understood(utterance, heard, detection, features)
        if not utterance.scripted:
            detection = sparing_guessed_words(detection, heard, features)

        insertions = find_insertions(utterance)
        measures = direct_measures(utterance, insertions, panel)
        # Longer words carry more of the message, and fillers none.
        weights = np.bincount(features.words) * [
            1e-6 if utterance.is_filler(word) else 1 for word in utterance.spoken_text
        ]
        measures["words_understood"] = float(np.average(understood, weights=weights))
        points = aspect_points(utterance, predictions, measures)
        measures |= {
            "phone_accuracy": points["accuracy"],
            "fluency": points["fluency"],
            "prosody": points["prosody"],
        }
        measures = {name: round(value, 4) for name, value in measures.items()}
        return cls(
            utterance, heard, understood, insertions, predictions, detection, points, measures
        )
