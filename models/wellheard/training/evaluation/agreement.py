"""How well held-out reports agree with speechocean762's experts."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from wellheard.report import Report, Word
from wellheard.training.data.corpora import RatedWord
from wellheard.training.evaluation.held_out import HeldOut, Outcome
from wellheard.training.examples import WRONG_PHONE_BELOW
from wellheard.training.regression import expert_ratings

type Figures = dict[str, float]

# Saito et al. (2022), Table 4. They belong to that paper's acoustic model and its units.
PUBLISHED_COEFFICIENTS = {
    "articulation_rate": 0.524,
    "pause_ratio": -3.920,
    "max_posterior": 19.427,
    "inverse_posterior_gap": 0.262,
    "pitch_variation": -0.006,
    "intensity_variation": 1.137,
}
WRONG_STRESS_BELOW = 10


def summarise(held_out: HeldOut) -> dict[str, Figures]:
    sentences, half_minutes = held_out.sentences, held_out.half_minutes
    return {
        "Pearson r with the experts": _pronunciation(sentences),
        "Comprehensibility, single sentences": _comprehensibility(sentences),
        "Comprehensibility, half-minute samples": _comprehensibility(half_minutes),
        "Errors found": _errors_found(sentences),
        "With the text": _fairness(held_out, "read"),
        "Without the text": _fairness(held_out, "free"),
        "Mean shift of the score": {
            name: float(np.mean(shifts)) for name, shifts in held_out.shifts.items()
        },
        "Mean absolute shift of the score": {
            name: float(np.mean(np.abs(shifts))) for name, shifts in held_out.shifts.items()
        },
    }


def _pronunciation(sentences: Sequence[Outcome]) -> Figures:
    read = [(each.read.scores, each.sample.ratings[0]) for each in sentences if each.read.scores]
    free = [(each.free.scores, each.sample.ratings[0]) for each in sentences if each.free.scores]
    return {
        "phone accuracy": _r((score, mark) for score, _, mark in _phones(sentences)),
        "word accuracy": _r((word.score, rated.accuracy) for word, rated in _words(sentences)),
        "sentence total": _r((ours.overall, theirs.total) for ours, theirs in read),
        "sentence accuracy": _r((ours.accuracy, theirs.accuracy) for ours, theirs in read),
        "sentence fluency": _r((ours.fluency, theirs.fluency) for ours, theirs in read),
        "sentence prosody": _r((ours.prosody, theirs.prosody) for ours, theirs in read),
        "sentence total, no text": _r((ours.overall, theirs.total) for ours, theirs in free),
        "sentence fluency, no text": _r((ours.fluency, theirs.fluency) for ours, theirs in free),
    }


def _comprehensibility(outcomes: Sequence[Outcome]) -> Figures:
    read, free = _scores(outcomes, "read"), _scores(outcomes, "free")
    measured = [each for each in outcomes if each.six_measure_score is not None]
    covered = [
        result.interval[0] <= rating <= result.interval[1]
        for each in outcomes
        for result in (each.read.comprehensibility, each.free.comprehensibility)
        if result
        for rating in expert_ratings(each.sample.ratings)
    ]
    return {
        "samples": len(outcomes),
        "r, with the text": _r((score, _rating(each)) for each, score in read),
        "r, no text": _r((score, _rating(each)) for each, score in free),
        "r, no text, six measures": _r(
            (each.six_measure_score or 0, _rating(each)) for each in measured
        ),
        "r, no text, the paper's coefficients": _r(
            (_published_score(each.free), _rating(each)) for each in measured
        ),
        "experts' ratings inside the interval": float(np.mean(covered)),
    }


def _errors_found(sentences: Sequence[Outcome]) -> Figures:
    phones = [(flagged, mark < WRONG_PHONE_BELOW) for _, flagged, mark in _phones(sentences)]
    stresses = [
        (word.stress.heard != word.stress.expected, rated.stress < WRONG_STRESS_BELOW)
        for word, rated in _words(sentences)
        if word.stress
    ]
    figures = {}
    for name, pairs in (("phones", phones), ("word stress", stresses)):
        flagged, wrong = np.array(pairs).T
        figures[f"{name}, share flagged"] = float(flagged.mean())
        figures[f"{name}, precision"] = float((flagged & wrong).sum() / max(flagged.sum(), 1))
        figures[f"{name}, recall"] = float((flagged & wrong).sum() / max(wrong.sum(), 1))
    return figures


def _fairness(held_out: HeldOut, mode: str) -> Figures:
    scored = _scores(held_out.sentences, mode)
    speakers = [each.sample.clip.utterances[0] for each, _ in scored]
    design = [
        [1, _rating(each), speaker.child, speaker.female]
        for (each, _), speaker in zip(scored, speakers, strict=True)
    ]
    *_, child, female = np.linalg.lstsq(np.array(design), [score for _, score in scored])[0]

    alone = {speaker.id: score for speaker, (_, score) in zip(speakers, scored, strict=True)}
    joining = [
        score
        - np.mean([alone[part.id] for part in each.sample.clip.utterances if part.id in alone])
        for each, score in _scores(held_out.half_minutes, mode)
    ]
    by_speaker = defaultdict(list)
    for speaker, (each, score) in zip(speakers, scored, strict=True):
        by_speaker[speaker.speaker].append((_rating(each), score))
    means = sorted(np.mean(pairs, axis=0).tolist() for pairs in by_speaker.values())
    weakest = [score - rating for rating, score in means[: max(1, len(means) // 10)]]
    refused = [getattr(each, mode).status == "unscorable" for each in held_out.sentences]
    return {
        "children minus adults, at equal expert scores": float(child),
        "women minus men, at equal expert scores": float(female),
        "seven joined against their mean, mean absolute": float(np.mean(np.abs(joining))),
        "the weakest tenth of speakers, above their rating by": float(np.mean(weakest)),
        "share of sentences refused": float(np.mean(refused)),
    }


def _scores(outcomes: Sequence[Outcome], mode: str) -> list[tuple[Outcome, float]]:
    results = [(each, getattr(each, mode).comprehensibility) for each in outcomes]
    return [(each, result.score) for each, result in results if result]


def _words(sentences: Sequence[Outcome]) -> Iterator[tuple[Word, RatedWord]]:
    for each in sentences:
        yield from _beside_ratings(each, each.read)


def _phones(sentences: Sequence[Outcome]) -> Iterator[tuple[int, bool, float]]:
    """Each phone's score, whether it was flagged, and the experts' mark."""
    for each in sentences:
        for word, rated in _beside_ratings(each, each.in_corpus_phones):
            expected = [phone for phone in word.phones if phone.error != "inserted"]
            for phone, mark in zip(expected, rated.phone_accuracy, strict=True):
                yield phone.score, phone.error is not None, mark


def _beside_ratings(outcome: Outcome, report: Report | None) -> Iterable[tuple[Word, RatedWord]]:
    if report is None or report.status != "scored":
        return []
    expected = [word for word in report.words if word.error != "inserted"]
    return zip(expected, outcome.sample.ratings[0].words, strict=True)


def _published_score(report: Report) -> float:
    return sum(report.measures[name] * weight for name, weight in PUBLISHED_COEFFICIENTS.items())


def _rating(outcome: Outcome) -> float:
    return float(np.mean(expert_ratings(outcome.sample.ratings)))


def _r(pairs: Iterable[tuple[float, float]]) -> float:
    return float(np.corrcoef(np.array(list(pairs)).T)[0, 1])
