import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from wellheard.audio.encoding import to_mp3
from wellheard.networks.voice import Voice
from wellheard.text.espeak import to_espeak
from wellheard.text.phones import PHONES, VOWELS

STRESSED = [f"{vowel}{stress}" for vowel in sorted(VOWELS) for stress in "012"]


@pytest.fixture(scope="module", params=["american", "british"])
def voice(request):
    return Voice(request.param)


def test_its_own_reading_scores_at_the_top(voice, assessor):
    text = "She bought a hot pot of coffee and a banana for her sister."
    report = assessor.assess(to_mp3(voice.say(text), voice.sample_rate), text)
    assert report.comprehensibility.score >= 7.5
    assert sum(word.error is not None for word in report.words) <= 1


def test_it_says_the_phones_in_brackets_at_the_speed_asked(voice):
    sheep = voice.say("sheep[SH IY1 P]")
    assert np.array_equal(voice.say("ship[SH IY1 P]"), sheep)
    assert not np.array_equal(voice.say("ship"), sheep)
    assert len(voice.say("Good morning, everyone", 0.7)) > 1.15 * len(
        voice.say("Good morning, everyone")
    )


@given(st.lists(st.sampled_from([*PHONES, *STRESSED]), min_size=1, max_size=8))
def test_every_phone_has_symbols_that_the_voice_knows(voice, phones):
    (symbols,) = to_espeak(f"word[{' '.join(phones)}]", voice.accent)
    assert set(symbols) <= set(voice._ids)


@pytest.mark.parametrize(
    ("accent", "sentences"),
    [
        ("american", ["ðə kˈɑːɹ, nˈɒt hˈɜː.", "ˈask?"]),
        ("british", ["ðə kˈɑː, nˈɒt hˈɜː.", "ˈɑːsk?"]),
    ],
)
def test_each_accent_has_its_own_phones(accent, sentences):
    assert to_espeak("The car, not her. Ask?", accent) == sentences
