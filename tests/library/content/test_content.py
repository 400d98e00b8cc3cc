from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.sample_reports import sample_report
from wellheard.content import with_content
from wellheard.content.embedding import SentenceEncoder
from wellheard.content.topic import judge_topic
from wellheard.content.vocabulary import describe_vocabulary, mattr, mtld
from wellheard.errors import ModelError, TextError

# A prompt, a short answer and a longer one, written by a language model in a learner's style.
LINES = (Path(__file__).parent / "answers.tsv").read_text().splitlines()
ANSWERS = {prompt: answers for prompt, *answers in (line.split("\t") for line in LINES)}
HOLIDAY = "Describe your last holiday."
BEACH = ANSWERS[HOLIDAY][0]


@pytest.fixture(scope="module")
def similarity():
    return SentenceEncoder().similarity


def test_answers_are_on_their_own_topics_and_seldom_on_others(similarity):
    own, other = [], []
    for prompt in ANSWERS:
        for asked, answers in ANSWERS.items():
            verdicts = [
                judge_topic(answer.split(), prompt, similarity).verdict for answer in answers
            ]
            (own if asked == prompt else other).extend(verdicts)
    print(f"On topic: {own.count('on_topic')} of {len(own)} own answers, and of others'")
    print(f"{other.count('on_topic')} of {len(other)}")
    assert own.count("on_topic") >= 0.9 * len(own)
    assert other.count("off_topic") >= 0.75 * len(other)


@pytest.mark.parametrize(
    ("answer", "verdict"),
    [
        (f"My last holiday was great. {BEACH}", "on_topic"),
        (f"{HOLIDAY} {BEACH}", "on_topic"),
        (f"{HOLIDAY} The function returns a pointer to the array.", "off_topic"),
        (f"{HOLIDAY} " * 3, "repeats_prompt"),
        (f"{BEACH} " * 10, "repeats_itself"),
        ("holiday " * 10, "repeats_itself"),
    ],
)
def test_the_verdict_leads_the_advice_and_leaves_the_score(answer, verdict, similarity):
    before = sample_report(answer)
    after = with_content(before, HOLIDAY, similarity)
    assert (after.topic.verdict, after.comprehensibility) == (verdict, before.comprehensibility)
    assert [advice.code for advice in after.advice] == ([] if verdict == "on_topic" else [verdict])


def test_a_model_that_cannot_be_had_costs_only_the_topic(caplog):
    def unavailable(*texts):
        raise ModelError("model_unavailable", "No network.")

    report = with_content(sample_report(BEACH), HOLIDAY, unavailable)
    assert (report.topic, report.vocabulary.words) == (None, 10)
    assert "No network" in caplog.text


@pytest.mark.parametrize(("text", "prompt"), [("Hi", "Why?"), (None, "?"), (None, "a " * 2000)])
def test_a_bad_prompt_is_refused(assessor, clips, text, prompt):
    with pytest.raises(TextError, match="prompt"):
        assessor.assess(clips / "word.opus", text, prompt=prompt)


def test_vocabulary():
    found = describe_vocabulary(
        ["The", "well-known", "zebra", "doesn’t", "like", "the", "7", "cats"]
    )
    assert (found.words, found.different_words, found.mtld) == (9, 8, None)
    assert (found.bands.first_1000, found.bands.rarer) == (77.8, 11.1)


def test_diversity_by_its_definitions():
    # The ratio falls to 5/7 after seven words, so there are ten factors in seventy.
    assert mtld(list("abcde" * 14)) == 7
    assert mattr(list("abcde" * 14)) == pytest.approx(5 / 50)


@given(st.lists(st.sampled_from(["the", "cat", "antenna", "zebra", "4"]), min_size=1, max_size=80))
def test_the_bands_cover_every_word(words):
    assert sum(dict(describe_vocabulary(words).bands).values()) == pytest.approx(100, abs=0.3)
