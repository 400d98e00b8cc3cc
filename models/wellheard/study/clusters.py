"""Groups speakers who confuse the same sounds, by k-means.

It uses SciPy because it also runs in the API, whose memory scikit-learn would double.
"""

import warnings
from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray
from scipy.cluster.hierarchy import fcluster, ward
from scipy.cluster.vq import kmeans2
from scipy.spatial.distance import pdist, squareform
from scipy.special import entr

from wellheard.confusions.counts import EMPTY, LABELS, UNNAMED, Counts, confusions, percent
from wellheard.study.results import Cluster, Confusion

type Vectors = NDArray[np.float64]
type Labels = NDArray[np.integer]

MOST_CLUSTERS = 12
DIMENSIONS = 50
# Starting points and the number of clusters come from a sample, which keeps the time linear.
SAMPLE_SIZE = 1500
# With few errors, the best silhouette often only sets one accent apart from all the rest. So it is
# multiplied by this power of the entropy of the clusters' sizes.
ENTROPY_POWER = 0.25
SHUFFLES = 99
SHUFFLED_SPEAKERS = 100
SHUFFLED_ERRORS = 10_000
FEWEST_TO_SPLIT = 4
DISTINCTIVE_CONFUSIONS = 5
DISTINCTIVE_Z = 2.5


def cluster_speakers(
    counts: Mapping[str, Counts], k: int | None = None, *, raw_counts: bool = False, seed: int = 0
) -> list[Cluster]:
    """Without `k`, speakers whose errors differ no more than by chance stay in one cluster."""
    speakers = np.array(sorted(counts), dtype=object)
    if not len(speakers):
        return []
    stack = np.stack([counts[speaker] for speaker in speakers])
    random = np.random.default_rng(seed)
    if k is None and not _differ_beyond_chance(stack, random):
        labels: Labels = np.zeros(len(stack), int)
    else:
        labels = _k_means(speaker_vectors(stack, raw_counts=raw_counts), k, random)
    members = [np.flatnonzero(labels == label) for label in np.unique(labels)]
    members.sort(key=lambda rows: (-len(rows), rows[0]))
    everyone = stack.sum(axis=0)
    return [
        Cluster(
            number=number,
            speakers=speakers[rows].tolist(),
            confusions=_distinctive_confusions(stack[rows].sum(axis=0), everyone),
        )
        for number, rows in enumerate(members, start=1)
    ]


def speaker_vectors(stack: Counts, *, raw_counts: bool = False) -> Vectors:
    """One row for each speaker's matrix, on its principal axes.

    Raw counts mostly tell how much a speaker read, so by default only their mix of errors counts.
    """
    if raw_counts:
        vectors = stack[..., :UNNAMED].reshape(len(stack), -1).astype(float)
        vectors -= vectors.mean(axis=0)
    else:
        vectors = _error_profiles(confusions(stack).reshape(len(stack), -1))
    if len(vectors) <= DIMENSIONS:
        return vectors
    vectors = vectors[:, vectors.any(axis=0) | (np.arange(vectors.shape[1]) < DIMENSIONS)]
    _, axes = np.linalg.eigh(vectors.T @ vectors)
    projected: Vectors = vectors @ axes[:, -DIMENSIONS:]
    return projected


def _error_profiles(errors: Counts) -> Vectors:
    """The direction in which each speaker's mix of errors departs from the average mix.

    Square roots keep the commonest errors from drowning the rest. Dropping the distance keeps a
    speaker with few errors, whose mix is noisy, from becoming a cluster of one.
    """
    roots = np.sqrt(errors / errors.sum(axis=1, keepdims=True).clip(min=1))
    roots -= roots.mean(axis=0)
    directions: Vectors = roots / np.linalg.norm(roots, axis=1, keepdims=True).clip(min=1e-6)
    return directions


def _differ_beyond_chance(stack: Counts, random: np.random.Generator) -> bool:
    """A permutation test of whether speakers' mixes of errors differ."""
    errors = confusions(random.permutation(stack)[:SHUFFLED_SPEAKERS])
    errors = errors.reshape(len(errors), -1)
    if np.count_nonzero(errors.any(axis=1)) < FEWEST_TO_SPLIT:
        return False
    each_error = np.repeat(np.arange(errors.size), errors.ravel())
    speakers, kinds = np.divmod(random.permutation(each_error)[:SHUFFLED_ERRORS], errors.shape[1])

    def g_statistic(kinds: Labels) -> float:
        """The G statistic, less the terms that no shuffle changes."""
        _, counts = np.unique(speakers * errors.shape[1] + kinds, return_counts=True)
        return round(float(counts @ np.log(counts)), 6)

    observed = g_statistic(kinds)
    return all(g_statistic(random.permutation(kinds)) < observed for _ in range(SHUFFLES))


def _k_means(vectors: Vectors, k: int | None, random: np.random.Generator) -> Labels:
    """Started from Ward's clusters, as random starts seldom find the best with few speakers."""
    if len(vectors) < 2:
        return np.zeros(len(vectors), int)
    chosen = np.sort(random.permutation(len(vectors))[:SAMPLE_SIZE])
    sample = vectors[chosen]
    distances = pdist(sample)
    tree = ward(distances)

    def fit(count: int) -> Labels:
        start = fcluster(tree, count, criterion="maxclust")
        centres = np.stack([sample[start == label].mean(axis=0) for label in np.unique(start)])
        with warnings.catch_warnings(action="ignore"):  # A cluster may end up empty.
            labels: Labels = kmeans2(vectors, centres, iter=30, minit="matrix")[1]
        return labels

    if k is not None:
        return fit(k)
    fits = [fit(count) for count in range(2, max(2, min(MOST_CLUSTERS, len(vectors) // 2)) + 1)]
    square = squareform(distances)
    return max(fits, key=lambda labels: _merit(square, labels[chosen]))


def _merit(distances: Vectors, labels: Labels) -> float:
    entropy = entr(np.bincount(labels) / len(labels)).sum()
    return float(_silhouette(distances, labels) * entropy**ENTROPY_POWER)


def _silhouette(distances: Vectors, labels: Labels) -> float:
    """How much nearer speakers lie to their own cluster than to the next (Rousseeuw, 1987)."""
    member = labels[:, None] == np.unique(labels)
    if member.shape[1] < 2:
        return 0
    sizes = member.sum(axis=0)
    totals, others = distances @ member, member @ sizes - 1
    own = totals[member] / others.clip(min=1)
    nearest = np.where(member, np.inf, totals / sizes).min(axis=1)
    return float(np.mean((others > 0) * (nearest - own) / np.maximum(own, nearest).clip(min=1e-9)))


def _distinctive_confusions(counts: Counts, everyone: Counts) -> list[Confusion]:
    """The errors that these speakers make more often than the rest, by a two-proportion z test."""
    others = everyone - counts
    errors, other_errors = confusions(counts), confusions(others)
    opportunities, other_opportunities = _opportunities(counts), _opportunities(others)
    with np.errstate(divide="ignore", invalid="ignore"):
        pooled = (errors + other_errors) / (opportunities + other_opportunities)
        noise = np.sqrt(pooled * (1 - pooled) * (1 / opportunities + 1 / other_opportunities))
        z = np.nan_to_num((errors / opportunities - other_errors / other_opportunities) / noise)
    z[errors < 2] = 0
    clearest = np.argsort(-z, axis=None, kind="stable")[:DISTINCTIVE_CONFUSIONS]
    return [
        Confusion(
            expected=LABELS[row],
            heard=LABELS[column],
            count=int(errors[row, column]),
            rate=percent(errors[row, column], opportunities[row, 0]),
            others_rate=percent(other_errors[row, column], other_opportunities[row, 0]),
        )
        for row, column in zip(*np.unravel_index(clearest, z.shape), strict=True)
        if z[row, column] >= DISTINCTIVE_Z
    ]


def _opportunities(counts: Counts) -> Counts:
    """How often each row's error could have been made. A sound can be added after any phone."""
    totals: Counts = counts.sum(axis=1, keepdims=True)
    totals[EMPTY] = totals[:EMPTY].sum()
    return totals
