import pytest

from wellheard.advice.drills import minimal_pairs, words_with
from wellheard.text.choices import read_choices
from wellheard.text.phones import PHONES, without_stress
from wellheard.text.profanity import profanity_in


@pytest.mark.parametrize("phone", PHONES)
def test_every_sound_has_words_and_its_pairs_differ_in_it_alone(phone):
    assert len(words_with(phone)) >= 5
    assert not profanity_in(" ".join(words_with(phone)))
    for pair in minimal_pairs(phone):
        ours, other = (
            map(without_stress, word.pronunciations[0]) for (word,) in read_choices(pair)
        )
        assert [one for one, two in zip(ours, other, strict=True) if one != two] == [phone]


def test_pairs_follow_the_sound_that_was_heard():
    assert ("three", "tree") in minimal_pairs("TH", "T")
    assert ("think", "sink") in minimal_pairs("TH", "ZH")
