"""Plays a study's recordings to the two machines: the recogniser, and Wellheard itself."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from wellheard.errors import AudioError, TextError
from wellheard.phones.text import read_text
from wellheard.report import Report
from wellheard.sensitivity.alignment import compare_transcript
from wellheard.sensitivity.costs import Costs
from wellheard.sensitivity.counts import Source, Tally, tally_listener, tally_report
from wellheard.sensitivity.inputs import Recording
from wellheard.sensitivity.observations import Evidence, Observation


@dataclass(frozen=True)
class Machines:
    transcribe: Callable[[Path], str]
    assess: Callable[[Path, str], Report] | None
    costs: Costs

    def listen(self, recording: Recording, evidence: Evidence) -> Recording:
        """Add to the evidence, and return the recording with its transcript. A bad one is noted."""
        name = f"{recording.path.name}, by {recording.speaker},"
        try:
            words = read_text(recording.text)
            heard = recording.heard or self.transcribe(recording.path)
            if not heard:
                raise AudioError("no_speech", "The recogniser heard no speech in it.")
        except (AudioError, TextError) as error:
            evidence.notes.append(f"{name} was left out: {error}")
            return recording

        def observe(source: Source, tally: Tally) -> None:
            seen = Observation(recording.speaker, recording.utterance, source, tally)
            evidence.observations.append(seen)

        observe("asr", tally_listener(compare_transcript(words, heard, "", self.costs)))
        if self.assess:
            try:
                report = self.assess(recording.path, recording.text)
            except AudioError as error:
                report = Report.unscorable(error.code, error.message)
            if report.status == "scored":
                observe("wellheard", tally_report(report))
            else:
                evidence.notes.append(f"{name} was not scored by Wellheard: {report.reason}.")
        return replace(recording, heard=heard)
