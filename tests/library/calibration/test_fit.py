import json

import numpy as np
import pytest

from tests.simulated_school import MODEL, rated_school
from wellheard.calibration.fit import fit_ratings, read_model, reliability
from wellheard.calibration.rating_table import read_ratings
from wellheard.errors import ModelError
from wellheard.spreadsheet import SpreadsheetError, read_table

LONG = "audio,speaker,rater,score\na.wav,ana,Rater 1,9\nb.wav,bo,rater 1,3\na.wav,ana,Rater 2,5\n"
RATINGS = [("a.wav", "ana", {"Rater 1": 9, "Rater 2": 5}), ("b.wav", "bo", {"Rater 1": 3})]


def ratings(text, *options):
    files = read_ratings(text.encode(), *options)
    return [(file.audio, file.speaker, file.ratings) for file in files]


def test_long_and_wide_tables_give_the_same_ratings():
    wide = "File;Participant;L1;Rater 1;Rater 2\na.wav;ana;Thai;9;5,0\nb.wav;bo;Thai;3;NA\n"
    assert ratings(LONG) == ratings(wide) == RATINGS


def test_a_speaker_typed_in_two_ways_stays_in_one_fold():
    assert ratings(LONG + "c.wav,Ana,Rater 2,4")[-1] == ("c.wav", "ana", {"Rater 2": 4})


def test_a_text_is_kept_from_a_row_with_no_rating():
    table = b"audio,speaker,text,rater,score\na.wav,ana,Hi,A,NA\na.wav,ana,,B,4\nb.wav,bo,No,A,"
    assert [(file.text, file.ratings) for file in read_ratings(table)] == [("Hi", {"B": 4})]


def test_raters_may_be_named_and_the_scale_reversed():
    table = "audio,speaker,Ms Lee,age\na.wav,ana,100,9\nb.wav,bo,25,9\n"
    assert [each[2] for each in ratings(table, ["Ms Lee"], (100, 0))] == [
        {"Ms Lee": 1},
        {"Ms Lee": 7},
    ]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (LONG + "b.wav,bo,Rater 1,4", "Row 5: b.wav already has a rating by Rater 1"),
        (LONG + "b.wav,cy,Rater 2,4", "Row 5: b.wav has another speaker or text"),
        (LONG + "c.wav,cy,Rater 2,40", "Row 5: The rating 40 is not from 1 to 9"),
        (LONG + "c.wav,cy,,4", "Row 5: The rater is missing"),
        ("audio,speaker,mark\na.wav,ana,4", "needs the columns rater and score"),
    ],
)
def test_a_bad_row_is_named(text, cause):
    with pytest.raises(SpreadsheetError, match=cause):
        ratings(text)


def test_reliability_matches_shrout_and_fleisss_worked_example():
    scores = [[9, 2, 5, 8], [6, 1, 3, 2], [8, 4, 6, 8], [7, 1, 2, 6], [10, 5, 6, 9], [6, 2, 4, 7]]
    found = reliability(np.array(scores, float))
    figures = found.icc_single, found.icc_mean, found.cronbach_alpha
    assert figures == pytest.approx((0.29, 0.62, 0.91), abs=0.005)


@pytest.mark.parametrize("method", ["shrinkage", "paper"])
def test_a_fit_learns_harsher_raters_and_its_model_loads(method):
    school = rated_school(0, 60, offsets=(-2, -1.5, -1))
    fit = fit_ratings({f"{n}.wav": each for n, each in enumerate(school)}, MODEL, method, "ours")
    files = fit.files()
    model = read_model(files["model.json"], MODEL.extractor)
    assert (model.name, model.baseline) == ("ours", pytest.approx(4.5, abs=0.4))
    assert fit.statistics.is_better
    assert fit.statistics.reliability.cronbach_alpha > 0.8
    first = read_table(files["recordings.csv"], ("audio", "fitted_score")).rows[0]
    assert [first.number("fitted_score")] == model.scores([school[0].measures])


@pytest.mark.parametrize(
    "change", [{"terms": []}, {"baseline": float("nan")}, {"format": 2}, {"extractor": "other"}]
)
def test_a_model_that_cannot_score_is_refused(change):
    with pytest.raises(ModelError, match="wellheard fit"):
        read_model(json.dumps(MODEL.model_dump() | change).encode(), MODEL.extractor)
