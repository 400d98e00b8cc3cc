"""The clips that training uses, read from the corpora and ready in memory."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from rich.progress import Progress

from wellheard.alignment.forced import Choices
from wellheard.networks.features import AcousticFeatures
from wellheard.networks.whisper.transcriber import Transcription
from wellheard.text.words import TextWord, read_text, read_transcript
from wellheard.training.data import clips as clips
from wellheard.training.data.cache import FeatureCache
from wellheard.training.data.clips import Clip
from wellheard.training.data.corpora import (
    Corpora,
    Ratings,
    Utterance,
    read_librispeech,
    read_speech_commands,
    read_speechocean,
)

NOISES = 150
DISTORTED_EVERY = 9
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

    @property
    def pronunciations(self) -> Choices:
        return [word.pronunciations for word in self.text]

    @cached_property
    def corpus_text(self) -> list[TextWord]:
        """The text in the phones that the experts rated."""
        words = [word for rating in self.ratings for word in rating.words]
        return [
            replace(typed, pronunciations=(word.phones,))
            for typed, word in zip(self.text, words, strict=True)
        ]

    @cached_property
    def transcript(self) -> list[TextWord]:
        return read_transcript(" ".join(window.text for window in self.transcriptions))


@dataclass(frozen=True)
class Material:
    cache: FeatureCache
    sentences: list[Sample]
    half_minutes: list[Sample]
    degraded: list[Sample]
    natives: list[Sample]
    lone_words: list[Sample]
    distorted: list[Sample]
    noises: list[Sample]

    def spoken_by(self, speakers: set[str]) -> list[Sample]:
        learners = self.sentences + self.half_minutes + self.degraded
        samples = learners + self.natives + self.lone_words + self.distorted
        return [sample for sample in samples if sample.clip.speaker in speakers]


def load_material(corpora: Corpora, cache: FeatureCache, seed: int, progress: Progress) -> Material:
    learners, natives = read_speechocean(corpora.speechocean), read_librispeech(corpora.librispeech)
    words = read_speech_commands(corpora.speech_commands) if corpora.speech_commands else []
    cache.prepare_padding(natives)

    def load(what: str, chosen: list[Clip], *, transcribed: bool = False) -> list[Sample]:
        return load_samples(what, chosen, cache, progress, transcribed=transcribed)

    def half_degraded(utterances: list[Utterance]) -> list[Clip]:
        return clips.singles(utterances[::2]) + clips.singles(utterances[1::2], seed)

    # Distorting both groups keeps a distortion from being told by its speaker.
    originals = [*natives[::DISTORTED_EVERY], *learners[:: 2 * DISTORTED_EVERY]]
    return Material(
        cache=cache,
        natives=load("natives", half_degraded(natives)),
        lone_words=load("lone words", half_degraded(words)),
        noises=load("noises", clips.noises(NOISES, seed)),
        sentences=load("learners", clips.singles(learners), transcribed=True),
        degraded=load("degraded learners", clips.degraded_mixes(learners, seed)),
        half_minutes=load("half minutes", clips.half_minutes(learners)[::2], transcribed=True),
        distorted=load("distorted speech", clips.distorted(originals), transcribed=True),
    )


def load_samples(
    what: str, chosen: list[Clip], cache: FeatureCache, progress: Progress, *, transcribed: bool
) -> list[Sample]:
    samples = []
    size = CLIPS_TRANSCRIBED_AT_ONCE
    for start in progress.track(range(0, len(chosen), size), description=f"Encoding {what}"):
        group = chosen[start : start + size]
        written = cache.transcriptions(group) if transcribed else [[]] * len(group)
        for clip, transcriptions in zip(group, written, strict=True):
            text = [word for utterance in clip.utterances for word in read_text(utterance.text)]
            samples.append(Sample(clip, cache.features(clip), text, transcriptions))
    return samples
