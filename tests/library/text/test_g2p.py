import pytest
from hypothesis import given
from hypothesis import strategies as st

from wellheard.bundle import G2P_FILE
from wellheard.text import dictionary
from wellheard.text.g2p import GraphoneModel, guess
from wellheard.text.phones import without_stress
from wellheard.training.lexicon.g2p import train_g2p
from wellheard.training.lexicon.graphones import align_letters


@pytest.mark.parametrize(
    ("word", "phones"),
    [
        ("blicket", "B L IH1 K"),
        ("phrobe", "F R OW1 B"),
        ("knaze", "N EY1 Z"),
        ("glorbation", "B EY1 SH AH0 N"),
    ],
)
def test_made_up_words_are_said_by_analogy(word, phones):
    assert not dictionary.look_up(word)
    assert phones in " ".join(guess(word))


@given(st.from_regex(r"([bdfklmnprst][aiou]){1,8}[dkmnt]", fullmatch=True))
def test_a_word_has_exactly_one_main_stress(word):
    assert "".join(guess(word)).count("1") == 1


def test_letters_are_aligned_with_their_phones():
    entries = [entry for entry in dictionary.entries() if entry[0].isalpha()]
    aligned = align_letters([*entries[::100], ("boxes", ("B", "AA1", "K", "S", "IH0", "Z"))])
    boxes = next(word for word in aligned if "".join(letter for letter, _ in word) == "boxes")
    said = [" ".join(map(without_stress, phones)) for _, phones in boxes]
    assert said == ["B", "AA", "K S", "IH", "Z"]


def test_the_recipe_makes_a_small_model_as_good_as_the_docs_say(tmp_path):
    rates = train_g2p(tmp_path, seed=0)
    assert rates.words < 29
    assert rates.phones < 7.5
    assert rates.words_with_stress < 31
    assert (tmp_path / G2P_FILE).stat().st_size < 2_000_000
    assert GraphoneModel.load(tmp_path / G2P_FILE).pronounce("phrobe") == guess("phrobe")
