"""The compiled search behind `alignment`, which describes the graph."""

import numba
import numpy as np
from numpy.typing import NDArray

# Frames times words. Past this, only a band of words around the best path so far is searched:
# about 200 words for ten minutes of speech.
MAX_CELLS = 6_000_000
# Frames times states. One long number, with all its readings, has the states of forty words.
MAX_STATE_CELLS = 150_000_000
NARROWEST_BAND = 6


@numba.njit(cache=True, nogil=True)
def best_path(
    emissions: NDArray[np.float32],
    columns: NDArray[np.int64],
    entry_costs: NDArray[np.float64],
    exits: NDArray[np.int64],
    first_states: NDArray[np.int64],
    omission_cost: float,
    omitted_word_cost: float,
) -> NDArray[np.int64]:
    """The state of each frame. Junction j leads into the states from `first_states[j]` on."""
    frames, junctions = len(emissions), len(first_states) - 1
    band = min(junctions, MAX_CELLS // frames)
    widest = (first_states[band:] - first_states[:-band]).max()
    while widest * frames > MAX_STATE_CELLS and band > NARROWEST_BAND:
        band = max(NARROWEST_BAND, band * 3 // 4)
        widest = (first_states[band:] - first_states[:-band]).max()
    band_starts = np.zeros(frames, np.int64)
    entered = np.zeros((frames, widest), np.bool_)
    came_from = np.zeros((frames, band), np.int32)

    scores = np.full(len(columns), -np.inf)
    reach = -omission_cost - omitted_word_cost * np.arange(junctions + 1.0)
    reach[0] = 0
    reach[band:] = -np.inf
    arrivals = np.empty(junctions + 1)
    sources = np.zeros(junctions + 1, np.int32)

    low = 0
    for frame in range(frames):
        band_starts[frame] = low
        arrivals[low : low + band + 1] = -np.inf
        for junction in range(low, low + band):
            for state in range(first_states[junction + 1] - 1, first_states[junction] - 1, -1):
                cost = entry_costs[state]
                entering = scores[state - 1] if np.isnan(cost) else reach[junction] - cost
                entered[frame, state - first_states[low]] = entering > scores[state]
                scores[state] = max(entering, scores[state]) + emissions[frame, columns[state]]
                if exits[state] >= 0 and scores[state] > arrivals[exits[state]]:
                    arrivals[exits[state]] = scores[state]
                    sources[exits[state]] = state

        skipping, skipped_from = -np.inf, 0
        for junction in range(low, low + band):
            skips = skipping > arrivals[junction]
            reach[junction] = skipping if skips else arrivals[junction]
            came_from[frame, junction - low] = skipped_from if skips else sources[junction]
            if arrivals[junction] - omission_cost > skipping:
                skipping, skipped_from = arrivals[junction] - omission_cost, sources[junction]
            skipping -= omitted_word_cost
        leader = low + int(arrivals[low : low + band].argmax())
        low = max(low, min(leader - band // 3, junctions - band))

    path = np.empty(frames, np.int64)
    state = came_from[-1, band - 1]
    for frame in range(frames - 1, -1, -1):
        path[frame] = state
        if frame and entered[frame, state - first_states[band_starts[frame]]]:
            if np.isnan(entry_costs[state]):
                state -= 1
            else:
                junction = np.searchsorted(first_states, state, side="right") - 1
                state = came_from[frame - 1, junction - band_starts[frame - 1]]
    return path
