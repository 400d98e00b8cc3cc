"""The recordings that training and evaluation use."""

import hashlib
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import cycle, groupby

import numpy as np

from wellheard.audio.decoding import decode
from wellheard.audio.speech import LONGEST_WINDOW_FRAMES, Speech, isolate_speech
from wellheard.errors import WellheardError
from wellheard.training.data import augment
from wellheard.training.data.corpora import Utterance
from wellheard.training.data.distortions import DISTORTIONS

SENTENCES_IN_HALF_A_MINUTE = 7
# Natives' recordings are long. Some are heard in short windows, or short would mean "learner".
SHORT_WINDOW_FRAMES = 200


@dataclass(frozen=True, eq=False)
class Clip:
    """Utterances by one speaker, joined end to end. With none, a sound that is not speech."""

    utterances: tuple[Utterance, ...]
    degradation: int | None = None
    """The seed of a made-up room and microphone, or None for the audio as recorded."""
    distortion: str | None = None
    """One of `DISTORTIONS`."""

    @property
    def speaker(self) -> str:
        return self.utterances[0].speaker

    @property
    def native(self) -> bool:
        return self.utterances[0].ratings is None

    @property
    def text(self) -> str:
        return " ".join(utterance.text for utterance in self.utterances)

    @property
    def name(self) -> str:
        ids = "+".join(utterance.id for utterance in self.utterances) or "noise"
        return "~".join(
            str(part) for part in (ids, self.degradation, self.distortion) if part is not None
        )

    @cached_property
    def checksum(self) -> str:
        """Of the audio itself, since copies of a corpus may give one name to different files."""
        audio = b"".join(utterance.audio.read_bytes() for utterance in self.utterances)
        return hashlib.sha256(self.name.encode() + audio).hexdigest()[:24]

    def speech(self) -> Speech:
        random = np.random.default_rng(zlib.crc32(self.name.encode()))
        longest_window = LONGEST_WINDOW_FRAMES
        if not self.utterances:
            samples = augment.not_speech(random)
        else:
            samples = np.concatenate([decode(utterance.audio) for utterance in self.utterances])
        if self.distortion:
            samples = DISTORTIONS[self.distortion](samples, random)
        if self.utterances and self.degradation is not None:
            if self.native:
                samples = augment.change_voice(samples, random)
                longest_window = int(random.choice([SHORT_WINDOW_FRAMES, longest_window]))
            samples = augment.degrade(samples, random)
        speech = isolate_speech(samples, longest_window)
        if speech is None:
            raise WellheardError("bad_corpus", f"The recording {self.name} is silent.")
        return speech


def singles(utterances: Sequence[Utterance], degradation: int | None = None) -> list[Clip]:
    return [Clip((utterance,), degradation) for utterance in utterances]


def half_minutes(utterances: Sequence[Utterance]) -> list[Clip]:
    """Each speaker's sentences in order, seven at a time. Any left over are left out."""
    size = SENTENCES_IN_HALF_A_MINUTE
    return [
        Clip(tuple(own[start : start + size]))
        for own in by_speaker(utterances)
        for start in range(0, len(own) - size + 1, size)
    ]


def degraded_mixes(utterances: Sequence[Utterance], seed: int) -> list[Clip]:
    """Every sentence once more, degraded, either alone or joined to others by its speaker."""
    random = np.random.default_rng(seed)
    clips = []
    for own in by_speaker(utterances):
        left = [own[place] for place in random.permutation(len(own))]
        while left:
            size = random.choice([1, 1, 1, 2, 4, SENTENCES_IN_HALF_A_MINUTE])
            clips.append(Clip(tuple(left[:size]), seed))
            del left[:size]
    return clips


def distorted(utterances: Sequence[Utterance]) -> list[Clip]:
    """Each kind of distortion in turn."""
    return [Clip((each,), None, kind) for each, kind in zip(utterances, cycle(DISTORTIONS))]


def noises(count: int, seed: int) -> list[Clip]:
    return [Clip((), seed * count + number) for number in range(count)]


def by_speaker(utterances: Sequence[Utterance]) -> list[list[Utterance]]:
    ordered = sorted(utterances, key=lambda utterance: utterance.speaker)
    return [list(own) for _, own in groupby(ordered, key=lambda utterance: utterance.speaker)]
