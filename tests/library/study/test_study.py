import pytest

from wellheard.confusions.annotations import tally_annotation
from wellheard.study.analysis import run_study
from wellheard.study.inputs import read_annotations
from wellheard.study.observations import Observation, StudyData

TABLE_3 = [
    ("Arabic", "TH", 81.0, "S", 13.1),
    ("Mandarin", "TH", 50.9, "S", 37.9),
    ("Mandarin", "UH", 89.3, "UW", 6.6),
    ("Hindi", "OY", 95.0, "AY", 5.0),
    ("Korean", "TH", 75.4, "S", 15.3),
    ("Spanish", "UH", 85.0, "UW", 9.3),
    ("Spanish", "TH", 39.7, "T", 44.0),
]


@pytest.fixture(scope="module")
def l2arctic(corpora):
    data = StudyData()
    read_annotations(corpora / "l2arctic" / "annotations.csv", data)
    return run_study(data)


@pytest.mark.parametrize("row", TABLE_3, ids=lambda row: f"{row[0]} {row[1]}")
def test_the_annotators_columns_of_the_papers_table_3(l2arctic, row):
    (rate,) = [rate for rate in l2arctic.phones if (rate.group, rate.phone) == row[:2]]
    assert (rate.recognition_rate, rate.substitute, rate.substitution_rate) == row[2:]


def test_clusters_recover_first_language_from_the_annotations(l2arctic):
    assert len(l2arctic.clusters["human"]) == 24
    assert l2arctic.clusterings[0].adjusted_rand_index >= 0.9


def evidence_of(*rows):
    observations = [
        Observation("ana", utterance, source, tally_annotation(canonical * 40, perceived * 40))
        for utterance, source, canonical, perceived in rows
    ]
    return StudyData(observations, {"ana": "Spanish"})


def verdicts(study):
    return {row.phone: row.verdict for row in study.comparisons}


def test_a_machine_is_compared_with_people_on_the_same_recordings():
    study = run_study(
        evidence_of(
            ("one", "asr", "th oy t ", "th ay t "),
            ("one", "human", "th oy t ", "t oy t "),
            ("two", "human", "t t t ", "d d d "),
        )
    )
    assert verdicts(study) == {"TH": "more_forgiving", "OY": "harsher", "T": "similar"}
    assert study.notes == []


def test_a_comparison_on_different_speech_says_so():
    study = run_study(evidence_of(("one", "asr", "th ", "th "), ("two", "human", "th ", "t ")))
    assert verdicts(study) == {"TH": "more_forgiving"}
    assert "different speech" in study.notes[0]


def test_sources_with_no_phone_in_common_are_not_compared():
    study = run_study(evidence_of(("one", "asr", "th ", "th "), ("one", "human", "t ", "t ")))
    assert study.comparisons == []


def test_phones_that_the_annotations_merge_are_not_compared():
    study = run_study(
        evidence_of(("one", "asr", "sh zh t ", "sh s t "), ("one", "human", "zh zh t ", "zh zh t "))
    )
    assert verdicts(study) == {"T": "similar"}
    assert "SH and ZH as one phone" in study.notes[0]


def test_prompts_spread_over_the_weak_sounds():
    prompts = ["Three thin things", "Three thick things", "Very lively voices", "No more money"]
    study = run_study(evidence_of(("one", "human", "th v ", "s b ")), prompts)
    assert [(row.text, row.phones) for row in study.prompts] == [
        ("Three thick things", {"TH": 3}),
        ("Very lively voices", {"V": 3}),
        ("Three thin things", {"TH": 3}),
    ]
