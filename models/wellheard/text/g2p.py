"""Guesses how to say a word that no dictionary lists, with a joint-sequence n-gram model.

A graphone is one letter with the zero, one or two phones that it stands for. The model is an
n-gram over graphones, read from the end of the word, because endings decide English stress.
"""

import json
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open
from safetensors.numpy import save

from wellheard.bundle import G2P_FILE, SHIPPED_WEIGHTS
from wellheard.text.phones import Pronunciation

START, END = "^", "$"
ROOT = 0
BEAM = 16
COST_STEP = 1 / 12
"""Costs are negative log probabilities, stored as bytes in steps of this size."""

type Graphone = tuple[str, Pronunciation]
type Integers = NDArray[np.int64]


@dataclass(frozen=True)
class GraphoneModel:
    """A back-off n-gram model, as a tree whose nodes are n-grams. Node 0 is the empty one."""

    graphones: list[Graphone]
    keys: Integers
    """For each node, its parent times the number of graphones plus its last graphone; sorted."""
    costs: Integers
    backoff_costs: Integers

    def pronounce(self, word: str) -> Pronunciation:
        """The likeliest phones of a lower-case word, with one main stress if it can have one."""
        nodes, _ = self._step(np.array([ROOT]), self._spelt_with[START])
        costs = stresses = np.zeros(1, np.int64)
        paths = np.zeros((1, 0), np.int64)
        for letter in [*reversed(word), END]:
            options = self._spelt_with[letter]
            path, option = np.divmod(np.arange(len(nodes) * len(options)), len(options))
            graphones = options[option]
            nodes, step_costs = self._step(nodes[path], graphones)
            costs = costs[path] + step_costs
            stresses = stresses[path] + self._main_stresses[graphones]
            kept = self._best(nodes, costs, stresses)
            nodes, costs, stresses = nodes[kept], costs[kept], stresses[kept]
            paths = np.column_stack([paths[path[kept]], graphones[kept]])
        best = paths[np.lexsort((costs, stresses != 1))[0]]
        return tuple(phone for graphone in best[::-1] for phone in self.graphones[graphone][1])

    @staticmethod
    def _best(nodes: Integers, costs: Integers, stresses: Integers) -> Integers:
        """The cheapest paths that have their main stress, and the cheapest that still lack it."""
        by_cost = np.lexsort((costs, stresses > 1))
        _, first = np.unique((nodes * 2 + (stresses > 0))[by_cost], return_index=True)
        distinct = by_cost[np.sort(first)]
        stressed = stresses[distinct] > 0
        return np.concatenate([distinct[stressed][:BEAM], distinct[~stressed][:BEAM]])

    def _step(self, nodes: Integers, graphones: Integers) -> tuple[Integers, Integers]:
        """The node that each graphone leads to, and its cost, backing off as far as needed."""
        nodes = nodes.copy()
        costs = np.zeros_like(nodes)
        waiting = np.arange(len(nodes))
        while len(waiting):
            contexts = nodes[waiting]
            keys = contexts * len(self.graphones) + graphones[waiting]
            children = np.searchsorted(self.keys, keys).clip(max=len(self.keys) - 1)
            found = self.keys[children] == keys
            costs[waiting] += np.where(found, self.costs[children], self.backoff_costs[contexts])
            nodes[waiting] = np.where(found, children, self._shorter[contexts])
            waiting = waiting[~found]
        return nodes, costs

    @cached_property
    def _shorter(self) -> Integers:
        return shorter_ngrams(self.keys, len(self.graphones))

    @cached_property
    def _spelt_with(self) -> dict[str, Integers]:
        letters = np.array([letter for letter, _ in self.graphones])
        return {str(letter): np.flatnonzero(letters == letter) for letter in set(letters)}

    @cached_property
    def _main_stresses(self) -> Integers:
        return np.array(["".join(phones).count("1") for _, phones in self.graphones])

    def save(self, path: Path) -> None:
        tensors: dict[str, NDArray[np.integer]] = {
            "keys": self.keys.astype(np.int32),
            "costs": self.costs.astype(np.uint8),
            "backoff_costs": self.backoff_costs.astype(np.uint8),
        }
        path.write_bytes(save(tensors, {"graphones": json.dumps(self.graphones)}))

    @classmethod
    def load(cls, path: Path) -> GraphoneModel:
        with safe_open(path, "numpy") as stored:
            graphones = json.loads(stored.metadata()["graphones"])
            keys, costs, backoff_costs = (
                stored.get_tensor(name).astype(np.int64)
                for name in ("keys", "costs", "backoff_costs")
            )
        return cls(
            [(letter, tuple(said)) for letter, said in graphones], keys, costs, backoff_costs
        )


def shorter_ngrams(keys: Integers, graphone_count: int) -> Integers:
    """For each node, the node of the same n-gram without its first graphone."""
    parents, graphones = np.divmod(keys, graphone_count)
    shorter = np.full(len(keys), ROOT)
    start = 1 + graphone_count
    while start < len(keys):
        end = int(np.searchsorted(parents, start))
        wanted = shorter[parents[start:end]] * graphone_count + graphones[start:end]
        shorter[start:end] = np.searchsorted(keys, wanted)
        start = end
    return shorter


def guess(word: str, weights: Path = SHIPPED_WEIGHTS) -> Pronunciation:
    return _model(weights).pronounce(word)


@cache
def _model(weights: Path) -> GraphoneModel:
    return GraphoneModel.load(weights / G2P_FILE)
