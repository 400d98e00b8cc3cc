"""Wellheard's own trained models, and their files."""

from dataclasses import dataclass
from pathlib import Path

import torch
from safetensors.torch import load_file, save
from torch import nn

from wellheard.bundle import NETWORKS_FILE
from wellheard.measures.phonological import Panel
from wellheard.networks.posteriorgram import PhoneHead, PhoneHeads
from wellheard.scoring.scorer import Scorer

SCORERS = 4


@dataclass(frozen=True)
class TrainedModels:
    phone_heads: PhoneHeads
    scorers: list[Scorer]
    panel: Panel
    error_threshold: float
    """A phone is flagged when the log odds of an error pass this."""

    @classmethod
    def load(cls, folder: Path) -> TrainedModels:
        tensors = load_file(folder / NETWORKS_FILE)
        panel = tensors.pop("panel").float().numpy()
        error_threshold = tensors.pop("error_threshold").item()
        phone_heads = PhoneHeads(PhoneHead(), PhoneHead())
        scorers = [Scorer() for _ in range(SCORERS)]
        _networks(phone_heads, scorers).eval().load_state_dict(tensors)
        return cls(phone_heads, scorers, panel, error_threshold)

    def save(self, folder: Path) -> None:
        tensors = _networks(self.phone_heads, self.scorers).state_dict()
        tensors["error_threshold"] = torch.tensor(self.error_threshold)
        tensors["panel"] = torch.from_numpy(self.panel)
        halved = {name: tensor.half() for name, tensor in tensors.items()}
        (folder / NETWORKS_FILE).write_bytes(save(halved))


def _networks(phone_heads: PhoneHeads, scorers: list[Scorer]) -> nn.Module:
    return nn.ModuleDict({"phone_heads": phone_heads, "scorers": nn.ModuleList(scorers)})
