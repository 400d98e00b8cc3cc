"""The pipeline: bytes, waveform, speech, frames, report."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from wellheard.alignment.utterance import AlignedUtterance
from wellheard.audio.decoding import SAMPLE_RATE, Source, Waveform, decode
from wellheard.audio.speech import Speech, isolate_speech
from wellheard.bundle import (
    DEFAULT_LISTENER,
    SHIPPED_WEIGHTS,
    Bundle,
    PretrainedModel,
)
from wellheard.confusions.alignment import compare_transcript
from wellheard.content import with_content
from wellheard.content.topic import DEFAULT_TOPIC_MODEL, check_prompt
from wellheard.errors import ModelError, TextError, WellheardError
from wellheard.measures.smile import Smile
from wellheard.networks.encoder import load_scoring_encoder
from wellheard.networks.features import AcousticFeatures, extract_features
from wellheard.networks.runtime import choose_device, one_thread, splitting_when_full
from wellheard.networks.transcriber import Transcriber, Transcription
from wellheard.networks.whisper import Checkpoint
from wellheard.pipeline.model import ScoringModel
from wellheard.pipeline.stages import ReferenceText, refuse, score_features
from wellheard.report import Accent, Listener, Report
from wellheard.scoring.regression import Regression
from wellheard.text.word_parts import with_word_parts
from wellheard.text.words import TextWord, read_text, read_transcript

if TYPE_CHECKING:
    from wellheard.content.embedding import SentenceEncoder
    from wellheard.networks.recogniser import Recogniser

GPU_BATCH_SIZE = 32
CPU_BATCH_SIZE = 4


@dataclass(frozen=True)
class Request:
    audio: Source
    text: str | None = None
    listener: bool = False
    choices: Sequence[str] | None = None
    accent: Accent = "american"
    prompt: str | None = None


@dataclass(frozen=True, eq=False)
class _Recording:
    script: ReferenceText | None
    duration_s: float
    speech: Speech
    for_listener: Waveform | None
    prompt: str | None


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
        self.device = choose_device(device)
        self.batch_size = GPU_BATCH_SIZE if self.device.type == "cuda" else CPU_BATCH_SIZE
        self.listener_model = listener_model
        self.stage_seconds: dict[str, float] = {}
        bundle = Bundle.load(weights)
        encoder = _checkpoint(encoder_model, bundle.manifest.encoder)
        if encoder.identity.fingerprint != bundle.manifest.encoder.fingerprint:
            raise ModelError(
                "model_unsuitable",
                f"These weights were trained on {bundle.manifest.encoder.name}, so the encoder "
                f"must be a copy of it, and {encoder.name} is not.",
            )
        transcriber = _checkpoint(
            whisper_model or encoder_model, bundle.manifest.transcriber
        ).identity
        self._model = ScoringModel.load(bundle.with_transcriber(transcriber))
        self._encoder = load_scoring_encoder(encoder, self.device)
        self._smile = Smile() if opensmile else None
        # Loaded when first needed, and then shared by every copy of this assessor.
        self._transcriber = cache(self._load_transcriber)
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
            prepared = [_prepare(request, self._model.bundle.folder) for request in requests]
        recordings = [item for item in prepared if isinstance(item, _Recording)]
        unscripted = [recording for recording in recordings if not recording.script]

        with self._timing("hear"):
            heard = splitting_when_full(
                partial(extract_features, self._encoder), _speech_of(recordings)
            )
        with self._timing("transcribe"):
            written = splitting_when_full(self._transcribe, _speech_of(unscripted))
        all_features = dict(zip(recordings, heard, strict=True))
        transcripts = dict(zip(unscripted, written, strict=True))
        return [
            self._report(item, all_features[item], transcripts.get(item), regression)
            if isinstance(item, _Recording)
            else item
            for item in prepared
        ]

    def listen(self, samples: Waveform, words: list[TextWord]) -> Listener:
        """What the speech recogniser makes of a reading of these words."""
        return compare_transcript(words, self.recogniser.transcribe(samples), self.listener_model)

    def warm_up(self) -> None:
        """Load and compile all that a first recording would otherwise wait for."""
        noise = np.random.default_rng(0).standard_normal(SAMPLE_RATE, dtype=np.float32)
        speech = Speech(noise, np.arange(50) / 50, (0, 50))
        [features] = extract_features(self._encoder, [speech])
        posteriorgram = self._model.networks.phone_heads.posteriorgram(features.frames)
        AlignedUtterance.of(features, posteriorgram, read_text("Hello, Wellheard"), scripted=True)
        self._transcriber()

    def _transcribe(self, recordings: Sequence[Speech]) -> list[list[Transcription]]:
        windows = [speech.windows for speech in recordings]
        written = iter(self._transcriber().transcribe([one for own in windows for one in own]))
        return [[next(written) for _ in own] for own in windows]

    def _report(
        self,
        recording: _Recording,
        features: AcousticFeatures,
        transcriptions: list[Transcription] | None,
        regression: Regression | None,
    ) -> Report | WellheardError:
        try:
            with self._timing("score"), one_thread():
                report = score_features(
                    replace(self._model, regression=regression or self.regression),
                    features,
                    recording.script,
                    lambda: transcriptions or self._transcribe([recording.speech])[0],
                    recording.duration_s,
                )
            return self._with_extras(report, recording) if report.status == "scored" else report
        except WellheardError as error:
            return error

    def _with_extras(self, report: Report, recording: _Recording) -> Report:
        script, weights = recording.script, self._model.bundle.folder
        words = script.words if script else read_transcript(report.transcript or "", weights)
        report = with_word_parts(report, words)
        if not script:
            report = with_content(report, recording.prompt, self._similarity)
        if self._smile:
            measures = report.measures | self._smile.measures(recording.speech.samples)
            report = report.model_copy(update={"measures": measures})
        if recording.script and recording.for_listener is not None:
            with self._timing("listen"):
                heard = self.listen(recording.for_listener, recording.script.words)
            report = report.model_copy(update={"listener": heard})
        return report

    def _similarity(self, prompt: str, answer: str) -> float:
        return self._sentence_encoder().similarity(prompt, answer)

    def _load_transcriber(self) -> Transcriber:
        checkpoint = _checkpoint(None, self._model.bundle.manifest.transcriber)
        return Transcriber(checkpoint, self.device)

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
    if chosen in (None, in_bundle.name):
        return Checkpoint.of(in_bundle.name, in_bundle.revision)
    return Checkpoint.of(str(chosen))


def _prepare(request: Request, weights: Path) -> _Recording | Report | WellheardError:
    try:
        text = request.text if request.text and request.text.strip() else None
        if request.listener and not text:
            raise TextError("text_required", "The listener needs the text that was read.")
        if prompt := (request.prompt or "").strip() or None:
            check_prompt(prompt, has_text=bool(text or request.choices))
        script = ReferenceText(text, read_text(text, weights)) if text else None
        samples = decode(request.audio)
    except WellheardError as error:
        return error
    duration_s = round(len(samples) / SAMPLE_RATE, 2)
    speech = isolate_speech(samples)
    if speech is None:
        return refuse("no_speech", duration_s)
    return _Recording(script, duration_s, speech, samples if request.listener else None, prompt)


def _speech_of(recordings: Sequence[_Recording]) -> list[Speech]:
    return [recording.speech for recording in recordings]
