"""What a caller asks for, and the same checked and decoded."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import get_args

from wellheard.audio.decoding import SAMPLE_RATE, Source, Waveform, decode
from wellheard.audio.speech import Speech, isolate_speech
from wellheard.content.topic import check_prompt
from wellheard.errors import TextError
from wellheard.report import Accent, Report
from wellheard.scoring.refusal import refuse
from wellheard.text.choices import read_choices
from wellheard.text.ipa import aiming_at
from wellheard.text.words import TextWord, read_text


@dataclass(frozen=True)
class Request:
    audio: Source
    text: str | None = None
    listener: bool = False
    choices: Sequence[str] | None = None
    accent: Accent = "american"
    prompt: str | None = None


@dataclass(frozen=True)
class ReferenceText:
    typed: str
    words: list[TextWord]


@dataclass(frozen=True, eq=False)
class Recording:
    speech: Speech
    duration_s: float
    texts: Sequence[ReferenceText] = ()
    """None for free speech, one for a reading, and several for a choice."""
    accent: Accent = "american"
    prompt: str | None = None
    for_listener: Waveform | None = None


def prepare(request: Request, weights: Path) -> Recording | Report:
    """A report only if the recording is silent. Raises AudioError or TextError."""
    texts = _reference_texts(request, weights)
    if request.listener and len(texts) != 1:
        raise TextError("text_required", "The listener needs the text that was read.")
    if prompt := (request.prompt or "").strip() or None:
        check_prompt(prompt, has_text=bool(texts))
    samples = decode(request.audio)
    duration_s = round(len(samples) / SAMPLE_RATE, 2)
    if not (speech := isolate_speech(samples)):
        return refuse("no_speech", duration_s)
    for_listener = samples if request.listener else None
    return Recording(speech, duration_s, texts, request.accent, prompt, for_listener)


def _reference_texts(request: Request, weights: Path) -> list[ReferenceText]:
    if request.accent not in get_args(Accent):
        raise TextError("bad_accent", f"The accent must be {' or '.join(get_args(Accent))}.")
    typed = [request.text] if request.text and request.text.strip() else []
    if request.choices is None:
        read = [read_text(text, weights) for text in typed]
    elif typed:
        raise TextError("bad_choices", "Give a text or choices, and not both.")
    else:
        read, typed = read_choices(request.choices, weights), list(request.choices)
    return [
        ReferenceText(text, [aiming_at(request.accent, word) for word in words])
        for text, words in zip(typed, read, strict=True)
    ]
