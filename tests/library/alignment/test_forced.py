import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from wellheard.alignment.forced import align
from wellheard.text.phones import PHONE_INDEX, PHONES, SILENCE


def said(phones, frames=4):
    """A clear posteriorgram of these phones, where "." is silence."""
    columns = np.repeat([PHONE_INDEX.get(phone, SILENCE) for phone in phones.split()], frames)
    return (np.eye(SILENCE + 1)[columns] * 0.996 + 0.0001).astype(np.float32)


def text(*words):
    return [[tuple(variant.split()) for variant in word.split("|")] for word in words]


def test_each_phone_gets_its_own_frames():
    alignment = align(said(". K AE T . S AE T ."), text("K AE1 T", "S AE1 T"))
    assert [word.edges for word in alignment.words] == [(4, 8, 12, 16), (20, 24, 28, 32)]
    assert alignment.insertions == []


def test_the_pronunciation_that_was_said_is_chosen():
    [word] = align(said("W AY N D"), text("W IH1 N D|W AY1 N D")).words
    assert word.phones == ("W", "AY1", "N", "D")


def test_a_wrong_phone_stays_in_its_place():
    [word] = align(said("S IH NG K"), text("TH IH1 NG K")).words
    assert word.edges == (0, 4, 8, 12, 16)


def test_words_left_out_are_omitted_wherever_they_stand():
    words = text("M AO1 R N IH0 NG", "K AE1 T", "W IH1 N D OW0", "F IH1 SH", "L EH1 M AH0 N")
    alignment = align(said("K AE T F IH SH"), words)
    assert [bool(word.edges) for word in alignment.words] == [False, True, False, True, False]


def test_added_speech_is_an_insertion():
    alignment = align(said("K AE T . M UW N L AY . F IH SH"), text("K AE1 T", "F IH1 SH"))
    assert alignment.insertions == [(16, 36)]


def test_another_word_in_a_words_place_is_an_attempt_at_it():
    alignment = align(
        said("K AE T . M N L R M N . K AE T", 8), text("K AE T", "S IY Z D", "K AE T")
    )
    assert [word.recognised for word in alignment.words] == [True, False, True]
    assert alignment.words[1].edges
    assert alignment.insertions == []


def test_ten_minutes_align_across_a_skipped_paragraph():
    random = np.random.default_rng(0)
    words = [" ".join(random.choice(PHONES, 5, replace=False)) for _ in range(1400)]
    alignment = align(said(" . ".join(words[:600] + words[700:])), text(*words))
    omitted = [place for place, word in enumerate(alignment.words) if not word.edges]
    assert omitted == list(range(600, 700))


phone_lists = st.lists(st.sampled_from(PHONES), min_size=1, max_size=5).map(" ".join)


@given(st.lists(phone_lists, max_size=8), st.integers(1, 80), st.integers(0, 1000))
def test_times_never_go_backwards_whatever_was_heard(words, frames, seed):
    posteriors = np.random.default_rng(seed).dirichlet([0.03] * (SILENCE + 1), frames)
    alignment = align(posteriors.astype(np.float32), text(*words))
    assert len(alignment.words) == len(words)
    _, starts, ends = alignment.phone_spans()
    spans = sorted([*zip(starts, ends, strict=True), *alignment.insertions])
    assert list(starts) == sorted(starts)
    assert all(0 <= start < end <= frames for start, end in spans)
    assert all(spans[at][1] <= spans[at + 1][0] for at in range(len(spans) - 1))
