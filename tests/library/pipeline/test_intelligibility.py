"""The report says what a listener would catch, and drills work as a teacher would set them."""

import numpy as np
import pytest
from scipy.signal import resample_poly

from wellheard import TextError
from wellheard.audio.decoding import SAMPLE_RATE, decode
from wellheard.networks.voice import Voice
from wellheard.scoring.regression import default_regression
from wellheard.training.data import augment, distortions
from wellheard.training.evaluation.conditions import as_wav

SENTENCES = ("sentence", "kitchen", "station", "library")


@pytest.fixture(scope="module")
def paragraph(clip):
    return np.concatenate([decode(clip(name)[0]) for name in SENTENCES])


def distorted(assessor, samples, name):
    return assessor.assess(as_wav(distortions.DISTORTIONS[name](samples, np.random.default_rng(0))))


def cut_out(assessor, clip, name, wanted):
    path, text = clip(name)
    [word] = [word for word in assessor.assess(path, text).words if word.text == wanted]
    return decode(path)[round(word.start_s * SAMPLE_RATE) : round(word.end_s * SAMPLE_RATE)]


@pytest.mark.parametrize("scripted", [True, False])
def test_every_word_of_a_clear_speaker_is_understood(assessor, clip, scripted):
    path, text = clip("kitchen")
    words = assessor.assess(path, text if scripted else None).words
    assert all(word.understood >= 85 and word.heard_as is None for word in words)


def test_another_word_is_named_and_no_sound_is_blamed(assessor, clip):
    report = assessor.assess(
        clip("kitchen")[0], "My brother usually makes breakfast in the chicken."
    )
    *others, word = report.words
    assert (word.heard_as, word.error) == ("kitchen", "mispronounced")
    assert word.understood < 45
    assert word.score < 85
    assert not any(word.error for word in others)
    assert [(advice.code, advice.heard_as) for advice in report.advice] == [
        ("misheard_words", "kitchen")
    ]


@pytest.mark.parametrize(
    "text",
    [
        "WE FOUND THREE VERY GOOD BOOKS AT THE LIBRARY YESTERDAY",
        "we found 3 very good books at the library yesterday",
        "Wee found three, very good books. At the library, yesterday!",
    ],
)
def test_spelling_and_punctuation_cost_no_word(assessor, clip, text):
    words = assessor.assess(clip("library")[0], text).words
    assert all(word.understood >= 70 and not word.error for word in words)


def test_a_filler_does_not_make_the_next_word_misheard(assessor, clip):
    assert not any(word.heard_as for word in assessor.assess(*clip("fillers")).words)


def test_an_added_consonant_is_found(assessor, clip):
    report = assessor.assess(
        clip("kitchen")[0], "My bother usually makes breakfast in the kitchen."
    )
    assert "R" in [phone.phone for phone in report.words[1].phones if phone.error == "inserted"]


@pytest.mark.parametrize("name", ["reversed", "scrambled"])
def test_meaningless_speech_is_at_the_bottom_or_refused(assessor, paragraph, name):
    rating = distorted(assessor, paragraph, name).comprehensibility
    assert rating is None or rating.score <= 3


@pytest.mark.parametrize("accent", ["american", "british"])
def test_fluent_gibberish_is_at_the_bottom_or_refused(assessor, accent):
    choose, voice = np.random.default_rng(1).choice, Voice(accent)
    consonants, vowels = list("BDFGKLMNPSTVZR"), ["AA", "IY", "UW", "EH", "OW", "AE"]

    def word():
        syllables = [f"{choose(consonants)} {choose(vowels)}{stress}" for stress in (1, 0)]
        return f"x[{' '.join(syllables)} {choose(consonants)}]"

    text = ". ".join(" ".join(word() for _ in range(7)) for _ in range(3))
    samples = resample_poly(voice.say(text), SAMPLE_RATE, voice.sample_rate)
    rating = assessor.assess(as_wav(samples)).comprehensibility
    assert rating is None or rating.score <= 3


def test_halting_speech_loses_points_however_clear(assessor, paragraph):
    words = assessor.assess(as_wav(paragraph)).words
    cuts = [round(word.start_s * SAMPLE_RATE) for word in words[2::2]]
    parts = [np.pad(part, (0, round(1.2 * SAMPLE_RATE))) for part in np.split(paragraph, cuts)]
    assert assessor.assess(as_wav(np.concatenate(parts))).comprehensibility.score <= 7.5


def test_a_monotone_loses_prosody(assessor, clip):
    samples = decode(clip("library")[0])
    lively, flat = assessor.assess(as_wav(samples)), distorted(assessor, samples, "flattened")
    assert flat.scores.prosody <= lively.scores.prosody - 15


def test_a_distant_voice_costs_little(assessor, paragraph):
    padded = np.pad(paragraph, 2 * SAMPLE_RATE)
    mixed = augment.add_distant_voice(padded, 25, np.random.default_rng(0))
    alone, together = (assessor.assess(as_wav(each)).comprehensibility for each in (padded, mixed))
    assert together.score >= alone.score - 0.3


def test_temporal_measures_have_about_a_quarter_of_the_weight(assessor, clip):
    features = assessor.assess(*clip("kitchen")).comprehensibility.features
    weights = np.abs([term.coefficient for term in default_regression().terms])
    is_temporal = [feature.group == "temporal" for feature in features]
    assert 0.2 <= weights[is_temporal].sum() / weights.sum() <= 0.35


def test_a_long_wrong_text_is_off_script(assessor, clip, paragraph):
    others = ("british-car", "british-dance", "bugs", "think", "fillers")
    text = " ".join(clip(name)[1] for name in others * 7)
    assert assessor.assess(as_wav(paragraph), text).reason == "off_script"


def test_a_list_of_words_has_no_hesitations(assessor, clip):
    words = ["brother", "usually", "breakfast", "kitchen"]
    parts = [np.pad(cut_out(assessor, clip, "kitchen", word), SAMPLE_RATE) for word in words]
    report = assessor.assess(as_wav(np.concatenate(parts)), "\n".join(words))
    assert report.measures["hesitation_share"] == report.measures["pause_ratio"] == 0
    assert not {"pauses", "pace"} & {advice.code for advice in report.advice}


def test_a_word_said_three_times_is_judged_once(assessor, clip):
    path, text = clip("word")
    report = assessor.assess(as_wav(np.tile(np.pad(decode(path), 6000), 3)), text)
    assert [(word.text, word.error) for word in report.words] == [("Wonderful", None)]


@pytest.mark.parametrize("order", [1, -1])
def test_the_better_of_two_takes_is_judged(assessor, clip, order):
    takes = [np.pad(decode(clip(name)[0]), 8000) for name in ("bug-for-bugs", "bugs")][::order]
    report = assessor.assess(as_wav(np.concatenate(takes)), clip("bugs")[1])
    assert not any(word.error for word in report.words)
    assert (report.words[0].start_s > len(takes[0]) / SAMPLE_RATE) == (order == 1)
    assert report.comprehensibility.score >= 8.5


def test_a_repeat_in_free_speech_is_reported(assessor, clip):
    samples, word = decode(clip("kitchen")[0]), cut_out(assessor, clip, "kitchen", "makes")
    at = round(assessor.assess(*clip("kitchen")).words[3].start_s * SAMPLE_RATE)
    report = assessor.assess(as_wav(np.r_[samples[:at], np.pad(word, (0, 3000)), samples[at:]]))
    assert [word.text for word in report.words if word.repeated] == ["makes"]


def test_a_lone_word_against_another_is_marked_and_not_refused(assessor, clip):
    [word] = assessor.assess(clip("word")[0], "Terrible").words
    assert (word.error, word.heard_as) == ("mispronounced", "wonderful")


def test_a_choice_names_the_option_that_was_said(assessor, clip):
    options = [clip("bugs")[1], clip("bugs")[1].replace("bugs", "bug"), clip("kitchen")[1]]
    for name, heard in zip(("bugs", "bug-for-bugs", "kitchen"), options, strict=True):
        report = assessor.assess(clip(name)[0], choices=options)
        assert report.choice.heard == report.transcript == heard
        assert [option.text for option in report.choice.options] == options
        assert 0.5 < sum(option.probability for option in report.choice.options) <= 1.001
        assert [word.text for word in report.words] == heard.rstrip(".").split()


def test_a_choice_is_null_when_none_was_said(assessor, clip):
    assert assessor.assess(clip("word")[0], choices=["ship", "sheep"]).choice.heard is None


def test_a_text_and_choices_together_are_refused(assessor, clip):
    with pytest.raises(TextError, match="not both"):
        assessor.assess(*clip("word"), choices=["ship", "sheep"])


def test_the_accent_changes_the_ipa_and_not_the_verdict(assessor, clip):
    report = assessor.assess(*clip("british-car"), accent="british")
    [car] = [word for word in report.words if word.text == "car"]
    assert [phone.ipa for phone in car.phones] == ["k", "ɑː"]
    assert not any(word.error for word in assessor.assess(*clip("bugs"), accent="british").words)
