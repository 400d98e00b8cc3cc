import pytest
from playwright.sync_api import expect

from tests.sample_reports import sample_report
from tests.web.actions import visit


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("“Well, a cat?” she said (twice).", "“Well, a cat?” she said (twice)."),
        ("Wind[W AY1 N D] it – a 5% rise: $3.50!", "Wind it – a 5% rise: $3.50!"),
        ("Mr. Lee's cafe\u0301…\n\nYes.", "Mr. Lee's café… Yes."),
    ],
)
def test_words_keep_their_punctuation(page, school, text, shown):
    visit(page, "recordings", school.add(sample_report(text, repeated=["cat"])))
    words = page.get_by_role("toolbar").locator(".punctuated:not(:has(.inserted))")
    expect(words.first).to_be_visible()
    assert " ".join(words.all_text_contents()) == shown
