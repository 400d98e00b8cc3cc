"""Made-up speakers with known accents, for testing and timing the clustering."""

import numpy as np

from wellheard.confusions.counts import EMPTY, SHAPE, UNNAMED

HABITS = 4


def simulate_speakers(speakers, accent_count, seed=0):
    """Each speaker's counts, and each speaker's accent. Some read ten times as much as others."""
    random = np.random.default_rng(seed)
    chances = np.zeros((accent_count, EMPTY, SHAPE[1]))
    chances[..., :UNNAMED] = 0.0005
    for accent in chances:
        np.fill_diagonal(accent, 1)
        for phone in random.choice(EMPTY, HABITS, replace=False):
            accent[phone, (phone + random.integers(1, UNNAMED)) % UNNAMED] = 0.7
    chances /= chances.sum(axis=2, keepdims=True)
    counts, accents = {}, {}
    for number in range(speakers):
        name = f"speaker-{number}"
        accents[name] = number % accent_count
        counts[name] = np.zeros(SHAPE, np.int64)
        counts[name][:EMPTY] = random.multinomial(random.integers(20, 200), chances[accents[name]])
    return counts, accents
