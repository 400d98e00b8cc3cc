"""Measures and scores a reading, and writes its report."""

from itertools import pairwise

import numpy as np

from wellheard.acoustics.speech import FRAME_S
from wellheard.measures.extractor import direct_measures
from wellheard.measures.temporal import sounding_stretches
from wellheard.reading import Reading
from wellheard.report import Pause, PitchTrack, Report, Scores
from wellheard.scoring.advice import advise
from wellheard.scoring.evidence import gather_evidence
from wellheard.scoring.regression import Regression
from wellheard.scoring.scorer import judge
from wellheard.scoring.trained import TrainedModels
from wellheard.scoring.words import describe_words

FEWEST_WORDS_FOR_COMPREHENSIBILITY = 3
MOST_PITCH_POINTS = 1500


def write_report(
    reading: Reading,
    models: TrainedModels,
    regression: Regression,
    transcript: str,
    duration_s: float,
) -> Report:
    judgement = judge(models.scorers, gather_evidence(reading))
    measures = direct_measures(reading, models.panel) | judgement.measures()
    measures = {name: round(value, 4) for name, value in measures.items()}

    spoken = len(reading.alignment.spoken)
    comprehensibility = None
    if spoken >= FEWEST_WORDS_FOR_COMPREHENSIBILITY:
        comprehensibility = regression.apply(measures, models.extractor)
    completeness = spoken / len(reading.text)
    points = judgement.points()
    points["overall"] *= completeness
    points["completeness"] = 100 * completeness

    words = describe_words(reading, judgement, models.error_threshold)
    pauses = _pauses(reading)
    return Report(
        status="scored",
        duration_s=duration_s,
        transcript=transcript,
        comprehensibility=comprehensibility,
        scores=Scores(**{name: round(value) for name, value in points.items()}),
        words=words,
        pauses=pauses,
        pitch=_pitch_track(reading, duration_s),
        advice=advise(
            words, pauses, comprehensibility, measures, text=reading.text, regression=regression
        ),
        measures=measures,
        extractor=models.extractor,
    )


def _pauses(reading: Reading) -> list[Pause]:
    hearing = reading.hearing
    stretches = sounding_stretches(hearing, reading.posteriorgram.is_speech)
    return [
        Pause(start_s=hearing.end_s(end), end_s=hearing.start_s(start))
        for (_, end), (start, _) in pairwise(stretches)
    ]


def _pitch_track(reading: Reading, duration_s: float) -> PitchTrack:
    hearing = reading.hearing
    hertz = np.zeros(round(duration_s / FRAME_S) + 1, int)
    frames = np.round(hearing.starts_s / FRAME_S).astype(int)
    hertz[frames] = hearing.pitch_hz.round() * reading.posteriorgram.is_speech
    step = len(hertz) // MOST_PITCH_POINTS + 1
    values = [value or None for value in hertz[::step].tolist()]
    return PitchTrack(step_s=round(step * FRAME_S, 2), hertz=values)
