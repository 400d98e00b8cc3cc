"""From a recording's acoustic features to its report, or to the reason why it gets none."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from wellheard.alignment.attempts import best_attempt
from wellheard.alignment.dropped_speech import cuts_for_dropped_speech
from wellheard.alignment.forced import force_align
from wellheard.alignment.utterance import AlignedUtterance, Transcript
from wellheard.audio.speech import Speech
from wellheard.networks.features import AcousticFeatures
from wellheard.networks.listener import WordListener
from wellheard.networks.posteriorgram import Posteriorgram
from wellheard.networks.whisper.transcriber import Transcription
from wellheard.pipeline.model import ScoringModel
from wellheard.pipeline.reporting import write_report
from wellheard.pipeline.request import Recording, ReferenceText
from wellheard.pipeline.window import Window
from wellheard.report import Choice, Option, Report
from wellheard.scoring import refusal
from wellheard.scoring.analysis import Analysis, Recognition
from wellheard.scoring.choices import option_probabilities
from wellheard.scoring.regression import FEWEST_WORDS


@dataclass(frozen=True)
class Stages:
    model: ScoringModel
    listener: WordListener
    recording: Recording
    features: AcousticFeatures
    written: dict[Window, Transcription]
    """The windows that have been transcribed so far."""
    transcribe: Callable[[Sequence[Window]], dict[Window, Transcription]]
    """Slow, and so called only if there is no text or it does not fit."""
    encode: Callable[[Speech], AcousticFeatures]
    """Called only if the recording holds several attempts."""

    def report(self) -> Report:
        if reason := refusal.sound_refusal(self.features, self._posteriorgram):
            return refusal.refuse(reason, self.recording.duration_s)
        match self.recording.texts:
            case []:
                return self._free_speech()
            case [text]:
                return self._reading(text)
            case options:
                return self._choice(options)

    def _free_speech(self) -> Report:
        transcript = self._transcript()
        if reason := refusal.transcript_refusal(transcript):
            return refusal.refuse(reason, self.recording.duration_s)
        listener = self.listener.taking_up(transcript.decoded)
        report = replace(self, listener=listener)._write(transcript.utterance, transcript.text)
        if refusal.is_foreign_and_meaningless(transcript, report.measures):
            return refusal.refuse("not_english", self.recording.duration_s)
        return report

    def _reading(self, text: ReferenceText) -> Report:
        utterance = self._aligned(text)
        if span := best_attempt(utterance):
            features = self.encode(self.recording.speech.between(*span))
            utterance = replace(self, features=features)._aligned(text)
        is_in_doubt = refusal.is_in_doubt(utterance)
        if is_in_doubt and (reason := refusal.script_refusal(utterance, self._transcript())):
            return refusal.refuse(reason, self.recording.duration_s)
        return self._write(utterance, text.typed)

    def _choice(self, options: Sequence[ReferenceText]) -> Report:
        words = [option.words for option in options]
        *shares, none = option_probabilities(
            words, self.features, self._posteriorgram, self.listener
        )
        nearest = options[int(np.argmax(shares))]
        choice = Choice(
            heard=nearest.typed if max(shares) > none else None,
            options=[
                Option(text=option.typed, probability=round(share, 4))
                for option, share in zip(options, shares, strict=True)
            ],
        )
        report = self._write(self._aligned(nearest, whole=True), nearest.typed)
        return report.model_copy(update={"choice": choice})

    def _aligned(self, text: ReferenceText, *, whole: bool = False) -> AlignedUtterance:
        """With `whole`, or a text of a word or two, the speech is an attempt at it in any case."""
        posteriorgram = self._posteriorgram
        utterance = AlignedUtterance.of(self.features, posteriorgram, text.words, scripted=True)
        if utterance.is_empty and (whole or len(text.words) < FEWEST_WORDS):
            choices = [word.pronunciations for word in text.words]
            return replace(utterance, alignment=force_align(posteriorgram.posteriors, choices))
        return utterance

    def _transcript(self) -> Transcript:
        transcript = self._transcript_of(self.features)
        if cuts := cuts_for_dropped_speech(transcript.utterance):
            edges = np.union1d(self.features.window_edges, cuts)
            again = self._transcript_of(replace(self.features, window_edges=edges))
            return max(transcript, again, key=lambda each: each.utterance.text_match)
        return transcript

    def _transcript_of(self, features: AcousticFeatures) -> Transcript:
        windows = Window.each_of(self.recording.speech, features)
        self.written.update(self.transcribe([each for each in windows if each not in self.written]))
        written = [self.written[window] for window in windows]
        return Transcript.of(features, self._posteriorgram, written, self.model.bundle.folder)

    def _write(self, utterance: AlignedUtterance, transcript: str) -> Report:
        if utterance.is_empty:
            return refusal.refuse("off_script", self.recording.duration_s)
        networks = self.model.networks
        recognition = Recognition.of(utterance, networks.phones, self.listener)
        analysis = Analysis.of(
            recognition, networks.scorers, networks.panel, networks.error_threshold
        )
        return write_report(analysis, self.model, self.recording, transcript)

    @cached_property
    def _posteriorgram(self) -> Posteriorgram:
        return self.model.networks.phones.heads.posteriorgram(self.features.frames)
