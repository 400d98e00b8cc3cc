"""The pipeline: bytes, waveform, speech, frames, report."""

import logging
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cache, partial
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from wellheard.alignment.forced import force_align
from wellheard.alignment.utterance import AlignedUtterance
from wellheard.audio.decoding import SAMPLE_RATE, Source, Waveform
from wellheard.audio.speech import Speech
from wellheard.bundle import DEFAULT_LISTENER, SHIPPED_WEIGHTS, Bundle, PretrainedModel
from wellheard.confusions.alignment import compare_transcript
from wellheard.content import with_content
from wellheard.content.topic import DEFAULT_TOPIC_MODEL
from wellheard.errors import ModelError, WellheardError
from wellheard.measures.smile import Smile
from wellheard.networks.features import AcousticFeatures, extract_features
from wellheard.networks.listener import WordListener
from wellheard.networks.runtime import (
    choose_device,
    keep_to_cpu_quota,
    one_thread_a_step,
    splitting_when_full,
)
from wellheard.networks.whisper.layers import Checkpoint
from wellheard.networks.whisper.model import Whisper
from wellheard.networks.whisper.padding import load_padding
from wellheard.networks.whisper.transcriber import Transcription, encode_and_transcribe, transcribe
from wellheard.pipeline.model import ScoringModel
from wellheard.pipeline.request import Recording, Request, prepare
from wellheard.pipeline.stages import Stages
from wellheard.pipeline.window import Window
from wellheard.report import Accent, Listener, Report
from wellheard.scoring.analysis import Recognition
from wellheard.scoring.regression import Regression
from wellheard.text.words import TextWord, read_text

if TYPE_CHECKING:
    from wellheard.content.embedding import SentenceEncoder
    from wellheard.networks.recogniser import Recogniser

__all__ = ["Assessor", "Request"]

GPU_BATCH_SIZE = 32
CPU_BATCH_SIZE = 4

log = logging.getLogger(__name__)


class Assessor:
    """Loads the models once, and then scores any number of recordings."""

    def __init__(
        self,
        *,
        device: str | None = None,
        encoder_model: str | None = None,
        whisper_model: str | None = None,
        listener_model: str = DEFAULT_LISTENER,
        topic_model: str = DEFAULT_TOPIC_MODEL,
        weights: Path = SHIPPED_WEIGHTS,
        opensmile: bool = False,
    ) -> None:
        keep_to_cpu_quota()
        self.device = choose_device(device)
        self.batch_size = GPU_BATCH_SIZE if self.device.type == "cuda" else CPU_BATCH_SIZE
        self.listener_model = listener_model
        self.stage_seconds: dict[str, float] = {}

        bundle = Bundle.load(weights)
        trained_on = bundle.manifest.encoder
        encoder = _checkpoint(encoder_model, trained_on)
        if encoder.identity.fingerprint != trained_on.fingerprint:
            raise ModelError(
                "model_unsuitable",
                f"These weights were trained on {trained_on.name}, so the encoder must be a copy "
                f"of it, and {encoder.name} is not.",
            )
        self._whisper = Whisper(encoder, self.device, load_padding(weights))
        self._listener = WordListener(self._whisper)
        self._other_transcriber = None
        if whisper_model not in (None, encoder.name):
            transcriber = _checkpoint(whisper_model, bundle.manifest.transcriber)
            if transcriber.identity.fingerprint != trained_on.fingerprint:
                self._other_transcriber = Whisper(transcriber, self.device)
                bundle = bundle.with_transcriber(transcriber.identity)
        self._model = ScoringModel.load(bundle)
        self._smile = Smile() if opensmile else None
        # Loaded when first needed, and then shared by every copy of this assessor.
        self._recogniser = cache(self._load_recogniser)
        self._sentence_encoder = cache(partial(_load_sentence_encoder, topic_model))

    @property
    def regression(self) -> Regression:
        """The default regression. Its `extractor` is the version of this assessor's measures."""
        return self._model.regression

    @property
    def recogniser(self) -> Recogniser:
        return self._recogniser()

    def assess(
        self,
        audio: Source,
        text: str | None = None,
        *,
        choices: Sequence[str] | None = None,
        accent: Accent = "american",
        prompt: str | None = None,
        listener: bool = False,
        regression: Regression | None = None,
    ) -> Report:
        """The report on a file's path or bytes. With no text, the speech is transcribed."""
        request = Request(audio, text, listener, choices, accent, prompt)
        [outcome] = self.assess_many([request], regression)
        if isinstance(outcome, WellheardError):
            raise outcome
        return outcome

    def assess_many(
        self, requests: Sequence[Request], regression: Regression | None = None
    ) -> list[Report | WellheardError]:
        """Assess as one batch. A bad request gets its error in its place, and the rest go on."""
        self.stage_seconds = {}
        with self._timing("decode"):
            prepared = list(map(self._prepare, requests))
        recordings = [item for item in prepared if isinstance(item, Recording)]
        with self._timing("hear"):
            encoded = self._encode([recording.speech for recording in recordings])
        features = dict(zip(recordings, encoded, strict=True))
        with self._timing("transcribe"):
            free = [Window.each_of(r.speech, own) for r, own in features.items() if not r.texts]
            written = self.transcribe(list(chain(*free)))
        model = replace(self._model, regression=regression or self.regression)
        return [
            self._report(model, item, features[item], written)
            if isinstance(item, Recording)
            else item
            for item in prepared
        ]

    def listen(self, samples: Waveform, words: list[TextWord]) -> Listener:
        """What the speech recogniser makes of a reading of these words."""
        return compare_transcript(words, self.recogniser.transcribe(samples), self.listener_model)

    def encode(self, speech: Speech) -> AcousticFeatures:
        return self._encode([speech])[0]

    def transcribe(self, windows: Sequence[Window]) -> dict[Window, Transcription]:
        if other := self._other_transcriber:
            samples = [window.samples for window in windows]
            written = splitting_when_full(partial(encode_and_transcribe, other), samples)
        else:
            frames = [window.decoder_frames for window in windows]
            written = splitting_when_full(
                partial(transcribe, self._whisper, keep_work=True), frames
            )
        return dict(zip(windows, written, strict=True))

    def warm_up(self) -> None:
        """Load and compile all that a first recording would otherwise wait for."""
        noise = np.random.default_rng(0).standard_normal(SAMPLE_RATE, dtype=np.float32)
        features = self.encode(Speech(noise, np.arange(50) / 50, (0, 50)))
        posteriorgram = self._model.networks.phones.heads.posteriorgram(features.frames)
        text = read_text("Hello, Wellheard")
        utterance = AlignedUtterance.of(features, posteriorgram, text, scripted=True)
        alignment = force_align(posteriorgram.posteriors, [word.pronunciations for word in text])
        Recognition.of(
            replace(utterance, alignment=alignment), self._model.networks.phones, self._listener
        )

    def _prepare(self, request: Request) -> Recording | Report | WellheardError:
        try:
            return prepare(request, self._model.bundle.folder)
        except WellheardError as error:
            return error

    def _encode(self, speeches: Sequence[Speech]) -> list[AcousticFeatures]:
        return extract_features(self._whisper.encoder, speeches)

    def _report(
        self,
        model: ScoringModel,
        recording: Recording,
        features: AcousticFeatures,
        written: dict[Window, Transcription],
    ) -> Report | WellheardError:
        stages = Stages(
            model, self._listener, recording, features, written, self.transcribe, self.encode
        )
        try:
            with self._timing("score"), one_thread_a_step():
                report = stages.report()
            return self._with_extras(report, recording) if report.status == "scored" else report
        except WellheardError as error:
            return error

    def _with_extras(self, report: Report, recording: Recording) -> Report:
        if not recording.texts:
            report = with_content(report, recording.prompt, self._similarity)
        if self._smile:
            measures = report.measures | self._smile.measures(recording.speech.samples)
            report = report.model_copy(update={"measures": measures})
        if recording.for_listener is not None:
            try:
                with self._timing("listen"):
                    heard = self.listen(recording.for_listener, recording.texts[0].words)
            except ModelError as error:
                # The recording has its scores, and an extra that failed must not lose them.
                log.warning("No listener: %s", error.message)
                message = f"The listener could not be used. {error.message}"
                return report.model_copy(update={"message": report.message or message})
            report = report.model_copy(update={"listener": heard})
        return report

    def _similarity(self, prompt: str, answer: str) -> float:
        return self._sentence_encoder().similarity(prompt, answer)

    def _load_recogniser(self) -> Recogniser:
        from wellheard.networks.recogniser import Recogniser

        return Recogniser(self.listener_model, self.device)

    @contextmanager
    def _timing(self, stage: str) -> Iterator[None]:
        start = time.perf_counter()
        yield
        self.stage_seconds[stage] = self.stage_seconds.get(stage, 0) + time.perf_counter() - start


def _load_sentence_encoder(model: str) -> SentenceEncoder:
    from wellheard.content.embedding import SentenceEncoder

    return SentenceEncoder(model)


def _checkpoint(chosen: str | None, in_bundle: PretrainedModel) -> Checkpoint:
    if chosen is None or chosen == in_bundle.name:
        return Checkpoint.of(in_bundle.name, in_bundle.revision)
    return Checkpoint.of(chosen)
