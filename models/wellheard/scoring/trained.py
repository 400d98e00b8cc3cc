"""Wellheard's own trained networks, and their file."""

from dataclasses import dataclass
from pathlib import Path

import torch
from safetensors.torch import load_file, save
from torch import nn

from wellheard.bundle import NETWORKS_FILE
from wellheard.measures.phonological import Panel
from wellheard.networks.ctc import CtcHead
from wellheard.networks.posteriorgram import PhoneHead, PhoneHeads
from wellheard.networks.precision import accelerate_exactly
from wellheard.networks.segments import PhoneRecogniser
from wellheard.scoring.scorer import Scorer

SCORERS = 4


@dataclass(frozen=True)
class PhoneNetworks:
    heads: PhoneHeads
    ctc_head: CtcHead
    recogniser: PhoneRecogniser


@dataclass(frozen=True)
class Scorers:
    """Two sets, since a transcript hides the errors that a text reveals. Each set is averaged."""

    read: list[Scorer]
    free: list[Scorer]


@dataclass(frozen=True)
class TrainedModels:
    phones: PhoneNetworks
    scorers: Scorers
    panel: Panel
    error_threshold: float
    """A phone is flagged when the log odds of an error pass this."""

    @classmethod
    def load(cls, folder: Path) -> TrainedModels:
        tensors = load_file(folder / NETWORKS_FILE)
        models = cls(
            PhoneNetworks(PhoneHeads(PhoneHead(), PhoneHead()), CtcHead(), PhoneRecogniser()),
            Scorers([Scorer() for _ in range(SCORERS)], [Scorer() for _ in range(SCORERS)]),
            tensors.pop("panel").float().numpy(),
            tensors.pop("error_threshold").item(),
        )
        networks = models._networks().eval()
        networks.load_state_dict(tensors)
        accelerate_exactly(networks, torch.device("cpu"))
        return models

    def save(self, folder: Path) -> None:
        tensors = self._networks().state_dict()
        tensors["error_threshold"] = torch.tensor(self.error_threshold)
        tensors["panel"] = torch.from_numpy(self.panel)
        halved = {name: tensor.half() for name, tensor in tensors.items()}
        (folder / NETWORKS_FILE).write_bytes(save(halved))

    def _networks(self) -> nn.Module:
        scorers = {mode: nn.ModuleList(own) for mode, own in vars(self.scorers).items()}
        return nn.ModuleDict(vars(self.phones) | scorers)
