"""Names the speech that the text does not account for: added sounds, fillers and repeats."""

from bisect import bisect
from itertools import groupby
from typing import NamedTuple

import numpy as np

from wellheard.alignment.forced import AlignedWord, find_words
from wellheard.alignment.utterance import AlignedUtterance
from wellheard.report import Phone, Word
from wellheard.scoring.phones import phones_around
from wellheard.text.phones import PHONES, SILENCE, VOWELS, are_alike, to_ipa, without_stress

# A sound inside a word counts as added only if it is this long and this clear.
ADDED_PHONE_FRAMES = 4
ADDED_PHONE_POSTERIOR = 0.7
REPEAT_REACH_WORDS = 3
REPEAT_POSTERIOR = 0.45
FILLER_SOUNDS = frozenset({"AA", "AE", "AH", "EH", "ER", "UH", "M", "N", "HH"})


class Sound(NamedTuple):
    phone: str
    start: int
    end: int
    posterior: float


def added_phones(
    utterance: AlignedUtterance, word: AlignedWord, phones: list[Phone]
) -> list[Phone]:
    """The word's phones, with any sound that was added beside one that was itself said well."""
    merged = []
    for place, phone in enumerate(phones):
        merged.append(phone)
        start, end = word.edges[place : place + 2]
        if phone.error or end - start <= ADDED_PHONE_FRAMES or phone.phone in VOWELS:
            continue
        neighbours = phones_around(utterance, start, end)
        sounds = _sounds(utterance, start, end)
        own = [sound for sound in sounds if sound.phone == phone.phone]
        extra = [
            sound
            for sound in sounds
            if sound.phone not in neighbours
            and not are_alike(sound.phone, phone.phone)
            and sound.end - sound.start >= ADDED_PHONE_FRAMES
            and sound.posterior >= ADDED_PHONE_POSTERIOR
        ]
        if not own or not extra:
            continue
        if extra[0].start > own[0].start:
            added = _inserted_phone(utterance, extra[0]._replace(end=end))
            merged[-1:] = [phone.model_copy(update={"end_s": added.start_s}), added]
        else:
            added = _inserted_phone(utterance, extra[0]._replace(start=start))
            merged[-1:] = [added, phone.model_copy(update={"start_s": added.end_s})]
    return merged


def with_added_words(utterance: AlignedUtterance, words: list[Word]) -> list[Word]:
    """The text's words, with any other speech straight after the spoken word that it follows."""
    places = [place for place, word in enumerate(utterance.alignment.words) if word.edges]
    starts = [word.edges[0] for word in utterance.alignment.spoken]
    merged = list(words)
    for span in reversed(utterance.alignment.insertions):
        before = bisect(starts, span[0])
        place = places[before - 1] + 1 if before else 0
        merged[place:place] = _added_words(utterance, span, place)
    return merged


def _added_words(utterance: AlignedUtterance, span: tuple[int, int], place: int) -> list[Word]:
    """What was said in a span of frames that comes before word number `place` of the text."""
    if repeats := _repeats(utterance, span, place):
        return repeats
    sounds = [sound for sound in _sounds(utterance, *span) if sound.end - sound.start > 1]
    if not sounds:
        return []
    names = {sound.phone for sound in sounds}
    if names <= FILLER_SOUNDS:
        text = "um" if names & {"M", "N"} else "uh"
    else:
        text = f"/{''.join(to_ipa(sound.phone) for sound in sounds)}/"
    return [_inserted_word(utterance, text, sounds, repeated=False)]


def as_inserted(
    utterance: AlignedUtterance, text: str, word: AlignedWord, *, repeated: bool = False
) -> Word:
    spans = zip(word.phones, word.edges, word.edges[1:], strict=False)
    sounds = [Sound(without_stress(phone), start, end, 1.0) for phone, start, end in spans]
    return _inserted_word(utterance, text, sounds, repeated=repeated)


def _repeats(utterance: AlignedUtterance, span: tuple[int, int], place: int) -> list[Word]:
    posteriors = utterance.posteriorgram.posteriors[slice(*span)]
    nearby = utterance.text[max(place - REPEAT_REACH_WORDS, 0) : place + REPEAT_REACH_WORDS]
    again = find_words(posteriors, [word.pronunciations for word in nearby])
    labels = again.frame_labels(len(posteriors))
    fit = posteriors[np.arange(len(labels)), labels] * (labels != SILENCE)
    if fit.sum() < REPEAT_POSTERIOR * (1 - posteriors[:, SILENCE]).sum():
        return []
    return [
        as_inserted(utterance, written.text, word.shifted(span[0]), repeated=True)
        for written, word in zip(nearby, again.words, strict=True)
        if word.edges
    ]


def _sounds(utterance: AlignedUtterance, start: int, end: int) -> list[Sound]:
    """Each run of frames that have the same likeliest phone."""
    posteriors = utterance.posteriorgram.posteriors
    sounds = []
    for column, run in groupby(posteriors[start:end].argmax(axis=1).tolist()):
        end = start + len(list(run))
        if column != SILENCE:
            posterior = float(posteriors[start:end, column].mean())
            sounds.append(Sound(PHONES[column], start, end, posterior))
        start = end
    return sounds


def _inserted_word(
    utterance: AlignedUtterance, text: str, sounds: list[Sound], *, repeated: bool
) -> Word:
    phones = [_inserted_phone(utterance, sound) for sound in sounds]
    return Word(
        text=text,
        start_s=phones[0].start_s,
        end_s=phones[-1].end_s,
        score=0,
        error="inserted",
        repeated=repeated,
        phones=phones,
    )


def _inserted_phone(utterance: AlignedUtterance, sound: Sound) -> Phone:
    return Phone(
        phone=sound.phone,
        ipa=to_ipa(sound.phone),
        start_s=utterance.features.start_s(sound.start),
        end_s=utterance.features.end_s(sound.end),
        score=0,
        error="inserted",
        heard=sound.phone,
        heard_ipa=to_ipa(sound.phone),
    )
