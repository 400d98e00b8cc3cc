"""Retraining on simulated schools, where the truth is known."""

from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest
from scipy import stats

from tests.simulated_school import MODEL, draw_measures, rated_school
from wellheard.calibration.batch import Candidate, choose_batch, choose_practice
from wellheard.calibration.evaluation import evaluate
from wellheard.calibration.ratings import RatedRecording, RatedSet
from wellheard.calibration.retrain import Model, fold_of, retrain
from wellheard.errors import ModelError
from wellheard.measures.catalogue import MEASURES, PAPER_MEASURES


def refit(recordings, method="shrinkage", current=None):
    return retrain(recordings, current or Model(MODEL), MODEL, method)


def score(model, measures):
    return model.apply(measures, MODEL.extractor).score


def error_on(model, recordings):
    return evaluate(model, RatedSet.of(recordings, model)).error


def test_many_scores_at_once_are_the_reports_scores():
    recordings = draw_measures(np.random.default_rng(0), 50)
    recordings[0]["fluency"] = 1e6
    expected = [score(MODEL, measures) for measures in recordings]
    assert MODEL.predict(MODEL.columns(recordings)).tolist() == expected


def test_thirty_harsh_ratings_go_live_and_help_on_new_learners():
    unseen = rated_school(99, 1000, offsets=[-2])
    results = [refit(rated_school(seed, 30, offsets=[-2])) for seed in range(10)]
    assert all(result.is_better for result in results)
    worst = max(error_on(result.model.regression, unseen) for result in results)
    assert worst < 0.55 * error_on(MODEL, unseen)


def test_thirty_ratings_that_agree_with_the_model_leave_it_nearly_alone():
    unseen = rated_school(99, 1000)
    results = [refit(rated_school(seed, 30)) for seed in range(20)]
    errors = [error_on(result.model.regression, unseen) for result in results]
    assert np.mean(errors) < 1.03 * error_on(MODEL, unseen)
    assert sum(result.is_better for result in results) <= 1


def test_it_learns_what_these_raters_care_about_but_never_backwards():
    tastes = {"pitch_variation": 0.8, "long_pauses": 0.6}
    result = refit(rated_school(0, 400, tastes=tastes))
    learned = {term.measure: term.coefficient for term in result.model.regression.terms}
    assert result.is_better
    assert learned["pitch_variation"] == pytest.approx(0.8, abs=0.2)
    assert learned["long_pauses"] == 0
    assert all(value * MEASURES[name].direction >= 0 for name, value in learned.items())


def test_a_harsh_rater_with_the_strong_class_does_not_flatten_the_model():
    recordings = rated_school(0, 200, offsets=[-1, 1])
    middle = np.median([score(MODEL, recording.measures) for recording in recordings])
    split = []
    for recording in recordings:
        rater = "rater-0" if score(MODEL, recording.measures) > middle else "rater-1"
        split.append(replace(recording, ratings={rater: recording.ratings[rater]}))
    result = refit(split)
    offsets = {rater.rater: rater.offset for rater in result.statistics.raters}
    assert offsets == pytest.approx({"rater-0": -1, "rater-1": 1}, abs=0.25)
    assert result.statistics.rater_agreement is None
    unseen = rated_school(99, 1000)
    assert error_on(result.model.regression, unseen) < 1.05 * error_on(MODEL, unseen)


@pytest.mark.parametrize(("count", "per_learner"), [(20, 1), (40, 4)])
def test_shuffled_ratings_stay_out_though_they_would_fix_an_offset(count, per_learner):
    fixes_offset = went_live = 0
    for seed in range(100):
        recordings = rated_school(seed, count, offsets=[-3], per_learner=per_learner)
        order = np.random.default_rng(seed).permutation(count)
        shuffled = [
            replace(recording, ratings=recordings[other].ratings)
            for recording, other in zip(recordings, order, strict=True)
        ]
        result = refit(shuffled)
        fixes_offset += result.statistics.held_out.error < result.statistics.current.error
        went_live += result.is_better
    assert fixes_offset == 100
    assert went_live <= 1


def test_the_papers_method_is_the_textbook_regression():
    recordings = rated_school(0, 100, offsets=[-0.5, 0, 1])
    statistics = refit(recordings, "paper").statistics
    x = np.array([[1, *map(each.measures.get, PAPER_MEASURES)] for each in recordings])
    ratings = np.array([list(each.ratings.values()) for each in recordings])
    y = ratings.mean(axis=1)
    b, (squares,), *_ = np.linalg.lstsq(x, y)
    t = b / np.sqrt(np.diag(np.linalg.inv(x.T @ x)) * squares / 93)
    pairs = [np.corrcoef(first, second)[0, 1] for first, second in combinations(ratings.T, 2)]

    table = statistics.coefficients
    assert [row.measure for row in table] == list(PAPER_MEASURES)
    assert [statistics.intercept] + [row.b for row in table] == pytest.approx(b, rel=1e-4)
    assert [row.beta for row in table] == pytest.approx((b * x.std(axis=0) / y.std())[1:])
    assert [row.p for row in table] == pytest.approx(2 * stats.t.sf(abs(t[1:]), 93))
    assert [row.vif for row in table] == pytest.approx(
        np.diag(np.linalg.inv(np.corrcoef(x[:, 1:].T)))
    )
    assert statistics.r_squared == pytest.approx(1 - squares / 100 / y.var(), abs=0.005)
    assert statistics.rater_agreement == pytest.approx(np.mean(pairs))


def test_a_learner_stays_held_out_through_a_second_retraining():
    recordings = rated_school(0, 40, offsets=[-2])
    fold = fold_of(recordings[0].learner)
    altered = [replace(recordings[0], ratings={"rater-0": 9.0}), *recordings[1:]]
    first, second = (refit(recordings, current=refit(old).model) for old in (recordings, altered))
    assert first.model.folds[fold].terms == second.model.folds[fold].terms
    assert first.model.regression.terms != second.model.regression.terms
    assert not first.is_better


def test_shrinkage_brings_back_the_measures_that_the_papers_model_lacks():
    recordings = rated_school(0, 300)
    result = refit(recordings, current=refit(recordings, "paper").model)
    assert {term.measure for term in result.model.regression.terms} == set(MEASURES)
    assert result.is_better


@pytest.mark.parametrize("method", ["shrinkage", "paper"])
@pytest.mark.parametrize("fault", ["one score", "one recording", "one fold", "no regular rater"])
@pytest.mark.filterwarnings("error")
def test_degenerate_ratings_give_finite_statistics(method, fault):
    recordings = rated_school(0, 20)
    same_fold = [name for name in map(str, range(1000)) if fold_of(name) == 0]
    changes = {
        "one score": lambda index: {"ratings": {"a": 5.0, "b": 5.0}},
        "one recording": lambda index: {"measures": recordings[0].measures},
        "one fold": lambda index: {"learner": same_fold[index]},
        "no regular rater": lambda index: {"ratings": {str(index): 1.0 + index % 9}},
    }[fault]
    result = refit([replace(each, **changes(i)) for i, each in enumerate(recordings)], method)
    assert not result.is_better
    assert type(result.statistics).model_validate_json(result.statistics.model_dump_json())
    assert 1 <= score(result.model.regression, recordings[0].measures) <= 9


def test_too_few_ratings_say_how_many_are_needed():
    with pytest.raises(ModelError, match=r"at least 20 .* has 12 from 12\. Rate at least 8 more\."):
        refit(rated_school(0, 12))
    with pytest.raises(ModelError, match="at least 3 more, from other learners"):
        refit(rated_school(0, 40, per_learner=20))


def test_evaluation_leaves_the_model_as_it_is():
    recordings = [
        RatedRecording("ana", measures, {"a": score(MODEL, measures) - 0.5})
        for measures in draw_measures(np.random.default_rng(0), 30)
    ]
    result = evaluate(MODEL, RatedSet.of(recordings, MODEL))
    assert (result.r, result.error, result.bias) == pytest.approx((1, 0.5, 0.5), abs=0.01)
    assert (result.recordings, result.learners, len(result.points)) == (30, 1, 30)


def test_a_chosen_batch_teaches_more_than_a_random_one():
    school = {"offsets": [-1], "tastes": {"pitch_variation": 0.7, "filled_pauses": -0.5}}
    unseen = rated_school(99, 1000, **school)
    chosen_errors, random_errors = [], []
    for seed in range(10):
        pool = rated_school(seed, 300, **school)
        batch = choose_batch([Candidate(r.learner, r.measures) for r in pool], MODEL, "me", 20)
        chosen_errors.append(error_on(refit([pool[i] for i in batch]).model.regression, unseen))
        random_errors.append(error_on(refit(pool[:20]).model.regression, unseen))
    assert np.mean(chosen_errors) < np.mean(random_errors)


def test_a_batch_repeats_none_of_my_ratings_and_shares_some_with_colleagues():
    raters = [frozenset({"me"})] * 10 + [frozenset({"colleague"})] * 10 + [frozenset()] * 80
    candidates = [
        Candidate(recording.learner, recording.measures, rated_by)
        for recording, rated_by in zip(rated_school(0, 100, per_learner=2), raters, strict=True)
    ]
    batch = choose_batch(candidates, MODEL, "me", 20)
    assert len(set(batch)) == 20
    assert min(batch) >= 10
    assert sum(index < 20 for index in batch) == 4
    assert sorted(choose_batch(candidates, MODEL, "me", 500)) == list(range(10, 100))

    weak, middling, strong = (
        score(MODEL, candidates[index].measures) for index in choose_practice(candidates, MODEL)
    )
    assert weak + 1 < middling < strong - 1
