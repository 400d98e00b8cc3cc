"""Measures and scores a reading, and writes its report."""

from itertools import pairwise
from statistics import mean

import numpy as np

from wellheard.acoustics.speech import FRAME_S
from wellheard.measures.extractor import direct_measures
from wellheard.measures.temporal import sounding_stretches
from wellheard.reading import Reading
from wellheard.report import Pause, PitchTrack, Report, Scores, Word
from wellheard.scoring.advice import advise
from wellheard.scoring.aspects import aspect_points, learned_measures, words_are_guessed
from wellheard.scoring.evidence import gather_evidence
from wellheard.scoring.regression import FEWEST_WORDS, Regression
from wellheard.scoring.scorer import judge
from wellheard.scoring.trained import TrainedModels
from wellheard.scoring.words import describe_words

MOST_PITCH_POINTS = 1500


def write_report(
    reading: Reading,
    models: TrainedModels,
    regression: Regression,
    transcript: str,
    duration_s: float,
) -> Report:
    judgement = judge(models.scorers, gather_evidence(reading))
    measures = direct_measures(reading, models.panel)
    points = aspect_points(judgement, measures)
    measures |= learned_measures(points)
    measures = {name: round(value, 4) for name, value in measures.items()}

    words = describe_words(reading, judgement, models.error_threshold)
    text = [word for word in reading.text if not reading.is_filler(word)]
    spoken = [word for word in words if word.error not in ("omitted", "inserted")]
    comprehensibility = None
    if reading.word_count >= FEWEST_WORDS:
        comprehensibility = regression.apply(measures, models.extractor, reading.word_count)

    pauses = _pauses(reading)
    return Report(
        status="scored",
        duration_s=duration_s,
        transcript=transcript,
        words_guessed=words_are_guessed(measures, reading.scripted),
        comprehensibility=comprehensibility,
        scores=_scores(points, spoken, completeness=len(spoken) / len(text)),
        words=words,
        pauses=pauses,
        pitch=_pitch_track(reading, duration_s),
        advice=advise(
            words,
            pauses,
            comprehensibility,
            measures,
            text=text,
            regression=regression,
            scripted=reading.scripted,
        ),
        measures=measures,
        extractor=models.extractor,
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
