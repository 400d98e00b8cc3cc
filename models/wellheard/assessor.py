"""The pipeline: bytes, waveform, speech, frames, report."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from wellheard.acoustics.encoder import load_scoring_encoder
from wellheard.acoustics.hearing import Hearing, hear
from wellheard.acoustics.runtime import choose_device, one_thread, splitting_when_full
from wellheard.acoustics.speech import Speech, isolate_speech
from wellheard.acoustics.transcriber import Transcriber, Transcription
from wellheard.audio import SAMPLE_RATE, Source, Waveform, decode
from wellheard.errors import TextError, WellheardError
from wellheard.examiner import Script, examine, refuse
from wellheard.measures.smile import Smile
from wellheard.phones.text import read_text
from wellheard.reading import Reading
from wellheard.report import Report
from wellheard.scoring.regression import Regression, default_regression
from wellheard.scoring.trained import TrainedModels
from wellheard.weights import DEFAULT_LISTENER, DEFAULT_WHISPER, SHIPPED_WEIGHTS

if TYPE_CHECKING:
    from wellheard.sensitivity.listener import Recogniser

GPU_BATCH_SIZE = 32
CPU_BATCH_SIZE = 4


@dataclass(frozen=True)
class Request:
    audio: Source
    text: str | None = None
    listener: bool = False


@dataclass(frozen=True, eq=False)
class _Recording:
    script: Script | None
    duration_s: float
    speech: Speech
    for_listener: Waveform | None


class Assessor:
    """Loads the models once, and then scores any number of recordings."""

    def __init__(
        self,
        *,
        device: str | None = None,
        encoder_model: str = DEFAULT_WHISPER,
        whisper_model: str = DEFAULT_WHISPER,
        listener_model: str = DEFAULT_LISTENER,
        weights: Path = SHIPPED_WEIGHTS,
        opensmile: bool = False,
    ) -> None:
        self.device = choose_device(device)
        self.batch_size = GPU_BATCH_SIZE if self.device.type == "cuda" else CPU_BATCH_SIZE
        self.listener_model = listener_model
        self.stage_seconds: dict[str, float] = {}
        self._models = TrainedModels.load(weights)
        self._regression = default_regression(weights)
        self._encoder = load_scoring_encoder(encoder_model, self.device)
        self._smile = Smile() if opensmile else None
        # Loaded when first needed, and then shared by every copy of this assessor.
        self._transcriber = cache(partial(Transcriber, whisper_model, self.device))
        self._recogniser = cache(self._load_recogniser)

    @property
    def recogniser(self) -> Recogniser:
        return self._recogniser()

    def assess(
        self,
        audio: Source,
        text: str | None = None,
        *,
        listener: bool = False,
        regression: Regression | None = None,
    ) -> Report:
        """The report on a file's path or bytes. With no text, the speech is transcribed."""
        [outcome] = self.assess_many([Request(audio, text, listener)], regression)
        if isinstance(outcome, WellheardError):
            raise outcome
        return outcome

    def assess_many(
        self, requests: Sequence[Request], regression: Regression | None = None
    ) -> list[Report | WellheardError]:
        """Assess as one batch. A bad request gets its error in its place, and the rest go on."""
        self.stage_seconds = {}
        with self._timing("decode"):
            prepared = [_prepare(request) for request in requests]
        recordings = [item for item in prepared if isinstance(item, _Recording)]
        unscripted = [recording for recording in recordings if not recording.script]

        with self._timing("hear"):
            heard = splitting_when_full(partial(hear, self._encoder), _speech_of(recordings))
        with self._timing("transcribe"):
            written = splitting_when_full(self._transcribe, _speech_of(unscripted))
        hearings = dict(zip(recordings, heard, strict=True))
        transcripts = dict(zip(unscripted, written, strict=True))
        return [
            self._report(item, hearings[item], transcripts.get(item), regression)
            if isinstance(item, _Recording)
            else item
            for item in prepared
        ]

    def warm_up(self) -> None:
        """Load and compile all that a first recording would otherwise wait for."""
        noise = np.random.default_rng(0).standard_normal(SAMPLE_RATE, dtype=np.float32)
        speech = Speech(noise, np.arange(50) / 50, (0, 50))
        [hearing] = hear(self._encoder, [speech])
        posteriorgram = self._models.phone_heads.posteriorgram(hearing.frames)
        Reading.of(hearing, posteriorgram, read_text("Hello, Wellheard"), scripted=True)
        self._transcriber()

    def _transcribe(self, recordings: Sequence[Speech]) -> list[list[Transcription]]:
        windows = [speech.windows for speech in recordings]
        written = iter(self._transcriber().transcribe([one for own in windows for one in own]))
        return [[next(written) for _ in own] for own in windows]

    def _report(
        self,
        recording: _Recording,
        hearing: Hearing,
        transcriptions: list[Transcription] | None,
        regression: Regression | None,
    ) -> Report | WellheardError:
        try:
            with self._timing("score"), one_thread():
                report = examine(
                    self._models,
                    regression or self._regression,
                    hearing,
                    recording.script,
                    lambda: transcriptions or self._transcribe([recording.speech])[0],
                    recording.duration_s,
                )
            return self._with_extras(report, recording) if report.status == "scored" else report
        except WellheardError as error:
            return error

    def _with_extras(self, report: Report, recording: _Recording) -> Report:
        if self._smile:
            measures = report.measures | self._smile.measures(recording.speech.samples)
            report = report.model_copy(update={"measures": measures})
        if recording.script and recording.for_listener is not None:
            with self._timing("listen"):
                heard = self.recogniser.listen(recording.for_listener, recording.script.words)
            report = report.model_copy(update={"listener": heard})
        return report

    def _load_recogniser(self) -> Recogniser:
        from wellheard.sensitivity.listener import Recogniser

        return Recogniser(self.listener_model, self.device)

    @contextmanager
    def _timing(self, stage: str) -> Iterator[None]:
        start = time.perf_counter()
        yield
        self.stage_seconds[stage] = self.stage_seconds.get(stage, 0) + time.perf_counter() - start


def _prepare(request: Request) -> _Recording | Report | WellheardError:
    try:
        text = request.text if request.text and request.text.strip() else None
        if request.listener and not text:
            raise TextError("text_required", "The listener needs the text that was read.")
        script = Script(text, read_text(text)) if text else None
        samples = decode(request.audio)
    except WellheardError as error:
        return error
    duration_s = round(len(samples) / SAMPLE_RATE, 2)
    speech = isolate_speech(samples)
    if speech is None:
        return refuse("no_speech", duration_s)
    return _Recording(script, duration_s, speech, samples if request.listener else None)


def _speech_of(recordings: Sequence[_Recording]) -> list[Speech]:
    return [recording.speech for recording in recordings]
