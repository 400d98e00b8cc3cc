"""The trained half of the pipeline: from what was heard to a report, or a reason to give none."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

from wellheard.acoustics.hearing import Hearing
from wellheard.acoustics.transcriber import Transcription
from wellheard.phones.text import TextWord
from wellheard.reading import Reading, Transcript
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

    report = partial(write_report, models=models, regression=regression, duration_s=duration_s)
    if not script:
        transcript = Transcript.of(hearing, posteriorgram, transcribe())
        if reason := refusal.transcript_refusal(transcript):
            return refuse(reason, duration_s)
        return report(transcript.reading, transcript=transcript.text)

    reading = Reading.of(hearing, posteriorgram, script.words, scripted=True)
    if reading.text_match < refusal.SURE_TEXT_MATCH:
        transcript = Transcript.of(hearing, posteriorgram, transcribe())
        if reason := refusal.script_refusal(reading, transcript):
            return refuse(reason, duration_s)
    return report(reading, transcript=script.typed)


def refuse(reason: str, duration_s: float) -> Report:
    return Report.unscorable(reason, refusal.MESSAGES[reason], duration_s)
