"""The recordings that training and evaluation use, and a cache of their acoustic features."""

import hashlib
import json
import zlib
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from itertools import chain, groupby
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file, save_file

from wellheard.audio.decoding import decode
from wellheard.audio.speech import LONGEST_WINDOW_FRAMES, Speech, isolate_speech
from wellheard.bundle import digest
from wellheard.errors import WellheardError
from wellheard.networks.encoder import Encoder, load_scoring_encoder
from wellheard.networks.features import AcousticFeatures, extract_features
from wellheard.networks.runtime import choose_device
from wellheard.networks.transcriber import Transcriber, Transcription
from wellheard.networks.whisper import Checkpoint
from wellheard.training.data import augment
from wellheard.training.data.corpora import Utterance

SENTENCES_IN_HALF_A_MINUTE = 7
# Natives' recordings are long. Some are heard in short windows, or short would mean "learner".
SHORT_WINDOW_FRAMES = 200


@dataclass(frozen=True, eq=False)
class Clip:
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
        for own in _by_speaker(utterances)
        for start in range(0, len(own) - size + 1, size)
    ]


def degraded_mixes(utterances: Sequence[Utterance], seed: int) -> list[Clip]:
    """Every sentence once more, degraded, either alone or joined to others by its speaker."""
    random = np.random.default_rng(seed)
    clips = []
    for own in _by_speaker(utterances):
        left = [own[place] for place in random.permutation(len(own))]
        while left:
            size = random.choice([1, 1, 1, 2, 4, SENTENCES_IN_HALF_A_MINUTE])
            clips.append(Clip(tuple(left[:size]), seed))
            del left[:size]
    return clips


def noises(count: int, seed: int) -> list[Clip]:
    return [Clip((), seed * count + number) for number in range(count)]


def _by_speaker(utterances: Sequence[Utterance]) -> list[list[Utterance]]:
    ordered = sorted(utterances, key=lambda utterance: utterance.speaker)
    return [list(own) for _, own in groupby(ordered, key=lambda utterance: utterance.speaker)]


class FeatureCache:
    """The pretrained models' work on each clip. Nothing in it depends on the trained weights."""

    def __init__(self, folder: Path, whisper_model: str) -> None:
        self._checkpoint = Checkpoint.of(whisper_model)
        self.whisper = self._checkpoint.identity
        self.folder = folder / digest(self.whisper.fingerprint)
        self.folder.mkdir(parents=True, exist_ok=True)

    def features(self, clip: Clip) -> AcousticFeatures:
        path = self.folder / f"{clip.checksum}.safetensors"
        if not path.exists():
            [features] = extract_features(self._encoder, [clip.speech()])
            save_file(asdict(features), path)
        return AcousticFeatures(**load_file(path))

    def transcriptions(self, clips: Sequence[Clip]) -> list[list[Transcription]]:
        paths = [self.folder / f"{clip.checksum}.json" for clip in clips]
        missing = {
            path: clip.speech().windows
            for path, clip in zip(paths, clips, strict=True)
            if not path.exists()
        }
        if missing:
            written = iter(self._transcriber.transcribe([*chain(*missing.values())]))
            for path, windows in missing.items():
                path.write_text(json.dumps([asdict(next(written)) for _ in windows]))
        return [[Transcription(**part) for part in json.loads(path.read_bytes())] for path in paths]

    @cached_property
    def _encoder(self) -> Encoder:
        return load_scoring_encoder(self._checkpoint, choose_device())

    @cached_property
    def _transcriber(self) -> Transcriber:
        return Transcriber(self._checkpoint, choose_device())
