"""Pools frame-by-frame values over each aligned phone."""

import numpy as np
import torch
from numpy.typing import NDArray
from scipy.sparse import csr_array

type Rows = NDArray[np.float32]
type Indices = NDArray[np.int64]

VALUES_AT_ONCE = 1 << 19


class Spans:
    """Runs of frames. A mean counts each frame by its weight."""

    def __init__(self, starts: Indices, ends: Indices, weights: Rows) -> None:
        self.starts, self.ends, self._weights = starts, ends, weights
        lengths = ends - starts
        self._offsets = np.cumsum(lengths) - lengths
        self._frames = np.arange(lengths.sum()) + np.repeat(starts - self._offsets, lengths)
        shares = weights[self._frames]
        shares /= np.repeat(np.add.reduceat(shares, self._offsets), lengths)
        self._pool = csr_array(
            (shares, self._frames, [*self._offsets, len(shares)]), (len(starts), len(weights))
        )

    def halves(self) -> tuple[Spans, Spans]:
        """A middle frame belongs to both."""
        half = (self.ends - self.starts + 1) // 2
        return (
            Spans(self.starts, self.starts + half, self._weights),
            Spans(self.ends - half, self.ends, self._weights),
        )

    def mean(self, values: NDArray[np.generic]) -> Rows:
        # Wide values go a part at a time, or ten minutes of them would be copied whole.
        tensor, width = torch.from_numpy(values), max(64, VALUES_AT_ONCE // len(values))
        parts = torch.split(tensor, width, dim=1) if values.ndim > 1 else [tensor]
        return np.concatenate([self._pool @ part.float().numpy() for part in parts], axis=-1)

    def max(self, values: Rows) -> Rows:
        return np.maximum.reduceat(values[self._frames], self._offsets)
