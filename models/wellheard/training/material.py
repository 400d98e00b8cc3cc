"""The takes that training uses, read from the corpora and ready in memory."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from rich.progress import Progress

from wellheard.acoustics.hearing import Hearing
from wellheard.acoustics.transcriber import Transcription
from wellheard.phones.text import TextWord, read_text, read_transcript
from wellheard.training import takes
from wellheard.training.corpora import Ratings, read_librispeech, read_speechocean
from wellheard.training.takes import Take, TakeCache

NOISES = 150
TAKES_TRANSCRIBED_AT_ONCE = 12


@dataclass(frozen=True, eq=False)
class Sample:
    take: Take
    hearing: Hearing
    text: list[TextWord]
    transcriptions: Sequence[Transcription] = ()

    @property
    def ratings(self) -> list[Ratings]:
        return [utterance.ratings for utterance in self.take.utterances if utterance.ratings]

    @cached_property
    def corpus_text(self) -> list[TextWord]:
        """The text in the phones that the experts rated."""
        words = [word for rating in self.ratings for word in rating.words]
        return [TextWord("", (word.phones,), False, False) for word in words]

    @cached_property
    def transcript(self) -> list[TextWord]:
        return read_transcript(" ".join(window.text for window in self.transcriptions))


@dataclass(frozen=True)
class Material:
    sentences: list[Sample]
    half_minutes: list[Sample]
    degraded: list[Sample]
    natives: list[Sample]
    noises: list[Sample]


def load_material(
    speechocean: Path, librispeech: Path, take_cache: TakeCache, seed: int, progress: Progress
) -> Material:
    learners, natives = read_speechocean(speechocean), read_librispeech(librispeech)

    def load(what: str, chosen: list[Take], *, transcribed: bool = False) -> list[Sample]:
        return load_samples(what, chosen, take_cache, progress, transcribed=transcribed)

    return Material(
        sentences=load("learners", takes.singles(learners), transcribed=True),
        half_minutes=load("half minutes", takes.half_minutes(learners), transcribed=True),
        degraded=load("degraded learners", takes.degraded_mixes(learners, seed)),
        natives=load("natives", takes.singles(natives) + takes.singles(natives, seed)),
        noises=load("noises", takes.noises(NOISES, seed)),
    )


def load_samples(
    what: str, chosen: list[Take], take_cache: TakeCache, progress: Progress, *, transcribed: bool
) -> list[Sample]:
    samples = []
    size = TAKES_TRANSCRIBED_AT_ONCE
    for start in progress.track(range(0, len(chosen), size), description=f"Hearing {what}"):
        group = chosen[start : start + size]
        written = take_cache.transcriptions(group) if transcribed else [[]] * len(group)
        for take, transcriptions in zip(group, written, strict=True):
            text = [word for utterance in take.utterances for word in read_text(utterance.text)]
            samples.append(Sample(take, take_cache.hearing(take), text, transcriptions))
    return samples
