"""Measures and scores a reading, and writes its report."""

from itertools import pairwise
from statistics import mean

import numpy as np

from wellheard.advice import advise
from wellheard.alignment.utterance import AlignedUtterance
from wellheard.audio.speech import FRAME_S
from wellheard.measures.extractor import direct_measures
from wellheard.measures.temporal import sounding_stretches
from wellheard.pipeline.model import ScoringModel
from wellheard.report import Pause, PitchTrack, Report, Scores, Word
from wellheard.scoring.aspects import aspect_points, learned_measures, words_are_guessed
from wellheard.scoring.phone_features import describe_phones
from wellheard.scoring.regression import FEWEST_WORDS
from wellheard.scoring.scorer import predict_scores
from wellheard.scoring.words import describe_words

MOST_PITCH_POINTS = 1500


def write_report(
    utterance: AlignedUtterance,
    model: ScoringModel,
    transcript: str,
    duration_s: float,
) -> Report:
    models, regression, extractor = model.networks, model.regression, model.bundle.extractor
    predictions = predict_scores(models.scorers, describe_phones(utterance))
    measures = direct_measures(utterance, models.panel)
    points = aspect_points(predictions, measures)
    measures |= learned_measures(points)
    measures = {name: round(value, 4) for name, value in measures.items()}

    words = describe_words(utterance, predictions, models.error_threshold)
    text = [word for word in utterance.text if not utterance.is_filler(word)]
    spoken = [word for word in words if word.error not in ("omitted", "inserted")]
    comprehensibility = None
    if utterance.word_count >= FEWEST_WORDS:
        comprehensibility = regression.apply(measures, extractor, utterance.word_count)

    pauses = _pauses(utterance)
    return Report(
        status="scored",
        duration_s=duration_s,
        transcript=transcript,
        words_guessed=words_are_guessed(measures, utterance.scripted),
        comprehensibility=comprehensibility,
        scores=_scores(points, spoken, completeness=len(spoken) / len(text)),
        words=words,
        pauses=pauses,
        pitch=_pitch_track(utterance, duration_s),
        advice=advise(
            words,
            pauses,
            comprehensibility,
            measures,
            text=text,
            regression=regression,
            functional_load=model.functional_load,
            scripted=utterance.scripted,
        ),
        measures=measures,
        extractor=extractor,
    )


def _scores(points: dict[str, float], spoken: list[Word], completeness: float) -> Scores:
    # The experts overlook a native's one slip, but full marks beside a flagged phone would puzzle.
    phones = [phone for word in spoken for phone in word.phones if phone.error != "inserted"]
    ceiling = mean([phone.score for phone in phones] or [0])
    return Scores(
        overall=round(min(points["overall"], ceiling) * completeness),
        accuracy=round(min(points["accuracy"], ceiling)),
        fluency=round(points["fluency"]),
        prosody=round(points["prosody"]),
        completeness=round(100 * completeness),
    )


def _pauses(utterance: AlignedUtterance) -> list[Pause]:
    features = utterance.features
    stretches = sounding_stretches(features, utterance.posteriorgram.is_speech)
    return [
        Pause(start_s=features.end_s(end), end_s=features.start_s(start))
        for (_, end), (start, _) in pairwise(stretches)
    ]


def _pitch_track(utterance: AlignedUtterance, duration_s: float) -> PitchTrack:
    features = utterance.features
    hertz = np.zeros(round(duration_s / FRAME_S) + 1, int)
    frames = np.round(features.starts_s / FRAME_S).astype(int)
    hertz[frames] = features.pitch_hz.round() * utterance.posteriorgram.is_speech
    step = len(hertz) // MOST_PITCH_POINTS + 1
    values = [value or None for value in hertz[::step].tolist()]
    return PitchTrack(step_s=round(step * FRAME_S, 2), hertz=values)
