"""Finds the best attempt in a recording that holds the text more than once."""

from itertools import cycle
from math import ceil

import numpy as np

from wellheard.alignment.forced import AlignedWord, Alignment, align
from wellheard.alignment.utterance import AlignedUtterance
from wellheard.audio.speech import MARGIN_FRAMES
from wellheard.text.phones import SILENCE, phone_index

# Speech outside the text, as a share of that in it, from which another attempt is looked for.
OTHER_SPEECH_SHARE = 0.4
MOST_ATTEMPTS = 6
LEAST_SHARE_OF_WORDS = 0.5


def best_attempt(utterance: AlignedUtterance) -> tuple[int, int] | None:
    """Its span of frames, or None if there was only one."""
    posteriors, is_speech = utterance.posteriorgram.posteriors, utterance.posteriorgram.is_speech
    in_text = np.sum(is_speech & (utterance.expected != SILENCE))
    outside = is_speech.sum() - in_text
    if not in_text or outside < OTHER_SPEECH_SHARE * in_text:
        return None
    choices = [word.pronunciations for word in utterance.text]
    count = min(MOST_ATTEMPTS, 1 + ceil(outside / in_text))
    again = align(posteriors, choices * count, place_attempts=False, repeats=False)
    # The search may skip a whole copy in mid-sentence, so an attempt ends where the text goes back.
    said: list[list[AlignedWord]] = []
    last = len(choices)
    for place, word in zip(cycle(range(len(choices))), again.words):
        if word.edges:
            if place <= last:
                said.append([])
            said[-1].append(word)
            last = place
    attempts = [words for words in said if len(words) >= LEAST_SHARE_OF_WORDS * len(choices)]
    if len(attempts) < 2:
        return None

    def quality(words: list[AlignedWord]) -> float:
        """Each phone counts alike, or one that was dropped would hardly count at all."""
        spans = zip(*Alignment(words, []).phone_spans(), strict=True)
        return sum(
            float(posteriors[start:end, phone_index(phone)].max()) for phone, start, end in spans
        )

    best = max(attempts, key=quality)
    start, end = best[0].edges[0], best[-1].edges[-1]
    # Keep the silence on each side, but none of another attempt.
    before, after = np.flatnonzero(is_speech[:start]), np.flatnonzero(is_speech[end:])
    room_before = (start - before[-1]) // 2 if len(before) else start
    room_after = after[0] // 2 if len(after) else len(posteriors) - end
    return int(start - min(room_before, MARGIN_FRAMES)), int(end + min(room_after, MARGIN_FRAMES))
