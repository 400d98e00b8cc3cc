"""The trained half of the pipeline: from what was heard to a report, or a reason to give none."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from wellheard.acoustics.hearing import Hearing
from wellheard.acoustics.transcriber import Transcription
from wellheard.phones.text import TextWord, read_transcript
from wellheard.reading import Reading
from wellheard.report import Report
from wellheard.scoring import refusal
from wellheard.scoring.regression import Regression
from wellheard.scoring.reporting import write_report
from wellheard.scoring.trained import TrainedModels


@dataclass(frozen=True)
class Script:
    typed: str
    words: list[TextWord]


def examine(
    models: TrainedModels,
    regression: Regression,
    hearing: Hearing,
    script: Script | None,
    transcribe: Callable[[], Sequence[Transcription]],
    duration_s: float,
) -> Report:
    """`transcribe` is slow, and is called only if there is no script or it does not fit."""
    posteriorgram = models.phone_heads.posteriorgram(hearing.frames)
    if reason := refusal.sound_refusal(hearing, posteriorgram):
        return refuse(reason, duration_s)

    if script:
        reading = Reading.of(hearing, posteriorgram, script.words, scripted=True)
        if reading.text_match >= models.least_text_match:
            return write_report(reading, models, regression, script.typed, duration_s)

    transcriptions = transcribe()
    transcript = " ".join(window.text for window in transcriptions).strip()
    words = read_transcript(transcript)
    reading = Reading.of(hearing, posteriorgram, words, scripted=False)
    if refusal.is_another_language(transcriptions, reading):
        return refuse("not_english", duration_s)
    if script:
        return refuse("off_script", duration_s)
    if reading.is_empty or all(map(reading.is_filler, reading.text)):
        return refuse("no_speech", duration_s)
    if len(reading.text) < len(words):
        transcript = " ".join(_punctuated(word) for word in reading.text)
    return write_report(reading, models, regression, transcript, duration_s)


def refuse(reason: str, duration_s: float) -> Report:
    return Report.unscorable(reason, refusal.MESSAGES[reason], duration_s)


def _punctuated(word: TextWord) -> str:
    return word.text + ("." if word.ends_sentence else "," if word.ends_clause else "")
