import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.sample_reports import sample_report
from wellheard.errors import TextError
from wellheard.report import Phone
from wellheard.text.word_parts import with_word_parts
from wellheard.text.word_parts.preview import preview_text
from wellheard.text.words import read_text


def preview(text):
    return preview_text(text).words[0]


@pytest.mark.parametrize(
    ("word", "letters"),
    [
        ("Thought", "Th ough t"),
        ("knight", "kn igh t"),
        ("make", "m a k"),
        ("box", "b o x x"),
        ("one", "o o n"),
        ("science", "sc i e n ce"),
        ("walked", "w al k ed"),
        ("café", "c a f é"),
        ("well-known", "w e ll kn ow n"),
        ("BBC", "B B B B C C"),
    ],
)
def test_each_phone_has_the_letters_that_spell_it(word, letters):
    assert [phone.letters for phone in preview(word).phones] == letters.split()


@pytest.mark.parametrize("word", ["25", "Dr", "&", "B12"])
def test_letters_that_do_not_spell_the_sounds_are_not_given(word):
    assert {phone.letters for phone in preview(word).phones} == {None}


@pytest.mark.parametrize(
    ("word", "ipa", "letters"),
    [
        ("mister", "ˈmɪstɚ", "mis-ter"),
        ("singer", "ˈsɪŋɚ", "sing-er"),
        ("extra", "ˈɛkstɹə", "ex-tra"),
        ("understand", "ˌʌndɚˈstænd", "un-der-stand"),
        ("strengths", "stɹɛŋkθs", "strengths"),
        ("shh", "ʃ", "shh"),
    ],
)
def test_syllables(word, ipa, letters):
    found = preview(word)
    assert (found.ipa, "-".join(part.letters for part in found.syllables)) == (ipa, letters)


def test_only_a_word_that_nobody_has_given_phones_for_is_guessed():
    words = preview_text("Blorfing Blorf[B L AO1 R F] 25 cats").words
    assert [word.guessed for word in words] == [True, False, False, False]


@given(st.text("aeéßxqugh'-2 TV", min_size=1, max_size=20))
def test_syllables_share_out_a_words_phones_and_letters(text):
    try:
        words = preview_text(text).words
    except TextError:
        return
    for word in words:
        assert [at for part in word.syllables for at in part.phones] == [*range(len(word.phones))]
        assert "".join(part.letters or "" for part in word.syllables) in (word.text, "")
        spans = [phone.letter_span for phone in word.phones if phone.letter_span]
        assert spans == sorted(spans)


def test_a_reports_syllables_have_times_scores_and_stress():
    report = sample_report("thinking", faults={("thinking", "TH"): "S"})
    (word,) = report.words
    added = Phone(phone="AH", ipa="ə", start_s=0.68, end_s=0.7, score=0, error="inserted")
    word = word.model_copy(update={"phones": [*word.phones[:-1], added, word.phones[-1]]})
    report = report.model_copy(update={"words": [word]})

    (word,) = with_word_parts(report, read_text("thinking")).words
    first, second = word.syllables
    assert (first.letters, first.stress, first.start_s, first.end_s) == (
        "thin",
        "primary",
        0.2,
        0.44,
    )
    assert (second.ipa, second.stress, second.phones) == ("kɪŋ", "unstressed", [3, 4, 5, 6])
    assert first.score < 70
    assert [phone.letters for phone in word.phones] == ["th", "i", "n", "k", "i", None, "ng"]


@pytest.mark.parametrize("text", [None, "I really think we can finish the work today."])
def test_real_reports_have_them(assessor, clips, text):
    report = assessor.assess(clips / "think.opus", text)
    finish = next(word for word in report.words if word.text == "finish")
    assert [part.stress for part in finish.syllables] == ["primary", "unstressed"]
    assert finish.phones[-1].letters == "sh"
