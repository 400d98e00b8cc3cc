"""The whole loop, in a browser: record, rate, retrain, and get a different score."""

import re

import pytest
from playwright.sync_api import expect

from tests.app.school import reports_weakest_first
from tests.web.actions import (
    SPOKEN_TEXT,
    answer,
    button,
    card,
    choose_file,
    link,
    shown_score,
    sign_in_with_key,
    speak,
    title,
    visit,
)
from wellheard.scoring.regression import default_regression

HARSHNESS = 2
BATCH = 20


@pytest.fixture
def scores(school):
    """By assessment, the scores of a class whose other learners range from weak to strong."""
    reports = reports_weakest_first(10 * BATCH)[:: 10 * BATCH // (BATCH + 4)]
    learners = {f"loop-{number}": None for number in range(len(reports))}
    school.add_class("loop", learners | {"speaker": "Speaker"})
    school.add_class("another", {})
    yield {
        school.add(report, learner_id=learner, class_id="loop"): report.comprehensibility.score
        for learner, report in zip(learners, reports, strict=True)
    }
    school.admin.post(f"/v1/admin/models/{default_regression().name}/activate")


def test_from_a_recording_through_rating_and_retraining_to_a_changed_score(visitor, school, scores):
    page = visitor
    visit(page, "record", "speaker")
    sign_in_with_key(page, school.admin_key)
    speak(page)
    button(page, "Get the report").click()
    expect(title(page)).to_have_text("Recording by Speaker")
    expect(page.get_by_role("toolbar").get_by_role("button")).to_contain_text(
        ["weather", "morning"]
    )
    expect(page.get_by_text("calibrated on experts’ pronunciation ratings")).to_be_visible()
    first_id, before = page.url.rpartition("/")[2], shown_score(page)

    rate_harshly(page, scores | {first_id: before})
    assert school.admin.get("/v1/ratings", params={"rater": rater(school)}).json()["total"] == BATCH

    link(page, "Go to retraining").click()
    page.get_by_text("Options").click()
    page.get_by_role("checkbox", name="loop", exact=True).check()
    button(page, "Retrain").click()
    result = card(page, "Result")
    assert "is now live" in result.get_by_role("status").inner_text()
    plot = result.get_by_role("img", name=re.compile("Retrained.*predicted against rated"))
    expect(plot.locator("circle")).to_have_count(BATCH)

    same_audio = school.folder / "again.webm"
    original = school.admin.get(f"/v1/assessments/{first_id}/audio", params={"original": True})
    same_audio.write_bytes(original.content)
    link(page, "Record").click()
    page.get_by_label("Learner").select_option("speaker")
    choose_file(page, same_audio)
    expect(page.get_by_label("Text to read aloud")).to_have_value(SPOKEN_TEXT)
    button(page, "Get the report").click()
    expect(page.get_by_text("retrained on your school’s own ratings")).to_be_visible()
    after = shown_score(page)
    assert after < before - HARSHNESS / 4

    visit(page, "learners", "speaker")
    expect(card(page, "Progress")).to_contain_text(f"{after:.1f} on")
    expect(card(page, "Recordings")).to_contain_text(f"{before:.1f}")

    link(page, "Admin").click()
    button(page, "Roll back").click()
    answer(page, "Roll back")
    expect(page.get_by_role("row", name=default_regression().name)).to_contain_text("Live")
    visit(page, "learners", "speaker")
    expect(card(page, "Progress")).to_contain_text(f"{before:.1f} on")


def rater(school):
    return school.admin.get("/v1/me").json()["rater"]


def rate_harshly(page, scores):
    """By keyboard alone. The page hides which recording is playing, so this watches the network."""
    fetched = []
    page.on("request", lambda sent: sent.url.endswith("/audio") and fetched.append(sent.url))

    def rate(heading):
        expect(button(card(page, heading), "Play it once")).to_be_focused()
        page.keyboard.press("Enter")
        expect(page.get_by_role("group")).to_be_focused()
        score = scores[fetched[-1].split("/")[-2]]
        page.keyboard.press(str(max(1, round(score - HARSHNESS))))
        page.keyboard.press("Enter")

    link(page, "Rate").click()
    page.get_by_label("Recordings from").select_option("loop")
    button(page, "Begin").click()
    for number in (1, 2, 3):
        rate(f"Practice {number} of 3")
    button(page, "Start rating").press("Enter")
    for number in range(1, BATCH + 1):
        rate(f"Recording {number} of {BATCH}")
    expect(page.get_by_text(f"{BATCH} ratings saved")).to_be_visible()
