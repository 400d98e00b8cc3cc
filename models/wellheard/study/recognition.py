"""Counts the phone confusions in a study's recordings, by the recogniser and by Wellheard."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from wellheard.audio.decoding import decode
from wellheard.confusions.alignment import compare_transcript
from wellheard.confusions.costs import Costs
from wellheard.confusions.counts import Source, Tally, tally_listener, tally_report
from wellheard.errors import AudioError, TextError
from wellheard.networks.recogniser import Recogniser
from wellheard.networks.runtime import side_by_side
from wellheard.pipeline.assessor import Assessor
from wellheard.report import Report
from wellheard.study.inputs import Recording
from wellheard.study.observations import Observation, StudyData
from wellheard.text.words import read_text

RECORDINGS_AT_ONCE = 32


@dataclass(frozen=True)
class _Outcome:
    recording: Recording
    tallies: dict[Source, Tally] = field(default_factory=dict)
    fault: str | None = None


@dataclass(frozen=True)
class Recognisers:
    recogniser: Recogniser | None
    """Needed unless every recording has its transcript."""
    assessor: Assessor | None
    costs: Costs

    def recognise(self, recordings: Sequence[Recording], data: StudyData) -> Iterator[Recording]:
        """Add to the data, and yield each recording with its transcript. A bad one is noted."""
        for start in range(0, len(recordings), RECORDINGS_AT_ONCE):
            for outcome in side_by_side(
                self._recognise, recordings[start : start + RECORDINGS_AT_ONCE]
            ):
                recording = outcome.recording
                data.observations += [
                    Observation(recording.speaker, recording.utterance, source, tally)
                    for source, tally in outcome.tallies.items()
                ]
                if outcome.fault:
                    name = f"{recording.path.name}, by {recording.speaker},"
                    data.notes.append(f"{name} {outcome.fault}")
                yield recording

    def _recognise(self, recording: Recording) -> _Outcome:
        try:
            words = read_text(recording.text)
            if self.recogniser and not recording.heard:
                heard = self.recogniser.transcribe(decode(recording.path))
                recording = replace(recording, heard=heard)
            if not recording.heard:
                raise AudioError("no_speech", "The recogniser heard no speech in it.")
        except (AudioError, TextError) as error:
            return _Outcome(recording, fault=f"was left out: {error}")

        listener = compare_transcript(words, recording.heard, "", self.costs)
        tallies: dict[Source, Tally] = {"asr": tally_listener(listener)}
        if not self.assessor:
            return _Outcome(recording, tallies)
        try:
            report = self.assessor.assess(recording.path, recording.text)
        except AudioError as error:
            report = Report.unscorable(error.code, error.message)
        if report.status != "scored":
            return _Outcome(recording, tallies, f"was not scored by Wellheard: {report.reason}.")
        return _Outcome(recording, tallies | {"wellheard": tally_report(report)})
