import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.sample_reports import FUNCTIONAL_LOAD, REGRESSION, sample_report
from wellheard.advice.ranking import advise
from wellheard.advice.tips import TIPS, VOICED_ENDING
from wellheard.bundle import MINIMAL_PAIRS_FILE, SHIPPED_WEIGHTS
from wellheard.text.phones import PHONES
from wellheard.text.words import read_text
from wellheard.training.lexicon.minimal_pairs import count_minimal_pairs

TEXT = "I think the children really found bugs, under the old table."


def advice_for(text=TEXT, **changes):
    report = sample_report(text, **changes)
    return [(item.code, [report.words[at].text for at in item.words]) for item in report.advice]


def test_a_speaker_with_nothing_to_fix_gets_no_advice():
    assert advice_for() == []


def test_one_slip_among_many_good_sounds_is_not_worth_a_mention():
    text = "Ten tall trees stand at the top"
    assert advice_for(text, faults={("top", "T"): "D"}, fault_score=85) == []


def test_a_wrong_sound_is_named_with_what_was_heard_and_a_tip():
    (advice,) = sample_report(TEXT, faults={("think", "TH"): "S"}).advice
    assert (advice.code, advice.phone, advice.words) == ("sound", "TH", [1])
    assert 'In "think", it sounded more like /s/' in advice.message
    assert advice.message.endswith(f"only once, so it may be a slip. {TIPS['TH'].how}")
    assert (advice.heard, advice.severity, advice.habit) == ("S", "serious", False)
    assert advice.headline == 'Practise the sound /θ/ in "think".'


def test_a_sound_that_confuses_more_words_comes_first():
    faults = {("the", "DH"): "D", ("think", "TH"): "S", ("really", "R"): "L"}
    report = sample_report(TEXT, faults=faults, phone_accuracy=60)
    assert [advice.phone for advice in report.advice] == ["R", "TH", "DH"]


def test_dropped_final_consonants_are_one_thing_to_work_on():
    faults = {("bugs", "Z"): None, ("old", "D"): None}
    assert advice_for(faults=faults, phone_accuracy=80) == [("word_endings", ["bugs", "old"])]


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({"omitted": ["old"]}, ("omitted_words", ["old"])),
        ({"fluency": 60, "pauses": {"really": 0.9, "bugs": 0.5}}, ("pauses", ["really"])),
        ({"fluency": 60, "pauses": {"bugs": 3.0}}, ("pauses", ["bugs"])),
        ({"fluency": 60, "repeated": ["found"]}, ("fillers", ["found"])),
        ({"prosody": 70, "stressed": {"table": 2}}, ("word_stress", ["table"])),
        ({"prosody": 60, "pitch_variation": 1.0}, ("intonation", ["children", "table"])),
        ({"prosody": 80, "pitch_variation": 0.5}, ("intonation", ["children", "table"])),
        ({"prosody": 60}, ("rhythm", ["children", "table"])),
    ],
)
def test_a_deficit_is_traced_to_what_lies_behind_it(changes, expected):
    assert advice_for(**changes)[0] == expected


def test_slow_speech_without_pauses_is_a_matter_of_pace():
    assert [code for code, _ in advice_for(fluency=60, articulation_rate=2)] == ["pace"]


def test_only_content_words_are_called_important():
    assert advice_for("That’s about the way out", prosody=50) == [("rhythm", ["way", "out"])]
    assert advice_for("It was for them", prosody=50) == []


def test_one_garbled_word_gets_one_piece_of_advice():
    faults = {("really", "R"): "D", ("really", "L"): "D"}
    assert advice_for(faults=faults, phone_accuracy=60) == [("sound", ["really"])]


def test_a_pace_close_to_natives_is_not_called_slow():
    assert advice_for(fluency=60, articulation_rate=3.4) == []


def test_low_accuracy_with_no_flagged_sound_still_gets_advice():
    assert advice_for(phone_accuracy=70) == [("clear_words", ["think", "children", "table"])]


@pytest.mark.parametrize(
    ("accuracy", "fluency", "order"), [(50, 65, ["sound", "pauses"]), (85, 40, ["pauses", "sound"])]
)
def test_the_larger_gain_comes_first(accuracy, fluency, order):
    faults = {"faults": {("think", "TH"): "S"}, "pauses": {"really": 1.0}}
    advice = advice_for(**faults, phone_accuracy=accuracy, fluency=fluency)
    assert [code for code, _ in advice] == order


def test_a_good_speaker_is_not_given_advice_that_nothing_measured_supports():
    assert advice_for(phone_accuracy=82, prosody=75, pitch_variation=2) == []


def test_a_slight_fault_is_not_blamed_on_a_sound_until_it_is_a_habit():
    text, slight = "His dog was here with five cats", {"fault_score": 85, "phone_accuracy": 80}
    once = {("His", "Z"): "S", ("five", "V"): "F"}
    assert advice_for(text, faults=once, **slight) == []

    (advice,) = sample_report(text, once | {("was", "Z"): "S"}, **slight).advice
    assert 'In "His" and "was", it sounded a little like /s/' in advice.message
    assert advice.message.endswith(f"2 of 2 tries, so it may be a habit. {VOICED_ENDING}")
    assert (advice.severity, advice.habit) == ("slight", True)


def test_a_native_gets_no_advice_on_an_accent():
    habit = {(word, "Z"): "S" for word in ("His", "was", "these")}
    assert advice_for("His dog was like these", faults=habit, fault_score=85) == []


def test_a_word_heard_as_another_is_named_first_and_no_sound_is_blamed_for_it():
    faults = {("bugs", "G"): "D", ("really", "R"): "L"}
    report = sample_report(TEXT, faults, heard_as={"bugs": "buds"}, phone_accuracy=50)
    misheard, sound, *_ = report.advice
    assert (misheard.code, misheard.heard_as) == ("misheard_words", "buds")
    assert misheard.message.startswith('We heard "buds" for "bugs".')
    assert sound.phone == "R"
    assert "G" not in [advice.phone for advice in report.advice]


def test_a_word_that_would_be_missed_comes_before_an_accented_sound():
    habit = {("His", "Z"): "S", ("was", "Z"): "S"}
    advice = advice_for(
        "His dog was here", faults=habit, fault_score=85, heard_as={"dog": None}, phone_accuracy=50
    )
    assert advice == [("clear_words", ["dog"]), ("sound", ["His", "was"])]


def test_a_list_of_words_gets_no_advice_on_its_flow():
    pauses = dict.fromkeys(["ship", "sheep", "bit"], 2.0)
    assert (
        advice_for("ship\nsheep\nbit\nbeat", pauses=pauses, fluency=40, articulation_rate=2) == []
    )


def test_a_plain_fault_comes_before_a_slight_habit():
    report = sample_report("His dog was really here", {("really", "R"): "L"}, phone_accuracy=70)
    slight = sample_report(
        report.transcript, {("His", "Z"): "S", ("was", "Z"): "S"}, fault_score=85
    )
    words = [*slight.words[:3], *report.words[3:]]
    given = {"text": read_text(report.transcript), "regression": REGRESSION, "scripted": True}
    advice = advise(
        words,
        [],
        report.comprehensibility,
        report.measures,
        functional_load=FUNCTIONAL_LOAD,
        **given,
    )
    assert [each.phone for each in advice] == ["R", "Z"]


def test_there_is_nothing_to_gain_at_the_top_of_the_scale():
    report = sample_report(TEXT, pauses={"really": 0.9}, fluency=60)
    at_the_top = report.comprehensibility.model_copy(update={"score": 9.0})
    given = {"text": read_text(TEXT), "regression": REGRESSION, "scripted": True}
    given["functional_load"] = FUNCTIONAL_LOAD
    assert report.advice
    assert advise(report.words, report.pauses, at_the_top, report.measures, **given) == []


def test_a_guessed_transcript_is_blamed_only_for_a_habit():
    text, weak = "Three thin things fell", {"scripted": False, "phone_accuracy": 55}
    assert advice_for(text, faults={("thin", "TH"): "S"}, **weak) == [("clear_words", [])]
    habit = {(word, "TH"): "S" for word in text.split()}
    assert advice_for(text, faults=habit, **weak) == [("sound", ["Three", "thin", "things"])]


def test_a_word_that_the_transcriber_made_up_is_never_quoted():
    faults = {"faults": {("Kudasink", "K"): "G"}, "pauses": {"Kudasink": 2, "red": 1}}
    text, measures = "Kudasink and the red man", {"phone_accuracy": 85, "fluency": 50}
    assert advice_for(text, scripted=False, **faults, **measures) == [("pauses", ["red"])]
    assert ("sound", ["Kudasink"]) in advice_for(text, **faults, **measures)


def test_one_word_gets_advice_on_its_sounds_alone():
    advice = advice_for("think", faults={("think", "TH"): "S"}, fluency=20, prosody=20)
    assert advice == [("sound", ["think"])]


some_words = st.sets(st.sampled_from(TEXT.replace(",", "").strip(".").split()))
points = st.floats(0, 100)


@given(some_words, some_words, some_words, st.sampled_from([None, *PHONES]), points, points, points)
def test_advice_is_short_and_quotes_the_words_that_it_points_at(
    wrong, omitted, paused, heard, accuracy, fluency, prosody
):
    report = sample_report(
        TEXT,
        faults={(word, phone): heard for word in wrong for phone in PHONES},
        omitted=omitted,
        repeated=paused & wrong,
        pauses=dict.fromkeys(paused, 0.8),
        phone_accuracy=accuracy,
        fluency=fluency,
        prosody=prosody,
    )
    assert len(report.advice) <= 3
    for advice in report.advice:
        assert advice.words
        assert advice.headline
        assert advice.tip
        assert all(f'"{report.words[at].text}"' in advice.message for at in advice.words)


def test_every_sound_has_a_tip_and_a_load():
    assert set(TIPS) == set(PHONES)
    assert all(0.1 <= FUNCTIONAL_LOAD(phone) <= 1 for phone in PHONES)


def test_contrasts_that_teachers_rank_high_outweigh_those_they_rank_low():
    high = [("L", "R"), ("P", "B"), ("L", "N"), ("IH", "IY"), ("EH", "AE")]
    low = [("TH", "F"), ("TH", "S"), ("DH", "D"), ("UH", "UW")]
    assert min(FUNCTIONAL_LOAD(*pair) for pair in high) > max(FUNCTIONAL_LOAD(*p) for p in low)


def test_the_recipe_rebuilds_the_shipped_minimal_pairs(tmp_path):
    count_minimal_pairs(tmp_path)
    built, shipped = (
        json.loads((at / MINIMAL_PAIRS_FILE).read_text()) for at in (tmp_path, SHIPPED_WEIGHTS)
    )
    assert built == shipped
