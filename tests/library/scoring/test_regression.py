import pytest
from hypothesis import given
from hypothesis import strategies as st

from wellheard import ModelError
from wellheard.bundle import Bundle
from wellheard.measures.catalogue import MEASURES, PAPER_MEASURES
from wellheard.scoring.regression import default_regression

any_measures = st.fixed_dictionaries({name: st.floats(0, 120) for name in MEASURES})


def test_the_default_belongs_to_the_shipped_weights_and_has_the_papers_measures():
    regression = default_regression()
    assert regression.extractor == Bundle.load().extractor
    assert {term.measure for term in regression.terms} >= set(PAPER_MEASURES)


@given(any_measures)
def test_the_breakdown_adds_up_to_the_score(measures):
    result = default_regression().apply(measures, default_regression().extractor)
    total = result.baseline + sum(feature.contribution for feature in result.features)
    assert result.score == pytest.approx(min(9, max(1, total)), abs=1e-9)
    assert 1 <= result.interval[0] <= result.score <= result.interval[1] <= 9


@given(any_measures, st.sampled_from(list(MEASURES)), st.floats(0, 50))
def test_improving_a_measure_never_lowers_the_score(measures, name, gain):
    regression = default_regression()
    improved = measures | {name: measures[name] + gain * MEASURES[name].direction}
    before, after = (regression.score(each, regression.extractor) for each in (measures, improved))
    assert after >= before


def test_measures_from_another_extractor_are_refused():
    with pytest.raises(ModelError, match="0-other"):
        default_regression().apply(dict.fromkeys(MEASURES, 1.0), "0-other")


def test_more_speech_narrows_the_interval():
    regression = default_regression()
    typical = {term.measure: term.mean for term in regression.terms}
    (low, high), (longer_low, longer_high) = (
        regression.apply(typical, regression.extractor, words).interval for words in (5, 50)
    )
    assert low < longer_low < longer_high < high
