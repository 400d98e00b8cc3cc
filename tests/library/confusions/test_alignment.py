from functools import cache

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from wellheard.confusions.alignment import align_phones, compare_transcript
from wellheard.confusions.costs import default_costs, read_costs, write_costs
from wellheard.confusions.counts import EMPTY, tally_listener
from wellheard.spreadsheet import SpreadsheetError
from wellheard.text.phones import PHONE_INDEX
from wellheard.text.words import read_text

WORDS = ["ship", "sheep", "thin", "sin"]
phone_strings = st.lists(st.integers(0, EMPTY - 1), max_size=7).map(tuple)


def listen(text, transcript, costs=None):
    return compare_transcript(read_text(text), transcript, "a model", costs)


def errors(listener):
    return [(p.expected, p.heard) for p in listener.alignment if p.expected != p.heard]


def test_his_against_ease():
    pairs = [(pair.expected, pair.heard) for pair in listen("his", "EASE").alignment]
    assert pairs == [("HH", None), ("IH", "IY"), ("Z", "Z")]


def test_the_papers_example():
    listener = listen(
        "It was simple, in its way, and no virtue of his.",
        "IT WAS SIMBOL IN ITS WAY AND A NO VIRTUE OF EASE",
    )
    assert {("P", "B"), (None, "AH"), ("HH", None), ("IH", "IY")} <= set(errors(listener))
    assert (listener.word_errors, listener.word_count, listener.word_error_rate) == (3, 11, 27.3)


@pytest.mark.parametrize(
    ("text", "transcript"),
    [
        ("Mr. Lee paid $25.", "MISTER LEE PAID TWENTY FIVE DOLLARS"),
        ("In 1990, a well-known song", "IN NINETEEN NINETY A WELL KNOWN SONG"),
        ("In 2015", "IN TWO THOUSAND FIFTEEN"),
        ("I don’t wind[W AY1 N D] it in the wind", "I DON'T WIND IT IN THE WIND"),
        ("The BBC", "THE B B C"),
        ("twenty five", "25"),
    ],
)
def test_another_way_to_write_the_same_words_is_no_error(text, transcript):
    listener = listen(text, transcript)
    assert (listener.word_errors, errors(listener)) == (0, [])


def test_a_homophone_is_a_word_error_but_no_phone_error():
    for spelling in ("RED", "REED"):
        listener = listen("I read it", f"I {spelling} IT")
        assert (listener.word_errors, errors(listener)) == (1, [])


def test_a_space_is_no_phone_error():
    assert errors(listen("See you today or tomorrow", "SEE YOU TO DAY OR TO MORROW")) == []


def test_a_dropped_sound_counts_even_where_natives_drop_it():
    assert errors(listen("take his hat", "TAKE IS HAT")) == [("HH", None)]


def test_an_empty_transcript_drops_everything():
    listener = listen("think", "")
    assert errors(listener) == [("TH", None), ("IH", None), ("NG", None), ("K", None)]
    assert listener.word_error_rate == 100


def test_a_long_reading_counts_as_its_sentences_do():
    text, transcript = "I think the three ships are very big. ", "I SINK THE THREE SHEEPS ARE BIG "
    once = tally_listener(listen(text, transcript)).counts
    assert (tally_listener(listen(text * 300, transcript * 300)).counts == 300 * once).all()


@given(st.lists(st.sampled_from(WORDS), min_size=1), st.lists(st.sampled_from(WORDS)))
def test_every_phone_of_both_sides_is_aligned_once(said, heard):
    alignment = listen(" ".join(said), " ".join(heard)).alignment
    sides = [pair.expected for pair in alignment], [pair.heard for pair in alignment]
    assert [len(list(filter(None, side))) for side in sides] == [3 * len(said), 3 * len(heard)]


@given(phone_strings, phone_strings)
def test_the_alignment_keeps_both_strings_and_is_the_cheapest(expected, heard):
    costs = default_costs()

    @cache
    def cheapest(i, j):
        options = [cheapest(i - 1, j) + costs[expected[i - 1], EMPTY]] if i else []
        if j:
            options.append(cheapest(i, j - 1) + costs[EMPTY, heard[j - 1]])
        if i and j:
            options.append(cheapest(i - 1, j - 1) + costs[expected[i - 1], heard[j - 1]])
        return min(options, default=0)

    rows, columns = align_phones(expected, heard, costs).T
    assert (tuple(rows[rows != EMPTY]), tuple(columns[columns != EMPTY])) == (expected, heard)
    assert costs[rows, columns].sum() == pytest.approx(cheapest(len(expected), len(heard)))


@pytest.mark.parametrize(
    "phones", ["TH S K", "DH D G", "IH IY AA", "V W K", "R L P", "N NG S", "L OW IY"]
)
def test_like_sounds_cost_less(phones):
    phone, near, far = (PHONE_INDEX[name] for name in phones.split())
    assert 0 < default_costs()[phone, near] < default_costs()[phone, far]


def test_a_cost_table_as_a_spreadsheet_saves_it():
    text = write_costs(default_costs()).decode("utf-8-sig")
    header, *rows = text.replace(",", ";").replace(".", ",").replace("sil", "ε").splitlines()
    saved = "\r\n".join(["Our costs", header.removeprefix("expected").lower(), *reversed(rows)])
    assert (read_costs(saved.encode()) == default_costs()).all()


def test_a_users_costs_decide_the_alignment():
    costs = default_costs().copy()
    costs[PHONE_INDEX["HH"], PHONE_INDEX["IY"]] = costs[PHONE_INDEX["IH"], EMPTY] = 0.1
    listener = listen("his", "EASE", read_costs(write_costs(costs)))
    assert errors(listener) == [("HH", "IY"), ("IH", None)]


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        (write_costs(np.exp(-default_costs())), "similarities"),
        (write_costs(default_costs()).replace(b"\nZH,", b"\nXX,"), '"XX"'),
        (write_costs(default_costs()).replace(b"\nAE,", b"\nAA,"), "already has a row"),
        (write_costs(default_costs()).rpartition(b"\nsil")[0], "no row for sil"),
        (write_costs(default_costs()).replace(b",sil", b",none"), "deletions"),
    ],
    ids=["similarities", "unknown", "twice", "no insertions", "no deletions"],
)
def test_a_bad_cost_table_is_refused(table, cause):
    with pytest.raises(SpreadsheetError, match=cause):
        read_costs(table)
