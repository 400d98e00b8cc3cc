"""The clips that training uses, read from the corpora and ready in memory."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from rich.progress import Progress

from wellheard.bundle import PretrainedModel
from wellheard.networks.features import AcousticFeatures
from wellheard.networks.transcriber import Transcription
from wellheard.text.words import TextWord, read_text, read_transcript
from wellheard.training.data import clips as clips
from wellheard.training.data.clips import Clip, FeatureCache
from wellheard.training.data.corpora import Ratings, read_librispeech, read_speechocean

NOISES = 150
CLIPS_TRANSCRIBED_AT_ONCE = 12


@dataclass(frozen=True, eq=False)
class Sample:
    clip: Clip
    features: AcousticFeatures
    text: list[TextWord]
    transcriptions: Sequence[Transcription] = ()

    @property
    def ratings(self) -> list[Ratings]:
        return [utterance.ratings for utterance in self.clip.utterances if utterance.ratings]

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
    whisper: PretrainedModel
    sentences: list[Sample]
    half_minutes: list[Sample]
    degraded: list[Sample]
    natives: list[Sample]
    noises: list[Sample]


def load_material(
    speechocean: Path, librispeech: Path, cache: FeatureCache, seed: int, progress: Progress
) -> Material:
    learners, natives = read_speechocean(speechocean), read_librispeech(librispeech)

    def load(what: str, chosen: list[Clip], *, transcribed: bool = False) -> list[Sample]:
        return load_samples(what, chosen, cache, progress, transcribed=transcribed)

    return Material(
        whisper=cache.whisper,
        sentences=load("learners", clips.singles(learners), transcribed=True),
        half_minutes=load("half minutes", clips.half_minutes(learners), transcribed=True),
        degraded=load("degraded learners", clips.degraded_mixes(learners, seed)),
        natives=load("natives", clips.singles(natives) + clips.singles(natives, seed)),
        noises=load("noises", clips.noises(NOISES, seed)),
    )


def load_samples(
    what: str, chosen: list[Clip], cache: FeatureCache, progress: Progress, *, transcribed: bool
) -> list[Sample]:
    samples = []
    size = CLIPS_TRANSCRIBED_AT_ONCE
    for start in progress.track(range(0, len(chosen), size), description=f"Hearing {what}"):
        group = chosen[start : start + size]
        written = cache.transcriptions(group) if transcribed else [[]] * len(group)
        for clip, transcriptions in zip(group, written, strict=True):
            text = [word for utterance in clip.utterances for word in read_text(utterance.text)]
            samples.append(Sample(clip, cache.features(clip), text, transcriptions))
    return samples
