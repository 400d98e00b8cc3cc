"""Several continuations of Whisper's prompt, decoded in one pass that shares their starts."""

from collections.abc import Sequence
from dataclasses import replace
from math import prod

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from wellheard.networks.whisper.decoder import Decoded
from wellheard.networks.whisper.model import Whisper

type Probabilities = NDArray[np.float32]


class TokenTree:
    """A node is a token together with all that lead up to it. Nodes are numbered as added."""

    def __init__(self, whisper: Whisper, window: Tensor, start: Decoded | None = None) -> None:
        """`start` is taken up if it is the decoder's work on this very window."""
        self._whisper = whisper
        self._nodes: dict[tuple[int, int], int] = {}
        self.root = self.add(-1, whisper.vocabulary.prompt)
        self._next: list[Probabilities] = []
        if start and torch.equal(start.window, window):
            self._context = replace(start.context)
            self.add(self.root, start.tokens)
            self._store(torch.cat(start.logits))
        else:
            self._context = whisper.decoder.context([window])

    def add(self, node: int, tokens: Sequence[int]) -> int:
        """The node that these tokens lead to from another."""
        for token in tokens:
            node = self._nodes.setdefault((node, token), len(self._nodes))
        return node

    def decode(self) -> None:
        """Run the decoder on the nodes that were added since the last time."""
        done, device = len(self._next), self._whisper.device
        if done == len(self._nodes):
            return
        visible = np.eye(len(self._nodes), dtype=bool)
        for node, (parent, _) in enumerate(self._nodes):
            if parent >= 0:
                visible[node] |= visible[parent]
        tokens = torch.tensor([[token for _, token in self._nodes][done:]], device=device)
        [states] = self._whisper.decoder(
            tokens, self._context, torch.from_numpy(visible[done:]).to(device)
        )
        # Nothing is read from inside the prompt, and the vocabulary is the costliest layer.
        self._store(self._whisper.decoder.to_vocabulary(states[max(0, self.root - done) :]))

    def _store(self, logits: Tensor) -> None:
        self._next += [np.empty(0, np.float32)] * (self.root - len(self._next))
        self._next += list(logits.softmax(dim=1).cpu().numpy())

    def after(self, node: int) -> Probabilities:
        """Of every token that might follow a decoded node."""
        return self._next[node]

    def probability(self, node: int, tokens: Sequence[int]) -> float:
        """Of these tokens after a node. All but the last must have been decoded."""
        return prod(
            float(self._next[self.add(node, tokens[:place])][token])
            for place, token in enumerate(tokens)
        )
