"""The paper's phonological measures, from the phone posteriorgram with its pauses removed."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from wellheard.alignment.forced import Alignment
from wellheard.measures.catalogue import Measures
from wellheard.networks.posteriorgram import Posteriorgram
from wellheard.text.phones import SILENCE, phone_index

type Profile = NDArray[np.float32]
"""One native speaker's mean posterior vector for each phone that they meant to say."""
type Panel = NDArray[np.float32]
"""The profiles of several native speakers."""


def phonological_measures(
    posteriorgram: Posteriorgram, alignment: Alignment, panel: Panel
) -> Measures:
    speech = posteriorgram.posteriors[posteriorgram.is_speech]
    # The paper compares one mean vector per recording, which mostly reflects how long it is and
    # which words it holds. Comparing each phone with the natives' same phone reflects neither.
    phones, vectors = _phone_vectors(posteriorgram, alignment)
    overlaps = np.einsum("pv,npv->np", np.sqrt(vectors), np.sqrt(panel)[:, phones])
    bhattacharyya_gaps = -np.log(overlaps)
    return {
        "max_posterior": float(speech.max(axis=1).mean()),
        "inverse_posterior_gap": float(1 / bhattacharyya_gaps.mean()),
    }


def native_profile(readings: Iterable[tuple[Posteriorgram, Alignment]]) -> Profile:
    # One ideal example of each phone stands in for those that the speaker never said.
    sums = np.eye(SILENCE, SILENCE + 1, dtype=np.float32) + np.float32(1e-3)
    for posteriorgram, alignment in readings:
        np.add.at(sums, *_phone_vectors(posteriorgram, alignment))
    profile: Profile = sums / sums.sum(axis=1, keepdims=True)
    return profile


def _phone_vectors(
    posteriorgram: Posteriorgram, alignment: Alignment
) -> tuple[list[int], NDArray[np.float32]]:
    phones, starts, ends = alignment.phone_spans()
    sums = np.pad(posteriorgram.posteriors, ((1, 0), (0, 0))).cumsum(axis=0, dtype=np.float64)
    means = (sums[ends] - sums[starts]) / (ends - starts)[:, None]
    return [phone_index(phone) for phone in phones], means.astype(np.float32)
