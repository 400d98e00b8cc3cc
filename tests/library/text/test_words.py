import re
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from wellheard.errors import TextError
from wellheard.text.lexicon import MAX_PRONUNCIATIONS
from wellheard.text.numbers import ONES, SCALES, TENS, cardinal
from wellheard.text.phones import PHONES, without_stress
from wellheard.text.words import MAX_CHARACTERS, MAX_WORDS, read_text, read_transcript


def ways(text, position=0):
    word = read_text(text)[position]
    return [" ".join(map(without_stress, phones)) for phones in word.pronunciations]


def usual(text):
    return " ".join(without_stress(p) for word in read_text(text) for p in word.pronunciations[0])


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("“Don’t,” she said—‘well-known’ café!", "Don’t|she|said|well-known|café"),
        ("one,two;three...four--five/six", "one|two|three|four|five|six"),
        ("It cost $5 million (50%) & £3.50.", "It|cost|$5 million|50%|&|£3.50"),
        ("\ufeffsoft\u00adware\u00a0is\u200b\r\ncafe\u0301 😀", "software|is|café"),
        ("the wind[W IH1 N D], see note[12] and [this]", "the|wind|see|note|and|this"),
        ("**bold** _words_ 'quoted' dogs' ʼem", "bold|words|quoted|dogs|em"),
    ],
)
def test_words_come_as_typed_without_their_punctuation(text, words):
    assert "|".join(word.text for word in read_text(text)) == words


def test_clauses_and_sentences_end_at_punctuation_but_not_at_abbreviations():
    words = read_text("Well, Dr. J. Smith left at 5 p.m. today. Did he? No. 7 stayed, etc. The end")
    assert [word.text for word in words if word.ends_sentence] == ["today", "he", "etc", "end"]
    clauses = [word.text for word in words if word.ends_clause and not word.ends_sentence]
    assert clauses == ["Well", "stayed"]


@pytest.mark.parametrize(
    ("typed", "spoken"),
    [
        ("2005", ["two thousand five", "two thousand and five", "twenty oh five"]),
        ("1984", ["nineteen eighty four", "one thousand nine hundred eighty four"]),
        ("1900", ["nineteen hundred"]),
        ("2024", ["twenty twenty four", "two thousand and twenty four"]),
        ("101", ["one hundred one", "a hundred and one", "one oh one"]),
        ("1,500", ["one thousand five hundred", "fifteen hundred"]),
        ("0.5", ["zero point five", "point five"]),
        ("-3", ["minus three"]),
        ("21st", ["twenty first"]),
        ("40th", ["fortieth"]),
        ("1990s", ["nineteen nineties"]),
        ("3:45", ["three forty five", "a quarter to four"]),
        ("15:05", ["fifteen oh five", "three oh five", "five past three"]),
        ("7:00", ["seven o'clock", "seven"]),
        ("7a.m.", ["seven a[EY] m"]),
        ("7.30pm", ["seven thirty pea m"]),
        ("$1", ["one dollar", "a dollar"]),
        ("$5.50", ["five dollars and fifty cents", "five fifty", "five dollars fifty"]),
        ("£0.01", ["one penny"]),
        ("€2.5bn", ["two point five billion euros"]),
        ("50%", ["fifty percent"]),
        ("3/4", ["three quarters", "three fourths"]),
        ("1½", ["one and a half"]),
        ("3:1", ["three to one"]),
        ("10–20", ["ten to twenty"]),
        ("-5°C", ["minus five degrees centigrade", "minus five Celsius", "five below zero"]),
        ("–1.5℃", ["minus one point five degrees Celsius"]),
        ("1ºF", ["one degree Fahrenheit"]),
        ("-5%", ["minus five percent"]),
        ("-$5", ["minus five dollars", "negative five dollars"]),
        ("-.5", ["minus point five"]),
        ("007", ["double oh seven", "zero zero seven"]),
        ("2021-03-04", ["March fourth twenty twenty one"]),
        ("3/4/2021", ["March fourth twenty twenty one", "the third of April twenty twenty one"]),
        ("5km", ["five kilometers"]),
        ("20°C", ["twenty degrees Celsius"]),
        ("10-year-old", ["ten year old"]),
        ("B12", ["bee twelve"]),
        ("example.com", ["example dot com"]),
        ("Dr.", ["doctor", "drive"]),
        ("e.g.", ["for example"]),
        ("U.S.", ["you ess"]),
        ("dont", ["don't"]),
        ("naïve", ["naive"]),
        ("realise", ["realize"]),
    ],
)
def test_each_usual_reading_is_accepted(typed, spoken):
    assert {usual(reading) for reading in spoken} <= set(ways(typed))


@pytest.mark.parametrize(
    ("typed", "spoken"),
    [
        ("555-0123", "five five five, oh one two three"),
        ("020 7946 0958", "oh two zero, seven nine four six, zero nine five eight"),
        ("(555) 123-4567", "triple five, one two three, forty five sixty seven"),
        ("1-800-555-0199", "one, eight hundred, five double five, oh one double nine"),
        (
            "+44 (0)7700 900123",
            "plus, double four, oh, double seven double oh, nine oh oh one two three",
        ),
        ("212.555.2000", "two one two, treble five, two thousand"),
    ],
)
def test_a_telephone_number_is_said_in_groups_with_pauses(typed, spoken):
    groups = read_text(typed)
    assert len(groups) == len(spoken.split(", "))
    for place, said in enumerate(spoken.split(", ")):
        assert usual(said) in ways(typed, place), said
        assert groups[place].ends_clause or said == "plus"


@pytest.mark.parametrize(
    "typed", ["1990-1995", "2021-03-04", "03-04-2021", "0.1234567", "500-1000"]
)
def test_other_long_numbers_stay_whole(typed):
    assert [word.text for word in read_text(f"It was {typed}.")][2:] == [typed]


@pytest.mark.parametrize(
    ("text", "position", "spoken"),
    [
        ("May 5", 1, "fifth"),
        ("5 May", 0, "the fifth of"),
        ("5 kg", 1, "kilograms"),
        ("Henry VIII", 1, "the eighth"),
        ("No. 5", 0, "number"),
        ("she works in IT now", 3, "eye tea"),
    ],
)
def test_neighbours_suggest_readings(text, position, spoken):
    assert usual(spoken) in ways(text, position)


@pytest.mark.parametrize(
    ("word", "phones"),
    [
        ("wind", "W AY N D"),
        ("wind", "W IH N D"),
        ("read", "R EH D"),
        ("and", "AH N"),
        ("was", "W AH Z"),
        ("for", "F ER"),
        ("car", "K AA"),
        ("water", "W AO T AH"),
        ("here", "HH IH AH"),
        ("hair", "HH EH"),
        ("after", "AA F T AH"),
        ("after", "AA F T ER"),
        ("dancing", "D AA N S IH NG"),
        ("hot", "HH AO T"),
        ("caught", "K AA T"),
        ("new", "N Y UW"),
        ("secretary", "S EH K R AH T AH R IY"),
        ("tomatoes", "T AH M AA T OW Z"),
        ("schedule", "SH EH JH UW L"),
        ("Oprah's", "OW P R AH Z"),
    ],
)
def test_native_variants_are_accepted(word, phones):
    assert phones in ways(word)


@pytest.mark.parametrize(
    ("word", "phones"),
    [
        ("think", "S IH NG K"),
        ("bugs", "B AH G S"),
        ("bugs", "B AH G"),
        ("ship", "SH IY P"),
        ("sheep", "SH IH P"),
        ("bird", "B AH D"),
        ("very", "V EH IY"),
        ("mass", "M AA S"),
        ("romance", "R OW M AA N S"),
        ("plastic", "P L AA S T IH K"),
        ("noon", "N Y UW N"),
        ("father", "F AO DH ER"),
        ("old", "OW L"),
    ],
)
def test_learner_errors_are_not(word, phones):
    assert phones not in ways(word)


def test_both_stresses_of_a_heteronym_are_kept():
    stresses = {phones[0] for phones in read_text("import")[0].pronunciations}
    assert {"IH1"} < stresses


def test_a_text_in_capitals_is_not_spelt_out():
    text = "who is it that zorbled the cat"
    upper, lower = read_text(text.upper()), read_text(text)
    assert [word.pronunciations for word in upper] == [word.pronunciations for word in lower]


@pytest.mark.parametrize("text", ["wind[W AY1 N D]", "wind[w ay n d]", "wind [W AY1 N D]"])
def test_an_override_is_the_only_pronunciation(text):
    (word,) = read_text(text)
    assert (word.text, word.pronunciations) == ("wind", (("W", "AY1", "N", "D"),))


def test_an_override_admits_any_word():
    assert ways("北京[B EY2 JH IH1 NG]") == ["B EY JH IH NG"]


@pytest.mark.parametrize(
    ("text", "code", "cause"),
    [
        ("", "text_empty", "no words"),
        ("?! … 😀", "text_empty", "no words"),
        ("我今天下午要去图书馆", "text_not_english", "alphabet"),
        ("I said привет to him", "text_not_english", "привет"),
        ("Mañana por la tarde vamos a visitar a mis abuelos", "text_not_english", "not English"),
        ("Ich möchte morgen mit dem Zug fahren", "text_not_english", "möchte"),
        ("asdf qwer zxcv", "text_not_english", "asdf"),
        ("I donâ€™t know", "text_not_english", "UTF-8"),
        ("a" * 61, "text_not_english", "spaces"),
        ("wind[W AY1 N D", "bad_pronunciation", "never closed"),
        ("wind[W AI N D]", "bad_pronunciation", '"AI"'),
        ("wind[W1 AY N D]", "bad_pronunciation", '"W1"'),
        ("wind[]", "bad_pronunciation", "wind"),
        pytest.param("a" * (MAX_CHARACTERS + 1), "text_too_long", "20,000", id="characters"),
        pytest.param("a " * (MAX_WORDS + 1), "text_too_long", "3,000", id="words"),
        pytest.param("777,777 " * 400, "text_too_long", "read aloud", id="numbers"),
    ],
)
def test_a_refusal_names_its_cause(text, code, cause):
    with pytest.raises(TextError, match=cause) as refusal:
        read_text(text)
    assert refusal.value.code == code


@pytest.mark.parametrize(
    "text",
    ["Xiaoming met Nguyễn and Oluwaseun", "Twas brillig, and the slithy toves did gyre", "blick"],
)
def test_names_and_made_up_words_are_still_english(text):
    assert len(read_text(text)) == len(text.split())


def test_a_transcript_drops_notes_and_what_cannot_be_read():
    words = read_transcript("[Music] I 你好 think[so (laughs) ♪")
    assert [word.text for word in words] == ["I", "think", "so"]
    assert read_transcript("...") == []


@given(st.integers(0, 10**15 - 1))
def test_a_spelt_number_adds_up_to_itself(number):
    total = group = 0
    for word in cardinal(number, "and").replace(" and ", " ").split():
        if word == "hundred":
            group *= 100
        elif word in SCALES:
            total, group = total + group * SCALES[word], 0
        else:
            group += ONES.index(word) if word in ONES else 10 * TENS.index(word)
    assert total + group == number


PIECES = [*"0019aemspxI$£%.,:/-–'’ʼ[]°#&½²  ", "th", "00", "May", "km", "million"]


@settings(max_examples=400)
@given(st.text(max_size=20) | st.lists(st.sampled_from(PIECES), max_size=12).map("".join))
def test_any_text_gives_sound_words_or_a_refusal(text):
    words = read_transcript(text)
    try:
        words += read_text(text)
    except TextError as error:
        message = error.message
        assert message.endswith((".", "?"))
    for word in words:
        assert 1 <= len(word.pronunciations) <= MAX_PRONUNCIATIONS
        for phones in word.pronunciations:
            assert phones
            assert set(map(without_stress, phones)) <= set(PHONES)


def test_reading_a_text_never_loads_torch():
    program = (
        "import sys; from wellheard.text.words import read_text; read_text('Hi Zorblax');"
        "sys.exit('torch' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", program], check=False).returncode == 0


def test_the_examples_in_the_docs_are_accepted():
    page = (Path(__file__).parents[3] / "docs" / "text.md").read_text(encoding="utf-8")
    rows = re.findall(r"\| `(.+)` \| (.+) \|", page.partition("## Fixing")[0])
    assert len(rows) > 10
    for typed, spoken in rows:
        assert set(map(usual, spoken.split("; "))) <= set(ways(typed)), typed
