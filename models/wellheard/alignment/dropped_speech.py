"""Finds where a transcript has left speech out, as Whisper may after a full stop."""

from heapq import nlargest

from wellheard.alignment.utterance import AlignedUtterance
from wellheard.audio.speech import runs_of

# A second. Fillers and false starts are nearly always shorter.
DROPPED_FRAMES = 50
NEAR_FRAMES = 25


def cuts_for_dropped_speech(transcribed: AlignedUtterance) -> list[int]:
    """Where to divide the windows: in the longest pause beside each stretch that has no words."""
    edges, cuts = transcribed.features.window_edges, []
    silences = runs_of(~transcribed.posteriorgram.is_speech)
    for start, end in transcribed.alignment.insertions:
        if end - start >= DROPPED_FRAMES:
            pauses = [
                (last - first, (first + last) // 2)
                for first, last in silences
                if first < end + NEAR_FRAMES and last > start - NEAR_FRAMES
            ]
            inner = [pause for pause in pauses if abs(edges - pause[1]).min() >= NEAR_FRAMES]
            cuts += [middle for _, middle in nlargest(1, inner)]
    return cuts
