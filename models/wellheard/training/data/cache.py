"""Keeps Whisper's work on each clip between runs of training."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import asdict, astuple
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any

from safetensors.numpy import save_file
from safetensors.torch import load_file
from torch import Tensor

from wellheard.bundle import PADDING_FILE, digest
from wellheard.networks.features import AcousticFeatures, extract_features
from wellheard.networks.listener import HeardWord, WordListener
from wellheard.networks.runtime import choose_device
from wellheard.networks.whisper.layers import Checkpoint
from wellheard.networks.whisper.model import Whisper
from wellheard.networks.whisper.padding import load_padding, measure_padding, save_padding
from wellheard.networks.whisper.transcriber import Transcription, transcribe
from wellheard.text.words import TextWord
from wellheard.training.data.clips import Clip, by_speaker, singles
from wellheard.training.data.corpora import Utterance

PADDING_REFERENCES = 8


class FeatureCache:
    """Whisper's work on each clip. Nothing in it depends on the trained weights."""

    def __init__(self, folder: Path, whisper_model: str) -> None:
        self._checkpoint = Checkpoint.of(whisper_model)
        self.identity = self._checkpoint.identity
        self.folder = folder / digest(self.identity.fingerprint)
        self.folder.mkdir(parents=True, exist_ok=True)

    def prepare_padding(self, natives: Sequence[Utterance]) -> None:
        """Measured once and kept, since every cached frame depends on it."""
        if not (self.folder / PADDING_FILE).exists():
            chosen = [own[0] for own in by_speaker(natives)[:PADDING_REFERENCES]]
            references = [clip.speech().samples for clip in singles(chosen)]
            save_padding(measure_padding(self._checkpoint, references), self.folder)

    def use_padding(self, weights: Path) -> None:
        """A bundle's own. Frames made with another padding are kept apart."""
        ours, theirs = self.folder / PADDING_FILE, (weights / PADDING_FILE).read_bytes()
        if not ours.exists() or ours.read_bytes() != theirs:
            self.folder /= hashlib.sha256(theirs).hexdigest()[:8]
            self.folder.mkdir(exist_ok=True)
            (self.folder / PADDING_FILE).write_bytes(theirs)

    @cached_property
    def whisper(self) -> Whisper:
        return Whisper(self._checkpoint, choose_device(), load_padding(self.folder))

    @cached_property
    def listener(self) -> WordListener:
        return CachedListener(self.whisper, self.folder / "listener.jsonl")

    def features(self, clip: Clip) -> AcousticFeatures:
        path = self.folder / f"{clip.checksum}.safetensors"
        if not path.exists():
            [features] = extract_features(self.whisper.encoder, [clip.speech()])
            save_file(vars(features), path)
        # torch maps the file into memory, where NumPy's loader would copy it.
        return AcousticFeatures(**{name: part.numpy() for name, part in load_file(path).items()})

    def transcriptions(self, clips: Sequence[Clip]) -> list[list[Transcription]]:
        paths = [self.folder / f"{clip.checksum}.json" for clip in clips]
        missing = {
            path: self.features(clip).decoder_windows
            for path, clip in zip(paths, clips, strict=True)
            if not path.exists()
        }
        if missing:
            written = iter(
                transcribe(self.whisper, [one for own in missing.values() for one in own])
            )
            for path, windows in missing.items():
                path.write_text(json.dumps(list(map(asdict, islice(written, len(windows))))))
        return [[Transcription(**part) for part in json.loads(path.read_bytes())] for path in paths]


class CachedListener(WordListener):
    """Every fold hears the same windows against the same words."""

    def __init__(self, whisper: Whisper, file: Path) -> None:
        super().__init__(whisper)
        self._file = file
        lines = file.read_text().splitlines() if file.exists() else []
        self._heard: dict[str, list[list[list[Any]]]] = dict(map(json.loads, lines))

    def hear(self, window: Tensor, texts: Sequence[Sequence[TextWord]]) -> list[list[HeardWord]]:
        typed = [[(w.text, w.ends_clause, w.ends_sentence) for w in text] for text in texts]
        key = hashlib.sha256(window[::50].numpy().tobytes() + repr(typed).encode()).hexdigest()
        if key not in self._heard:
            heard = super().hear(window, texts)
            self._heard[key] = [[list(astuple(word)) for word in text] for text in heard]
            with self._file.open("a") as file:
                print(json.dumps([key, self._heard[key]]), file=file)
        return [[HeardWord(*word) for word in text] for text in self._heard[key]]
