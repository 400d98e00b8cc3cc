import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest

from tests.sample_reports import sample_report
from wellheard.confusions.annotations import AnnotationError, tally_annotation
from wellheard.confusions.counts import Tally, tally_report
from wellheard.confusions.rates import (
    phone_error_rate,
    phone_rates,
    weakest_sounds,
    wilson_interval,
)
from wellheard.text.phones import PHONE_INDEX


def test_an_unnamed_error_is_neither_a_substitute_nor_a_deletion():
    counts = tally_annotation(
        "sil th TH th th th th th th sp sil", "sil th S s* f sil err err th* sp ax"
    ).counts
    (rate,) = phone_rates(counts)
    assert (rate.phone, rate.count, rate.recognition_rate) == ("TH", 8, 12.5)
    assert (rate.substitute, rate.substitution_rate, rate.deletion_rate) == ("S", 25, 12.5)
    assert phone_error_rate(counts) == 100


def test_stress_and_schwa_do_not_count():
    (rate,) = phone_rates(tally_annotation("AH1 ax AH0", "AH0 AH AX").counts)
    assert (rate.phone, rate.recognition_rate, rate.substitute) == ("AH", 100, None)


@pytest.mark.parametrize(
    ("canonical", "perceived", "cause"),
    [("th ih", "s", "2 canonical phones and 1"), ("θ", "s", '"θ"'), ("err", "s", "perceived")],
)
def test_bad_labels_are_named(canonical, perceived, cause):
    with pytest.raises(AnnotationError, match=cause):
        tally_annotation(canonical, perceived)


@given(st.integers(0, 500), st.integers(1, 500))
def test_intervals_are_wilsons(hits, misses):
    expected = binomtest(hits, hits + misses).proportion_ci(method="wilson")
    assert wilson_interval(hits, hits + misses) == pytest.approx(expected, abs=1e-4)


def test_a_slip_does_not_outrank_a_habit():
    counts = tally_annotation(
        "zh " + "oy " * 4 + "th " * 40 + "t " * 200,
        "sh " + "oy ay " * 2 + "th s " * 20 + "t " * 197 + "d " * 3,
    ).counts
    assert [sound.phone for sound in weakest_sounds(counts)] == ["TH", "OY"]
    assert weakest_sounds(Tally().counts) == []


def test_skipped_and_repeated_words_are_word_errors_only():
    faults = {("think", "TH"): "S", ("think", "K"): None}
    tally = tally_report(sample_report("I think so", faults, omitted=["so"], repeated=["I"]))
    assert (tally.counts == tally_annotation("ay th ih ng k", "ay s ih ng sil").counts).all()
    assert (tally.word_count, tally.word_errors) == (3, 3)


def test_stored_cells_keep_their_meaning():
    counts = Tally(bytes.fromhex("1305 f504 4106 0000")).counts
    th, t, ah = PHONE_INDEX["TH"], PHONE_INDEX["T"], PHONE_INDEX["AH"]
    assert counts[th, PHONE_INDEX["S"]] == counts[t, 39] == counts[39, ah] == counts[0, 0] == 1
