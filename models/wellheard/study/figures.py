"""Where the marks go in a study's heat maps and speaker maps."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from wellheard.confusions.counts import percent
from wellheard.study.results import SpeakerTotals

# Like sounds lie side by side, so that their confusions gather near the diagonal.
AXIS = (
    *("IY", "IH", "EY", "EH", "AE", "AH", "ER", "AA", "AO", "OW", "UH", "UW", "AY", "AW", "OY"),
    *("P", "B", "F", "V", "TH", "DH", "T", "D", "S", "Z", "SH", "ZH", "CH", "JH", "K", "G", "HH"),
    *("M", "N", "NG", "L", "R", "W", "Y", "sil"),
)
PLACE = {phone: place for place, phone in enumerate(AXIS)}
SHADE_STEPS = (2, 5, 10, 25, 50)
"""The percentages at which a cell turns darker."""
MAP_SIZE = 300


@dataclass(frozen=True)
class Cell:
    row: int
    column: int
    count: int
    rate: float
    shade: int


@dataclass(frozen=True)
class SpeakerMap:
    points: list[tuple[float, float, SpeakerTotals]]
    centres: dict[int, tuple[float, float]]
    """By cluster."""


def heat_cells(matrix: dict[str, dict[str, int]]) -> list[Cell]:
    """Each confusion as a share of its expected phone or, for an added sound, of all phones."""
    totals = {expected: sum(row.values()) for expected, row in matrix.items()}
    totals["sil"] = sum(totals.values()) - totals.get("sil", 0)
    cells = []
    for expected, row in matrix.items():
        for heard, count in row.items():
            if heard != expected and heard in PLACE:
                rate = percent(count, totals[expected])
                shade = sum(rate >= step for step in SHADE_STEPS)
                cells.append(Cell(PLACE[expected], PLACE[heard], count, rate, shade))
    return cells


def speaker_map(speakers: Sequence[SpeakerTotals]) -> SpeakerMap | None:
    placed = [speaker for speaker in speakers if speaker.position]
    if not placed:
        return None
    places = np.array([speaker.position for speaker in placed])
    places -= (places.min(axis=0) + places.max(axis=0)) / 2
    places = (places / max(np.ptp(places, axis=0).max(), 1e-9) + 0.5) * MAP_SIZE
    points = [(x, y, one) for (x, y), one in zip(places.round(1).tolist(), placed, strict=True)]
    members = defaultdict(list)
    for x, y, speaker in points:
        members[speaker.cluster].append((x, y))
    centres = {
        cluster: tuple(np.mean(own, axis=0).round(1).tolist()) for cluster, own in members.items()
    }
    return SpeakerMap(points, centres)
