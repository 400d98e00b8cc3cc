"""Writes the report on an utterance that has been analysed."""

from itertools import pairwise
from statistics import mean

import numpy as np

from wellheard.advice.ranking import advise
from wellheard.alignment.utterance import AlignedUtterance
from wellheard.audio.speech import FRAME_S
from wellheard.measures.temporal import sounding_stretches
from wellheard.pipeline.model import ScoringModel
from wellheard.pipeline.request import Recording
from wellheard.report import Pause, PitchTrack, Report, Scores, Word
from wellheard.scoring.analysis import Analysis
from wellheard.scoring.intelligibility import words_are_guessed
from wellheard.scoring.regression import FEWEST_WORDS
from wellheard.scoring.words import describe_words
from wellheard.text.word_parts import with_word_parts

LEAST_COMPLETENESS = 0.5
MOST_PITCH_POINTS = 1500


def write_report(
    analysis: Analysis, model: ScoringModel, recording: Recording, transcript: str
) -> Report:
    utterance, measures, extractor = analysis.utterance, analysis.measures, model.bundle.extractor
    words = describe_words(analysis, model.functional_load, recording.accent)
    text = [word for word in utterance.text if not utterance.is_filler(word)]
    spoken = [word for word in words if word.error not in ("omitted", "inserted")]
    completeness = len(spoken) / len(text)
    comprehensibility = message = None
    if completeness < LEAST_COMPLETENESS:
        message = (
            f"We heard only {len(spoken)} of the text's {len(text)} words, which is too few for a "
            "score from 1 to 9. Read the whole text and try again."
        )
    elif utterance.word_count >= FEWEST_WORDS:
        comprehensibility = model.regression.apply(measures, extractor, utterance.word_count)

    pauses = _pauses(utterance)
    report = Report(
        status="scored",
        message=message,
        duration_s=recording.duration_s,
        transcript=transcript,
        words_guessed=words_are_guessed(measures, utterance.scripted),
        comprehensibility=comprehensibility,
        scores=_scores(analysis.points, spoken, completeness),
        words=words,
        pauses=pauses,
        pitch=_pitch_track(utterance, recording.duration_s),
        advice=advise(
            words,
            pauses,
            comprehensibility,
            measures,
            text=text,
            regression=model.regression,
            functional_load=model.functional_load,
            scripted=utterance.scripted,
        ),
        measures=measures,
        extractor=extractor,
    )
    return with_word_parts(report, utterance.text)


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
