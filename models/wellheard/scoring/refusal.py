"""Decides when a recording should get no score, and tells the learner why."""

from collections.abc import Sequence

import numpy as np

from wellheard.acoustics.hearing import Hearing
from wellheard.acoustics.posteriorgram import Posteriorgram
from wellheard.acoustics.speech import FRAME_S
from wellheard.acoustics.transcriber import Transcription
from wellheard.phones.inventory import SILENCE
from wellheard.reading import Reading

MESSAGES = {
    "no_speech": "We could not hear any speech. Check your microphone and try again.",
    "too_noisy": "There is too much noise to hear you well. Try again in a quieter place.",
    "not_english": "This does not sound like English. Please try again in English.",
    "off_script": "This does not sound like the text. Please read the text as it is written.",
}

FEWEST_SPEECH_FRAMES = 5
SURE_SPEECH_POSTERIOR = 0.95
# Loud speech stands this far above the background when the two have about the same power.
LEAST_CONTRAST_DB = 8.0
# Together, these two refuse about one in 200 of speechocean762's sentences.
LEAST_ENGLISH_PROBABILITY = 0.01
LEAST_ENGLISH_EVIDENCE_PER_S = 0.002
ENOUGH_SPEECH_S = 15


def sound_refusal(hearing: Hearing, posteriorgram: Posteriorgram) -> str | None:
    is_speech = posteriorgram.is_speech
    sure = 1 - posteriorgram.posteriors[:, SILENCE] > SURE_SPEECH_POSTERIOR
    if sure.sum() < FEWEST_SPEECH_FRAMES:
        return "no_speech"
    background_db = np.percentile(hearing.intensity_db, 5)
    if np.percentile(hearing.intensity_db[is_speech], 90) - background_db < LEAST_CONTRAST_DB:
        return "too_noisy"
    return None


def is_another_language(transcriptions: Sequence[Transcription], transcribed: Reading) -> bool:
    """Whisper often doubts a learner's English, so its doubt counts most where its English
    transcript also fits badly, and where there was much speech to judge from."""
    english = np.median([window.english_probability for window in transcriptions])
    evidence = english * (transcribed.text_match + 0.05)
    speech_s = min(transcribed.posteriorgram.is_speech.sum() * FRAME_S, ENOUGH_SPEECH_S)
    return bool(
        english < LEAST_ENGLISH_PROBABILITY or evidence < LEAST_ENGLISH_EVIDENCE_PER_S * speech_s
    )
