"""The study: from each recording's confusion counts to rates, clusters and prompts."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

import numpy as np
from sklearn.manifold import TSNE
from sklearn.metrics import adjusted_rand_score

from wellheard.confusions.counts import SOURCES, Counts, Source
from wellheard.confusions.rates import PhoneRate, phone_error_rate, phone_rates, weakest_sounds
from wellheard.study.clusters import cluster_speakers, speaker_vectors
from wellheard.study.comparison import compare_with_people
from wellheard.study.observations import Observation, StudyData, group_by, total
from wellheard.study.prompts import suggest_prompts
from wellheard.study.results import (
    Cluster,
    ClusterDescription,
    Clustering,
    GroupPhoneRate,
    GroupTotals,
    SpeakerTotals,
    Study,
)
from wellheard.text.phones import PHONES

MATRIX_KEYS = (*PHONES, "sil", "err")


def run_study(
    data: StudyData,
    prompts: Iterable[str] = (),
    *,
    model: str | None = None,
    k: int | None = None,
    raw_counts: bool = False,
    seed: int = 0,
) -> Study:
    by_source = group_by(data.observations, lambda each: each.source)
    phones, groups, speakers, clusterings, comparisons = [], [], [], [], []
    weakest: dict[str, list[PhoneRate]] = {}
    notes = list(data.notes)
    for source in filter(by_source.__contains__, SOURCES):
        by_group = group_by(by_source[source], lambda each: data.group_of(each.speaker))
        for group, members in sorted(by_group.items()):
            counts = total(members).counts
            phones += [
                GroupPhoneRate(group=group, source=source, **rate.model_dump())
                for rate in phone_rates(counts)
            ]
            size = len({each.speaker for each in members})
            groups.append(GroupTotals(group=group, speakers=size, **_totals(members)))
            weakest.setdefault(group, weakest_sounds(counts))

        by_speaker = group_by(by_source[source], lambda each: each.speaker)
        matrices = {name: total(own).counts for name, own in sorted(by_speaker.items())}
        clusters = cluster_speakers(matrices, k, raw_counts=raw_counts, seed=seed)
        positions = map_speakers(matrices, raw_counts=raw_counts, seed=seed)
        clusterings.append(_describe(clusters, source, data))
        speakers += [
            SpeakerTotals(
                speaker=name,
                group=data.group_of(name),
                cluster=cluster.number,
                position=positions.get(name),
                **_totals(by_speaker[name]),
            )
            for cluster in clusters
            for name in cluster.speakers
        ]

        if source != "human" and "human" in by_source:
            compared, limits = compare_with_people(data, source)
            comparisons += compared
            notes += limits

    weakest = dict(sorted(weakest.items()))
    return Study(
        model=model if "asr" in by_source else None,
        phones=phones,
        weakest={group: [sound.phone for sound in sounds] for group, sounds in weakest.items()},
        groups=groups,
        speakers=speakers,
        clusterings=clusterings,
        comparisons=comparisons,
        prompts=suggest_prompts(prompts, weakest),
        notes=list(dict.fromkeys(notes)),
    )


def map_speakers(
    counts: dict[str, Counts], *, raw_counts: bool = False, seed: int = 0
) -> dict[str, tuple[float, float]]:
    """Each speaker's place in two dimensions by t-SNE, or nothing if fewer than three differ."""
    stack = np.stack(list(counts.values()))
    vectors = speaker_vectors(stack, raw_counts=raw_counts)
    if len(np.unique(vectors.round(9), axis=0)) < 3:
        return {}
    # The defaults suit thousands of points. They fling a few dozen apart, or crush them into one.
    exaggeration = float(np.clip(len(vectors) / 100, 1, 12))
    places = TSNE(
        perplexity=min(len(vectors) / 2.5, 30),
        early_exaggeration=exaggeration,
        learning_rate=len(vectors) / exaggeration / 4,
        max_iter=500,
        random_state=seed,
    ).fit_transform(vectors)
    return {
        speaker: (round(x, 2), round(y, 2))
        for speaker, (x, y) in zip(counts, places.tolist(), strict=True)
    }


def _totals(observations: list[Observation]) -> dict[str, Any]:
    tally = total(observations)
    counts = tally.counts
    matrix: dict[str, dict[str, int]] = {}
    for row, column in np.argwhere(counts).tolist():
        matrix.setdefault(MATRIX_KEYS[row], {})[MATRIX_KEYS[column]] = int(counts[row, column])
    return {
        "source": observations[0].source,
        "recordings": len(observations),
        "word_error_rate": tally.word_error_rate,
        "phone_error_rate": phone_error_rate(counts),
        "matrix": matrix,
    }


def _describe(clusters: list[Cluster], source: Source, data: StudyData) -> Clustering:
    known = [
        (data.first_languages[speaker], cluster.number)
        for cluster in clusters
        for speaker in cluster.speakers
        if speaker in data.first_languages
    ]
    languages = {language for language, _ in known}
    agreement = None
    if 1 < len(languages) < len(known):
        agreement = round(adjusted_rand_score(*zip(*known, strict=True)), 2)
    return Clustering(
        source=source,
        adjusted_rand_index=agreement,
        clusters=[
            ClusterDescription(
                number=cluster.number,
                groups=dict(Counter(map(data.group_of, cluster.speakers)).most_common()),
                confusions=cluster.confusions,
            )
            for cluster in clusters
        ],
    )
