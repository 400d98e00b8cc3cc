"""Decides when a recording should get no score, and tells the learner why."""

import numpy as np
from rapidfuzz.distance import Levenshtein

from wellheard.alignment.utterance import AlignedUtterance, Transcript
from wellheard.audio.speech import FRAME_S
from wellheard.networks.features import AcousticFeatures
from wellheard.networks.posteriorgram import Posteriorgram
from wellheard.text.phones import SILENCE, without_stress

MESSAGES = {
    "no_speech": "We could not hear any speech. Check your microphone and try again.",
    "too_noisy": "There is too much noise to hear you well. Try again in a quieter place.",
    "not_english": "This does not sound like English. Please try again in English.",
    "off_script": "We could not match this to the text. Check that it is the right text, "
    "and try again a little more slowly.",
}

FEWEST_SPEECH_FRAMES = 5
SURE_SPEECH_POSTERIOR = 0.95
# Loud speech stands this far above the background when the two have about the same power.
LEAST_CONTRAST_DB = 8.0
# Together, these two refuse about one in 200 of speechocean762's sentences.
LEAST_ENGLISH_PROBABILITY = 0.01
LEAST_ENGLISH_EVIDENCE_PER_S = 0.002
ENOUGH_SPEECH_S = 15
# About 2% of learners' readings match their text less than this, and are checked with Whisper.
SURE_TEXT_MATCH = 0.27
LEAST_SCRIPT_EVIDENCE = 0.055


def sound_refusal(features: AcousticFeatures, posteriorgram: Posteriorgram) -> str | None:
    is_speech = posteriorgram.is_speech
    sure = 1 - posteriorgram.posteriors[:, SILENCE] > SURE_SPEECH_POSTERIOR
    if sure.sum() < FEWEST_SPEECH_FRAMES:
        return "no_speech"
    background_db = np.percentile(features.intensity_db, 5)
    if np.percentile(features.intensity_db[is_speech], 90) - background_db < LEAST_CONTRAST_DB:
        return "too_noisy"
    return None


def transcript_refusal(transcript: Transcript) -> str | None:
    utterance = transcript.utterance
    if _is_another_language(transcript):
        return "not_english"
    if utterance.is_empty or not utterance.word_count:
        return "no_speech"
    return None


def script_refusal(utterance: AlignedUtterance, transcript: Transcript) -> str | None:
    """A weak reader matches the text badly, but the transcript no better, and the two are alike."""
    if _is_another_language(transcript):
        return "not_english"
    likeness = Levenshtein.normalized_similarity(_phones(utterance), _phones(transcript.utterance))
    evidence = utterance.text_match * (likeness + 0.05) / (transcript.utterance.text_match + 0.5)
    return "off_script" if evidence < LEAST_SCRIPT_EVIDENCE else None


def _is_another_language(transcript: Transcript) -> bool:
    """Whisper often doubts a learner's English, so its doubt counts most where its English
    transcript also fits badly, and where there was much speech to judge from."""
    english, utterance = transcript.english_probability, transcript.utterance
    evidence = english * (utterance.text_match + 0.05)
    speech_s = min(utterance.posteriorgram.is_speech.sum() * FRAME_S, ENOUGH_SPEECH_S)
    return bool(
        english < LEAST_ENGLISH_PROBABILITY or evidence < LEAST_ENGLISH_EVIDENCE_PER_S * speech_s
    )


def _phones(utterance: AlignedUtterance) -> list[str]:
    return [without_stress(phone) for word in utterance.text for phone in word.pronunciations[0]]
