"""Decides when a recording should get no score, and tells the learner why."""

from collections.abc import Sequence

import numpy as np
from rapidfuzz.distance import Levenshtein

from wellheard.alignment.utterance import AlignedUtterance, Transcript
from wellheard.audio.speech import FRAME_S
from wellheard.measures.catalogue import Measures
from wellheard.networks.features import AcousticFeatures
from wellheard.networks.posteriorgram import Posteriorgram
from wellheard.report import Report
from wellheard.scoring.regression import FEWEST_WORDS
from wellheard.text.phones import SILENCE, without_stress
from wellheard.text.words import TextWord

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
# Whisper often doubts a learner's English in a short sentence, and seldom in a long one.
LEAST_ENGLISH_PROBABILITY_PER_S = 0.0025
ENOUGH_SPEECH_S = 15
# A lesser doubt counts too, if the speech also makes no sense as English.
DOUBTFUL_ENGLISH_PROBABILITY = 0.05
MEANINGLESS_ACCURACY = 10
# About 2% of learners' readings match their text less than this, and are checked with Whisper.
SURE_TEXT_MATCH = 0.27
LEAST_SCRIPT_EVIDENCE = 0.055
LEAST_DENSITY = 0.6
LONGEST_LONE_WORD_S = 4


def refuse(reason: str, duration_s: float) -> Report:
    return Report.unscorable(reason, MESSAGES[reason], duration_s)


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


def is_foreign_and_meaningless(transcript: Transcript, measures: Measures) -> bool:
    is_doubtful = transcript.english_probability < DOUBTFUL_ENGLISH_PROBABILITY
    return is_doubtful and measures.get("phone_accuracy", 100) < MEANINGLESS_ACCURACY


def is_in_doubt(utterance: AlignedUtterance) -> bool:
    """Whether the speech should be transcribed, to see if it is a reading of the text at all."""
    # A long text holds enough short words to piece any speech together, by skipping the rest.
    is_scattered = len(utterance.spoken_text) < LEAST_DENSITY * len(_attempted(utterance))
    return utterance.text_match < SURE_TEXT_MATCH or is_scattered


def script_refusal(utterance: AlignedUtterance, transcript: Transcript) -> str | None:
    """A weak reader matches the text badly, but the transcript no better, and the two are alike."""
    # A word or two, said as other words, is a mistake to report and no reason to refuse.
    words = len(utterance.text)
    is_brief = words < FEWEST_WORDS and _speech_s(utterance) < LONGEST_LONE_WORD_S * words
    if is_brief and transcript.utterance.word_count < words + FEWEST_WORDS:
        return None
    if _is_another_language(transcript):
        return "not_english"
    likeness = Levenshtein.normalized_similarity(_phones(utterance), _phones(transcript.utterance))
    evidence = utterance.text_match * (likeness + 0.05) / (transcript.utterance.text_match + 0.5)
    if evidence >= LEAST_SCRIPT_EVIDENCE:
        return None
    is_doubtful = transcript.english_probability < DOUBTFUL_ENGLISH_PROBABILITY
    return "not_english" if is_doubtful else "off_script"


def _is_another_language(transcript: Transcript) -> bool:
    speech_s = min(_speech_s(transcript.utterance), ENOUGH_SPEECH_S)
    return transcript.english_probability < LEAST_ENGLISH_PROBABILITY_PER_S * speech_s


def _phones(utterance: AlignedUtterance) -> list[str]:
    return [
        without_stress(phone) for word in _attempted(utterance) for phone in word.pronunciations[0]
    ]


def _attempted(utterance: AlignedUtterance) -> Sequence[TextWord]:
    """The text from the first word that was found to the last."""
    found = [place for place, word in enumerate(utterance.alignment.words) if word.edges]
    return utterance.text[found[0] : found[-1] + 1] if found else []


def _speech_s(utterance: AlignedUtterance) -> float:
    return float(utterance.posteriorgram.is_speech.sum()) * FRAME_S
