"""From a recording's acoustic features to its report, or to the reason why it gets none."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

from wellheard.alignment.utterance import AlignedUtterance, Transcript
from wellheard.networks.features import AcousticFeatures
from wellheard.networks.transcriber import Transcription
from wellheard.pipeline.model import ScoringModel
from wellheard.pipeline.reporting import write_report
from wellheard.report import Report
from wellheard.scoring import refusal
from wellheard.text.words import TextWord


@dataclass(frozen=True)
class ReferenceText:
    typed: str
    words: list[TextWord]


def score_features(
    model: ScoringModel,
    features: AcousticFeatures,
    script: ReferenceText | None,
    transcribe: Callable[[], Sequence[Transcription]],
    duration_s: float,
) -> Report:
    """`transcribe` is slow, and is called only if there is no script or it does not fit."""
    posteriorgram = model.networks.phone_heads.posteriorgram(features.frames)
    if reason := refusal.sound_refusal(features, posteriorgram):
        return refuse(reason, duration_s)

    report = partial(write_report, model=model, duration_s=duration_s)
    if not script:
        transcript = Transcript.of(features, posteriorgram, transcribe(), model.bundle.folder)
        if reason := refusal.transcript_refusal(transcript):
            return refuse(reason, duration_s)
        return report(transcript.utterance, transcript=transcript.text)

    utterance = AlignedUtterance.of(features, posteriorgram, script.words, scripted=True)
    if utterance.text_match < refusal.SURE_TEXT_MATCH:
        transcript = Transcript.of(features, posteriorgram, transcribe(), model.bundle.folder)
        if reason := refusal.script_refusal(utterance, transcript):
            return refuse(reason, duration_s)
    return report(utterance, transcript=script.typed)


def refuse(reason: str, duration_s: float) -> Report:
    return Report.unscorable(reason, refusal.MESSAGES[reason], duration_s)
