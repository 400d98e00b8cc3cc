"""Targeted data collection: which texts to record next, to exercise a group's weak sounds."""

from collections.abc import Iterable, Mapping

import numpy as np

from wellheard.confusions.rates import PhoneRate
from wellheard.study.results import SuggestedPrompt
from wellheard.text.phones import PHONE_INDEX, PHONES, without_stress
from wellheard.text.words import read_transcript

PROMPTS_PER_GROUP = 10
# Starting and stopping a recording takes about as long as saying this many phones.
OVERHEAD_PHONES = 20


def suggest_prompts(
    texts: Iterable[str], weakest: Mapping[str, list[PhoneRate]]
) -> list[SuggestedPrompt]:
    """For each group, the texts with the most of its weak sounds for the time that they take.

    A sound weighs as much as it is missed. Each choice lowers the worth of the sounds that it
    covers, so the list spreads over all of them.
    """
    candidates = sorted(set(texts))
    if not candidates:
        return []
    contents = np.stack([_phone_counts(text) for text in candidates])
    lengths = contents.sum(axis=1) + OVERHEAD_PHONES
    suggestions = []
    for group, sounds in weakest.items():
        weights = np.array([100 - sound.recognition_rate for sound in sounds])
        offered = contents[:, [PHONE_INDEX[sound.phone] for sound in sounds]]
        covered = np.zeros(len(sounds))
        for _ in range(PROMPTS_PER_GROUP):
            worth = (np.sqrt(covered + offered) - np.sqrt(covered)) @ weights / lengths
            best = worth.argmax()
            if not worth[best]:
                break
            found = zip(sounds, offered[best].tolist(), strict=True)
            phones = {sound.phone: count for sound, count in found if count}
            suggestions.append(SuggestedPrompt(group=group, text=candidates[best], phones=phones))
            covered += offered[best]
            offered[best] = 0
    return suggestions


def _phone_counts(text: str) -> np.ndarray:
    phones = [phone for word in read_transcript(text) for phone in word.pronunciations[0]]
    indices = np.array([PHONE_INDEX[without_stress(phone)] for phone in phones], int)
    return np.bincount(indices, minlength=len(PHONES))
