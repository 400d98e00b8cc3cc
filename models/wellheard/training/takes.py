"""The recordings that training and evaluation use, and a cache of what was heard in them."""

import json
import zlib
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from itertools import chain, groupby
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file, save_file

from wellheard.acoustics.encoder import Encoder, load_scoring_encoder
from wellheard.acoustics.hearing import Hearing, hear
from wellheard.acoustics.runtime import choose_device
from wellheard.acoustics.speech import LONGEST_WINDOW_FRAMES, Speech, isolate_speech
from wellheard.acoustics.transcriber import Transcriber, Transcription
from wellheard.audio import decode
from wellheard.errors import WellheardError
from wellheard.training import augment
from wellheard.training.corpora import Utterance

SENTENCES_IN_HALF_A_MINUTE = 7
# Natives' recordings are long. Some are heard in short windows, or short would mean "learner".
SHORT_WINDOW_FRAMES = 200


@dataclass(frozen=True, eq=False)
class Take:
    """Utterances by one speaker, joined end to end. With none, a sound that is not speech."""

    utterances: tuple[Utterance, ...]
    degradation: int | None = None
    """The seed of a made-up room and microphone, or None for the audio as recorded."""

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
        return ids if self.degradation is None else f"{ids}~{self.degradation}"

    def speech(self) -> Speech:
        random = np.random.default_rng(zlib.crc32(self.name.encode()))
        longest_window = LONGEST_WINDOW_FRAMES
        if not self.utterances:
            samples = augment.not_speech(random)
        else:
            samples = np.concatenate([decode(utterance.audio) for utterance in self.utterances])
        if self.utterances and self.degradation is not None:
            if self.native:
                samples = augment.change_voice(samples, random)
                longest_window = int(random.choice([SHORT_WINDOW_FRAMES, longest_window]))
            samples = augment.degrade(samples, random)
        speech = isolate_speech(samples, longest_window)
        if speech is None:
            raise WellheardError("bad_corpus", f"The recording {self.name} is silent.")
        return speech


def singles(utterances: Sequence[Utterance], degradation: int | None = None) -> list[Take]:
    return [Take((utterance,), degradation) for utterance in utterances]


def half_minutes(utterances: Sequence[Utterance]) -> list[Take]:
    """Each speaker's sentences in order, seven at a time. Any left over are left out."""
    size = SENTENCES_IN_HALF_A_MINUTE
    return [
        Take(tuple(own[start : start + size]))
        for own in _by_speaker(utterances)
        for start in range(0, len(own) - size + 1, size)
    ]


def degraded_mixes(utterances: Sequence[Utterance], seed: int) -> list[Take]:
    """Every sentence once more, degraded, either alone or joined to others by its speaker."""
    random = np.random.default_rng(seed)
    takes = []
    for own in _by_speaker(utterances):
        left = [own[place] for place in random.permutation(len(own))]
        while left:
            size = random.choice([1, 1, 1, 2, 4, SENTENCES_IN_HALF_A_MINUTE])
            takes.append(Take(tuple(left[:size]), seed))
            del left[:size]
    return takes


def noises(count: int, seed: int) -> list[Take]:
    return [Take((), seed * count + number) for number in range(count)]


def _by_speaker(utterances: Sequence[Utterance]) -> list[list[Utterance]]:
    ordered = sorted(utterances, key=lambda utterance: utterance.speaker)
    return [list(own) for _, own in groupby(ordered, key=lambda utterance: utterance.speaker)]


class TakeCache:
    """The pretrained models' work on each take. Nothing in it depends on the trained weights."""

    def __init__(self, folder: Path, whisper_model: str) -> None:
        self.folder = folder
        self.whisper_model = whisper_model
        folder.mkdir(parents=True, exist_ok=True)

    def hearing(self, take: Take) -> Hearing:
        path = self.folder / f"{take.name}.safetensors"
        if not path.exists():
            [hearing] = hear(self._encoder, [take.speech()])
            save_file(asdict(hearing), path)
        return Hearing(**load_file(path))

    def transcriptions(self, takes: Sequence[Take]) -> list[list[Transcription]]:
        paths = [self.folder / f"{take.name}.json" for take in takes]
        missing = {
            path: take.speech().windows
            for path, take in zip(paths, takes, strict=True)
            if not path.exists()
        }
        if missing:
            written = iter(self._transcriber.transcribe([*chain(*missing.values())]))
            for path, windows in missing.items():
                path.write_text(json.dumps([asdict(next(written)) for _ in windows]))
        return [[Transcription(**part) for part in json.loads(path.read_bytes())] for path in paths]

    @cached_property
    def _encoder(self) -> Encoder:
        return load_scoring_encoder(self.whisper_model, choose_device())

    @cached_property
    def _transcriber(self) -> Transcriber:
        return Transcriber(self.whisper_model, choose_device())
