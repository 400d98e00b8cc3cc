"""Turns a group of speakers into examples, with networks that were trained on other speakers."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from numpy.random import Generator

from wellheard.alignment.utterance import AlignedUtterance
from wellheard.networks.listener import WordListener
from wellheard.networks.posteriorgram import Posteriorgram
from wellheard.scoring.analysis import Recognition
from wellheard.scoring.trained import PhoneNetworks
from wellheard.text.words import TextWord
from wellheard.training import examples
from wellheard.training.data.material import Sample
from wellheard.training.examples import Example

MEANINGLESS = ("reversed", "scrambled")


@dataclass
class Partition:
    networks: PhoneNetworks
    listener: WordListener
    examples: dict[str, list[Example]] = field(default_factory=lambda: defaultdict(list))
    """By kind."""
    recognised: list[tuple[Sample, Recognition]] = field(default_factory=list)
    """What thresholds and the regression are fitted to."""
    marked: list[tuple[Recognition, Example]] = field(default_factory=list)
    """Against the phones that the experts marked."""

    def add(self, samples: Iterable[Sample], random: Generator) -> None:
        for sample in samples:
            posteriorgram = self.networks.heads.posteriorgram(sample.features.frames)
            if sample.clip.distortion:
                self._add_distorted(sample, posteriorgram, random)
            elif sample.clip.native:
                self._add_native(sample, posteriorgram, random)
            else:
                self._add_learner(sample, posteriorgram)

    def _add_distorted(
        self, sample: Sample, posteriorgram: Posteriorgram, random: Generator
    ) -> None:
        if free := self._recognise(sample, posteriorgram, sample.transcript, scripted=False):
            self.recognised.append((sample, free))
            if sample.clip.distortion in MEANINGLESS:
                example = examples.uniform_example(free.features, examples.NO_MARKS)
                self.examples["meaningless"] += example.in_pieces(random)

    def _add_native(self, sample: Sample, posteriorgram: Posteriorgram, random: Generator) -> None:
        # A native's transcript is all but their text, so the text serves as either.
        if read := self._recognise(
            sample, posteriorgram, sample.text, scripted=random.random() < 0.5
        ):
            self.recognised.append((sample, read))
            example = examples.uniform_example(read.features, examples.FULL_MARKS)
            self.examples["native" if sample.text[1:] else "lone word"] += example.in_pieces(random)

    def _add_learner(self, sample: Sample, posteriorgram: Posteriorgram) -> None:
        if not (read := self._recognise(sample, posteriorgram, sample.text, scripted=True)):
            return
        self.recognised.append((sample, read))
        rated = examples.rated_example(read.utterance, read.features, sample.ratings)
        if sample.clip.degradation is not None:
            self.examples["degraded"] += rated.by_window()
            return
        self.examples["read"] += rated.by_window()
        if exact := self._recognise(sample, posteriorgram, sample.corpus_text, scripted=True):
            marked = examples.rated_example(exact.utterance, exact.features, sample.ratings)
            self.examples["corpus"] += marked.by_window()
            self.marked.append((exact, marked))
        if free := self._recognise(sample, posteriorgram, sample.transcript, scripted=False):
            self.recognised.append((sample, free))
            example = examples.transcribed_example(
                free.utterance, free.features, read.utterance, rated
            )
            self.examples["transcribed"] += example.by_window()

    def _recognise(
        self, sample: Sample, posteriorgram: Posteriorgram, text: list[TextWord], *, scripted: bool
    ) -> Recognition | None:
        utterance = AlignedUtterance.of(sample.features, posteriorgram, text, scripted=scripted)
        if utterance.is_empty:
            return None
        return Recognition.of(utterance, self.networks, self.listener)
