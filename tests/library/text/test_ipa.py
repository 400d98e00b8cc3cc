import pytest

from wellheard.text.ipa import aiming_at, word_ipa
from wellheard.text.words import read_text


@pytest.mark.parametrize(
    ("text", "american", "british"),
    [
        ("car", "kɑɹ", "kɑː"),
        ("hot", "hɑt", "hɒt"),
        ("dog", "dɔɡ", "dɒɡ"),
        ("water", "wɔtɚ", "wɔːtə"),
        ("bath", "bæθ", "bɑːθ"),
        ("go", "ɡoʊ", "ɡəʊ"),
        ("more", "mɔɹ", "mɔː"),
        ("happy", "hæpi", "hæpi"),
    ],
)
def test_a_word_is_shown_in_the_accent_that_is_named(text, american, british):
    [word] = read_text(text)
    for accent, expected in (("american", american), ("british", british)):
        aimed = aiming_at(accent, word)
        assert "".join(word_ipa(text, aimed.pronunciations[0], accent)) == expected
        assert set(aimed.pronunciations) == set(word.pronunciations)
