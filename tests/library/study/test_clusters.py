import numpy as np
import pytest
from scipy.spatial.distance import pdist, squareform
from sklearn.metrics import adjusted_rand_score, silhouette_score

from tests.simulated_speakers import simulate_speakers
from wellheard.confusions.annotations import tally_annotation
from wellheard.confusions.counts import Tally
from wellheard.study import clusters
from wellheard.study.analysis import map_speakers
from wellheard.study.clusters import cluster_speakers


def agreement(found, accents):
    numbers = {speaker: cluster.number for cluster in found for speaker in cluster.speakers}
    return adjusted_rand_score(list(accents.values()), [numbers[name] for name in accents])


@pytest.mark.parametrize(("speakers", "accent_count"), [(8, 2), (30, 5), (120, 8)])
def test_the_number_of_accents_is_found(speakers, accent_count):
    counts, accents = simulate_speakers(speakers, accent_count)
    found = cluster_speakers(counts)
    assert (len(found), agreement(found, accents)) == (accent_count, 1)


def test_a_small_group_does_not_cause_a_large_one_to_be_split():
    counts, accents = simulate_speakers(60, 2)
    kept = [name for place, name in enumerate(counts) if accents[name] == 0 or place < 6]
    found = cluster_speakers({name: counts[name] for name in kept})
    assert [len(cluster.speakers) for cluster in found] == [30, 3]


def test_more_speakers_than_the_sample(monkeypatch):
    monkeypatch.setattr(clusters, "SAMPLE_SIZE", 30)
    counts, accents = simulate_speakers(90, 3)
    assert agreement(cluster_speakers(counts), accents) == 1


def test_raw_counts_tell_how_much_was_read():
    counts, accents = simulate_speakers(30, 3)
    assert agreement(cluster_speakers(counts, 3, raw_counts=True), accents) < 0.5


def test_speakers_who_are_alike_are_seldom_split():
    found = [cluster_speakers(simulate_speakers(20, 1, seed)[0]) for seed in range(30)]
    assert sum(len(result) > 1 for result in found) <= 1


def test_a_cluster_is_described_by_what_sets_it_apart():
    canonical = "th v z " * 10
    counts = {f"a{n}": tally_annotation(canonical, "s v s " * 10).counts for n in range(3)}
    counts |= {f"b{n}": tally_annotation(canonical, "th sil s " * 10).counts for n in range(2)}
    described = [
        (c.speakers, [(x.expected, x.heard, x.count, x.rate, x.others_rate) for x in c.confusions])
        for c in cluster_speakers(counts)
    ]
    assert described == [
        (["a0", "a1", "a2"], [("TH", "S", 30, 100, 0)]),
        (["b0", "b1"], [("V", None, 20, 100, 0)]),
    ]


def test_results_are_seeded_and_ignore_order():
    counts, _ = simulate_speakers(12, 3)
    assert cluster_speakers(counts, 5) == cluster_speakers(dict(reversed(counts.items())), 5)
    assert map_speakers(counts) == map_speakers(counts)


@pytest.mark.parametrize("speakers", [6, 24, 150])
def test_the_map_puts_each_speaker_beside_one_of_their_accent(speakers):
    counts, accents = simulate_speakers(speakers, 3)
    distances = squareform(pdist(list(map_speakers(counts).values())))
    np.fill_diagonal(distances, np.inf)
    own = np.array(list(accents.values()))
    assert (own[distances.argmin(axis=1)] == own).all()


@pytest.mark.parametrize("size", [0, 1, 2, 3, 60])
@pytest.mark.parametrize("k", [None, 1, 4])
def test_few_or_faultless_speakers(size, k):
    faultless = {str(number): Tally.of([(0, 0)]).counts for number in range(size)}
    for counts in (faultless, simulate_speakers(size, 2)[0]):
        found = cluster_speakers(counts, k)
        assert sorted(name for cluster in found for name in cluster.speakers) == sorted(counts)
    assert len(cluster_speakers(faultless, k)) == min(size, 1)


def test_the_silhouette_is_scikit_learns():
    points = np.random.default_rng(0).normal(size=(9, 2))
    distances = np.linalg.norm(points[:, None] - points, axis=2)
    labels = np.array([0, 0, 0, 2, 2, 2, 2, 2, 5])
    expected = silhouette_score(points, labels)
    assert clusters._silhouette(distances, labels) == pytest.approx(expected)
