"""Reports on speakers whom a set of weights has never heard, made by the product's own pipeline."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from wellheard.audio.decoding import decode
from wellheard.audio.speech import Speech
from wellheard.bundle import PAPER_REGRESSION_FILE, Bundle
from wellheard.networks.listener import WordListener
from wellheard.pipeline.assessor import Assessor
from wellheard.pipeline.model import ScoringModel
from wellheard.pipeline.request import Recording, ReferenceText
from wellheard.pipeline.stages import Stages
from wellheard.pipeline.window import Window
from wellheard.report import Report
from wellheard.scoring.regression import Regression
from wellheard.text.words import TextWord
from wellheard.training.data.material import Sample
from wellheard.training.evaluation.conditions import CONDITIONS, as_wav

DEGRADE_EVERY = 20


@dataclass(frozen=True)
class Outcome:
    sample: Sample
    fold: int
    read: Report
    free: Report
    """With the text withheld."""
    in_corpus_phones: Report | None
    six_measure_score: float | None


@dataclass
class HeldOut:
    sentences: list[Outcome] = field(default_factory=list)
    half_minutes: list[Outcome] = field(default_factory=list)
    shifts: dict[str, list[float]] = field(default_factory=lambda: defaultdict(list))
    """For each condition, how far it moved each sentence's score."""

    def add(
        self, weights: Path, fold: int, samples: Iterable[Sample], listener: WordListener
    ) -> None:
        model = ScoringModel.load(Bundle.load(weights))
        paper = Regression.model_validate_json((weights / PAPER_REGRESSION_FILE).read_bytes())
        assessor = Assessor(weights=weights)

        def report(sample: Sample, speech: Speech, words: list[TextWord] | None) -> Report:
            texts = [ReferenceText(sample.clip.text, words)] if words else []
            duration_s = sample.features.end_s(len(sample.features.frames))
            recording = Recording(speech, duration_s, texts)
            windows = Window.each_of(speech, sample.features)
            return Stages(
                model,
                listener,
                recording,
                sample.features,
                dict(zip(windows, sample.transcriptions, strict=True)),
                assessor.transcribe,
                assessor.encode,
            ).report()

        for sample in samples:
            speech = sample.clip.speech()
            single = len(sample.ratings) == 1
            free = report(sample, speech, None)
            outcome = Outcome(
                sample,
                fold,
                report(sample, speech, sample.text),
                free,
                report(sample, speech, sample.corpus_text) if single else None,
                paper.score(free.measures, model.bundle.extractor) if free.measures else None,
            )
            (self.sentences if single else self.half_minutes).append(outcome)
            if single and len(self.sentences) % DEGRADE_EVERY == 0:
                self._add_shifts(assessor, sample)

    def _add_shifts(self, assessor: Assessor, sample: Sample) -> None:
        samples = decode(sample.clip.utterances[0].audio)
        clean = assessor.assess(as_wav(samples), sample.clip.text).comprehensibility
        for name, degrade in CONDITIONS.items():
            degraded = assessor.assess(degrade(samples), sample.clip.text).comprehensibility
            if clean and degraded:
                self.shifts[name].append(degraded.score - clean.score)
