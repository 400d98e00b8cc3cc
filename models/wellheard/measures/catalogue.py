"""What each measure is called, what it means, and which way is better."""

from dataclasses import dataclass
from typing import Literal

from wellheard.report import MeasureGroup

type Measures = dict[str, float]


@dataclass(frozen=True)
class Measure:
    label: str
    group: MeasureGroup
    unit: str
    direction: Literal[1, -1]
    """1 if more is better. A coefficient of the other sign would give backwards advice."""
    meaning: str


PAPER_MEASURES = {
    "articulation_rate": Measure(
        "Articulation rate", "temporal", "syllables/s", 1, "Speed of speech, pauses left out"
    ),
    "pause_ratio": Measure(
        "Pause ratio", "temporal", "pauses/s", -1, "How often the speaker falls silent"
    ),
    "max_posterior": Measure(
        "Distinctness", "phonological", "probability", 1, "How clearly each sound is one sound"
    ),
    "inverse_posterior_gap": Measure(
        "Closeness to natives",
        "phonological",
        "1/distance",
        1,
        "How close the sounds are to native speakers' versions of them",
    ),
    "pitch_variation": Measure(
        "Pitch variation", "melodic", "semitones", 1, "How far the voice rises and falls"
    ),
    "intensity_variation": Measure(
        "Loudness variation", "melodic", "ratio", 1, "The contrast of strong and weak sounds"
    ),
}

MEASURES = PAPER_MEASURES | {
    "words_understood": Measure(
        "Words understood", "phonological", "percent", 1, "How many words a listener would catch"
    ),
    "phone_accuracy": Measure(
        "Sound accuracy", "phonological", "points", 1, "How experts would rate the sounds, of 100"
    ),
    "fluency": Measure(
        "Flow", "temporal", "points", 1, "How experts would rate the flow of speech, of 100"
    ),
    "prosody": Measure(
        "Rhythm and tune", "melodic", "points", 1, "How experts would rate the intonation, of 100"
    ),
    "speech_rate": Measure(
        "Speech rate", "temporal", "syllables/s", 1, "Speed of speech, hesitations included"
    ),
    "run_length": Measure(
        "Length of runs", "temporal", "syllables", 1, "How much is said between two pauses"
    ),
    "long_pauses": Measure(
        "Long pauses", "temporal", "per minute", -1, "Long silences in the middle of a sentence"
    ),
    "filled_pauses": Measure(
        "Fillers and restarts", "temporal", "per minute", -1, "Ums, repeats and false starts"
    ),
}
