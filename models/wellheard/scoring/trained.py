"""Wellheard's own trained models, and their files."""

import hashlib
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import torch
from safetensors.torch import load_file, save
from torch import nn

from wellheard.acoustics.posteriorgram import PhoneHead, PhoneHeads
from wellheard.errors import ModelError
from wellheard.measures.extractor import MEASURES_VERSION
from wellheard.measures.phonological import Panel
from wellheard.scoring.scorer import Scorer

FILE = "assessor.safetensors"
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
        if not (folder / FILE).is_file():
            raise ModelError("model_unavailable", f"The folder {folder} holds no {FILE}.")
        tensors = load_file(folder / FILE)
        panel = tensors.pop("panel").float().numpy()
        error_threshold = tensors.pop("error_threshold").item()
        phone_heads = PhoneHeads(PhoneHead(), PhoneHead())
        scorers = [Scorer() for _ in range(SCORERS)]
        _networks(phone_heads, scorers).eval().load_state_dict(tensors)
        return cls(phone_heads, scorers, panel, error_threshold)

    def save(self, folder: Path) -> None:
        (folder / FILE).write_bytes(save(self._tensors()))

    @cached_property
    def extractor(self) -> str:
        """Names the code and the weights that make the measures."""
        digest = hashlib.sha256()
        for _, tensor in sorted(self._tensors().items()):
            digest.update(tensor.numpy().tobytes())
        return f"{MEASURES_VERSION}-{digest.hexdigest()[:8]}"

    def _tensors(self) -> dict[str, torch.Tensor]:
        tensors = _networks(self.phone_heads, self.scorers).state_dict()
        tensors["error_threshold"] = torch.tensor(self.error_threshold)
        tensors["panel"] = torch.from_numpy(self.panel)
        return {name: tensor.half() for name, tensor in tensors.items()}


def _networks(phone_heads: PhoneHeads, scorers: list[Scorer]) -> nn.Module:
    return nn.ModuleDict({"phone_heads": phone_heads, "scorers": nn.ModuleList(scorers)})
