"""Reads speechocean762, LibriSpeech and Speech Commands from folders in their official layouts."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from wellheard.errors import WellheardError
from wellheard.text.phones import Pronunciation

FOLDS = 5
ADULT_AGE = 16
LONE_WORDS = 1400


@dataclass(frozen=True)
class Corpora:
    speechocean: Path
    librispeech: Path
    speech_commands: Path | None = None


@dataclass(frozen=True)
class RatedWord:
    phones: Pronunciation
    phone_accuracy: tuple[float, ...]
    """From 0 to 2. Every other rating runs from 0 to 10."""
    accuracy: float
    stress: float


@dataclass(frozen=True)
class Ratings:
    """One sentence's scores as the corpus gives them: the experts' median, fraction dropped."""

    total: float
    accuracy: float
    fluency: float
    prosody: float
    words: tuple[RatedWord, ...]
    by_expert: dict[str, list[float]]
    """Each expert's `total`, `accuracy`, `fluency` and `prosodic`."""


@dataclass(frozen=True)
class Utterance:
    id: str
    speaker: str
    audio: Path
    text: str
    ratings: Ratings | None = None
    """None for a native speaker."""
    child: bool = False
    female: bool | None = None


def read_speechocean(folder: Path, split: str = "train") -> list[Utterance]:
    try:
        paths, speakers, ages, genders = (
            _read_table(folder / split / name)
            for name in ("wav.scp", "utt2spk", "spk2age", "spk2gender")
        )
        scores = json.loads((folder / "resource/scores.json").read_bytes())
        details = json.loads((folder / "resource/scores-detail.json").read_bytes())
    except FileNotFoundError as error:
        message = f"{folder} is not a copy of speechocean762: {error.filename} is missing."
        raise WellheardError("bad_corpus", message) from error
    return [
        Utterance(
            id=name,
            speaker=speakers[name],
            audio=folder / path,
            text=scores[name]["text"],
            ratings=_ratings(scores[name], details[name]),
            child=int(ages[speakers[name]]) < ADULT_AGE,
            female=genders[speakers[name]] == "f",
        )
        for name, path in sorted(paths.items())
    ]


def read_librispeech(folder: Path) -> list[Utterance]:
    utterances = []
    for transcript in sorted(folder.rglob("*.trans.txt")):
        audio = {path.stem: path for path in transcript.parent.iterdir()}
        utterances += [
            Utterance(name, f"native-{name.split('-')[0]}", audio[name], text)
            for name, text in _read_table(transcript).items()
            if name in audio
        ]
    if not utterances:
        message = f"{folder} is not a copy of LibriSpeech: it holds no transcribed recordings."
        raise WellheardError("bad_corpus", message)
    return utterances


def read_speech_commands(folder: Path) -> list[Utterance]:
    """Lone words, laid out as published: WORD/SPEAKER_nohash_N, at any depth."""
    utterances = [
        Utterance(
            f"{path.parent.name}-{path.stem}", f"word-{path.stem[:8]}", path, path.parent.name
        )
        for path in sorted(folder.rglob("*_nohash_*"))
    ]
    if not utterances:
        message = f"{folder} is not a copy of Speech Commands: it holds no recordings of words."
        raise WellheardError("bad_corpus", message)
    # The whole corpus is seventy times as large, and would drown the rest.
    return utterances[:: max(1, len(utterances) // LONE_WORDS)]


def speaker_folds(speakers: set[str], folds: int = FOLDS) -> dict[str, int]:
    """Fold k is every `folds`-th speaker from the k-th, in order of their ids."""
    return {speaker: place % folds for place, speaker in enumerate(sorted(speakers))}


def reserved_speakers(speakers: set[str]) -> set[str]:
    """One in ten, whom the shipped weights never hear, so that they can be tested."""
    return {speaker for speaker, fold in speaker_folds(speakers, 2 * FOLDS).items() if fold == 9}


def _read_table(path: Path) -> dict[str, str]:
    lines = path.read_text(encoding="utf-8").strip().splitlines()
    return dict(line.split(maxsplit=1) for line in lines)


def _ratings(scores: dict[str, Any], details: dict[str, Any]) -> Ratings:
    words = [
        RatedWord(
            # Releases differ in whether the phones are a list or one string.
            tuple(word["phones"].split() if isinstance(word["phones"], str) else word["phones"]),
            tuple(word["phones-accuracy"]),
            word["accuracy"],
            word["stress"],
        )
        for word in scores["words"]
    ]
    return Ratings(
        total=scores["total"],
        accuracy=scores["accuracy"],
        fluency=scores["fluency"],
        prosody=scores["prosodic"],
        words=tuple(words),
        by_expert={name: details[name] for name in ("total", "accuracy", "fluency", "prosodic")},
    )
