"""The score follows the speaker and nothing else. No weight was trained on these speakers."""

import csv
from itertools import groupby

import numpy as np
import parselmouth
import pytest
from parselmouth.praat import call

from wellheard.audio.decoding import SAMPLE_RATE, decode
from wellheard.training.evaluation.conditions import CONDITIONS, as_wav

HARSH_CONDITIONS = {"noise at 20 dB SNR", "telephone band"}


def recordings(folder):
    with (folder / "recordings.csv").open(encoding="utf-8") as file:
        rows = sorted(csv.DictReader(file), key=lambda row: row["path"])
    return [(row["speaker"], folder / row["path"], row["text"]) for row in rows]


@pytest.fixture(scope="module")
def learners(corpora):
    """Each learner's sentences, as paths and texts."""
    rows = recordings(corpora / "l2arctic")
    return [[row[1:] for row in own] for _, own in groupby(rows, key=lambda row: row[0])]


@pytest.fixture(scope="module")
def score(assessor):
    return lambda audio, text: assessor.assess(audio, text).comprehensibility.score


def joined(sentences):
    samples = np.concatenate([np.pad(decode(path), SAMPLE_RATE // 3) for path, _ in sentences])
    return as_wav(samples), " ".join(text for _, text in sentences)


@pytest.mark.parametrize("scripted", [True, False])
def test_natives_are_at_the_top_with_few_flags(assessor, corpora, scripted):
    natives = recordings(corpora / "accent-archive")
    reports = [assessor.assess(path, text if scripted else None) for _, path, text in natives]
    assert np.median([report.comprehensibility.score for report in reports]) >= 8.5
    phones = [phone for report in reports for word in report.words for phone in word.phones]
    assert np.mean([phone.error is not None for phone in phones]) <= 0.02


def test_seven_sentences_score_as_their_mean_and_so_does_the_gap(assessor, learners):
    scores, gaps = [], []
    for sentences in learners[::2]:
        parts = [assessor.assess(*sentence) for sentence in sentences[:7]]
        whole = assessor.assess(*joined(sentences[:7]))
        mean = np.mean([part.comprehensibility.score for part in parts])
        scores.append(whole.comprehensibility.score - mean)
        gap = np.mean([part.measures["inverse_posterior_gap"] for part in parts])
        gaps.append(whole.measures["inverse_posterior_gap"] / gap)
    assert np.mean(np.abs(scores)) <= 0.4
    assert np.mean(gaps) == pytest.approx(1, abs=0.15)


def test_five_minutes_score_as_their_sentences_do(assessor, score, learners):
    sentences = max(learners, key=len)[:25]
    mean = np.mean([score(*sentence) for sentence in sentences])
    whole = assessor.assess(*joined(sentences * 3))
    assert whole.duration_s >= 300
    assert whole.scores.completeness >= 99
    assert whole.comprehensibility.score == pytest.approx(mean, abs=0.4)


@pytest.fixture(scope="module")
def first_sentences(score, learners):
    return [(decode(path), text, score(path, text)) for (path, text), *_ in learners]


@pytest.mark.parametrize("condition", CONDITIONS)
def test_the_channel_does_not_move_the_score(score, first_sentences, condition):
    degrade = CONDITIONS[condition]
    shifts = [score(degrade(samples), text) - clean for samples, text, clean in first_sentences]
    assert np.mean(np.abs(shifts)) <= (0.4 if condition in HARSH_CONDITIONS else 0.2)


def test_a_smaller_voice_saying_the_same_scores_the_same(score, first_sentences):
    def revoiced(samples, formant_ratio, pitch_hz):
        sound = parselmouth.Sound(samples, SAMPLE_RATE)
        changed = call(sound, "Change gender", 75, 600, formant_ratio, pitch_hz, 1, 1)
        return as_wav(changed.values[0].astype(np.float32))

    # Both are resynthesised, so that they share Praat's artefacts.
    shifts = [
        score(revoiced(samples, 1.2, 260), text) - score(revoiced(samples, 1, 0), text)
        for samples, text, _ in first_sentences
    ]
    assert abs(np.mean(shifts)) <= 0.25


def test_learners_are_not_refused_unless_they_read_another_text(assessor, learners):
    sentences = [sentence for own in learners for sentence in own[7:11]]
    assert all(assessor.assess(*sentence).status == "scored" for sentence in sentences)
    swapped = [
        assessor.assess(path, text).reason
        for (path, own_text), (_, text) in zip(sentences[::2], sentences[1::2], strict=False)
        if text != own_text
    ]
    assert swapped.count("off_script") >= 0.9 * len(swapped)
