"""Goodness of pronunciation from the CTC head, by an alignment of its own."""

from itertools import groupby, pairwise

import numba
import numpy as np
from rapidfuzz.distance import Levenshtein

from wellheard.alignment.spans import Indices, Rows, Spans
from wellheard.alignment.utterance import AlignedUtterance
from wellheard.networks.ctc import BLANK, CtcHead

CTC_WIDTH = BLANK + 1 + 6
LOWEST_LOG_POSTERIOR = -12
FRAMES_AFTER_SPIKE = 4


def ctc_features(utterance: AlignedUtterance, head: CtcHead, windows: Indices) -> Rows:
    """One row for each phone of the spoken words. `windows` says which window each is in."""
    edges, spans = utterance.features.window_edges, utterance.spans
    parts = []
    for first, after in pairwise([0, *np.flatnonzero(np.diff(windows)) + 1, len(windows)]):
        start = min(edges[windows[first]], spans.starts[first])
        end = max(edges[windows[first] + 1], spans.ends[after - 1])
        log_posteriors = head.log_posteriors(utterance.features.frames[start:end])
        parts.append(_describe(log_posteriors, utterance.phones[first:after]))
    return np.concatenate(parts, dtype=np.float32)


def _describe(log_posteriors: Rows, phones: Indices) -> Rows:
    path, states = _ctc_path(log_posteriors, phones), 2 * np.arange(len(phones)) + 1
    starts, spike_ends = path.searchsorted(states), path.searchsorted(states, side="right")
    ends = np.minimum(np.r_[starts[1:], len(path)], spike_ends + FRAMES_AFTER_SPIKE)
    peaks = Spans(starts, ends, np.ones(len(path), np.float32)).max(log_posteriors)
    peaks = peaks.clip(min=LOWEST_LOG_POSTERIOR)
    own = peaks[np.arange(len(phones)), phones]

    decoded = [best for best, _ in groupby(log_posteriors.argmax(axis=1).tolist()) if best != BLANK]
    phone_error_rate = Levenshtein.distance(decoded, phones.tolist()) / len(phones)
    columns = [
        peaks,
        own,
        np.exp(own),
        own - peaks[:, :BLANK].max(axis=1),
        np.log(ends - starts),
        np.log1p(starts - np.r_[starts[0], spike_ends[:-1]]),
        np.full(len(phones), min(phone_error_rate, 1.5)),
    ]
    return np.column_stack(columns)


@numba.njit(cache=True, nogil=True)
def _ctc_path(log_posteriors: Rows, phones: Indices) -> Indices:
    """The state of each frame: 2i + 1 for phone i, and an even number for a blank."""
    frames, states = len(log_posteriors), 2 * len(phones) + 1
    scores = np.full(states, -np.inf)
    scores[0] = 0
    steps = np.zeros((frames, states), np.int8)
    for frame in range(frames):
        for state in range(states - 1, -1, -1):
            step = 0
            for back in range(1, min(state, 1 + state % 2) + 1):
                if scores[state - back] > scores[state - step]:
                    step = back
            steps[frame, state] = step
            column = phones[state // 2] if state % 2 else BLANK
            scores[state] = scores[state - step] + log_posteriors[frame, column]
    path = np.empty(frames, np.int64)
    state = states - 1 if scores[-1] > scores[-2] else states - 2
    for frame in range(frames - 1, -1, -1):
        path[frame] = state
        state -= steps[frame, state]
    return path
