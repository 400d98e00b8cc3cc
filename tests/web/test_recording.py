import re

import pytest
from playwright.sync_api import expect

from tests.sample_reports import sample_report
from tests.web.actions import answer, button, card, title, visit
from tests.web.school import faulty_report
from wellheard.measures.catalogue import MEASURES
from wellheard.report import Report
from wellheard_app.tables import Assessment

WATCH_PLAYING = """audio => {
    audio.addEventListener("seeking", () => (audio.dataset.from = audio.currentTime));
    audio.addEventListener("pause", () => (audio.dataset.stopped = !audio.ended));
}"""


@pytest.fixture
def report(page, school):
    report = faulty_report()
    visit(page, "recordings", school.add(report, seconds=60))
    return report


def test_a_word_plays_and_opens_to_its_sounds(page, report):
    audio = page.locator("audio[src]")
    audio.evaluate(WATCH_PLAYING)
    button(page, "really: Mispronounced").click()
    detail = page.locator(".word-detail")
    expect(detail).to_contain_text("/ɹ/ as in “red” sounded like /l/")
    expect(audio).to_have_attribute("data-stopped", "true")
    really = next(word for word in report.words if word.text == "really")
    assert float(audio.get_attribute("data-from")) == pytest.approx(really.start_s, abs=0.05)

    page.keyboard.press("End")
    expect(detail).to_contain_text("The stress fell on syllable 2. It belongs on syllable 1.")
    page.keyboard.press("ArrowLeft")
    expect(button(page, "old: Left out")).to_be_focused()
    expect(detail).to_contain_text("was not said")


def test_the_whole_report_is_shown_and_no_verdict_rests_on_colour(page, report):
    names = ["I: Clear", "table: Could be clearer", "think: Mispronounced", "old: Left out"]
    lines = "word => ['Line', 'Style'].map(of => getComputedStyle(word)[`textDecoration${of}`])"
    marks = {tuple(button(page, name).evaluate(lines)) for name in [*names, "found: Added"]}
    assert len(marks) == 5

    expect(page.get_by_role("img", name="Timeline")).to_contain_text("0.9 s")
    for advice in report.advice:
        expect(card(page, "What to work on")).to_contain_text(advice.message)
    rows = card(page, "What made the score").locator("tbody tr")
    expect(rows).to_have_count(len(report.comprehensibility.features))
    weightiest = max(report.comprehensibility.features, key=lambda each: abs(each.contribution))
    expect(rows.first).to_contain_text(MEASURES[weightiest.name].label)
    expect(rows.first).to_contain_text(f"{weightiest.contribution:+.2f}".replace("-", "−"))


def test_each_printed_score_has_the_band_that_the_manual_gives(page, pytestconfig):
    visit(page, "record")
    bands = page.evaluate(
        """async () => {
            const { bandOf } = await import("/dashboard/parts/bands.js");
            const scores = Array.from({ length: 801 }, (_, step) => (100 + step) / 100);
            return scores.map((score) => [Number(score.toFixed(1)), bandOf(score)]);
        }"""
    )
    assert all(band["from"] <= printed <= band["to"] for printed, band in bands)
    manual = (pytestconfig.rootpath / "docs/dashboard.md").read_text()
    for _, band in bands:
        assert "| {from:.1f}–{to:.1f} | {label} | {meaning} |".format(**band) in manual


def test_reports_with_parts_missing(page, school):
    one_word = faulty_report().model_copy(update={"comprehensibility": None, "advice": []})
    visit(page, "recordings", school.add(one_word, audio_kept=False))
    expect(page.get_by_text("too few for a score from 1 to 9")).to_be_visible()
    expect(page.get_by_text("The audio is no longer kept")).to_be_visible()
    button(page, "bugs: Mispronounced").click()
    expect(page.locator(".word-detail")).to_contain_text("was dropped")

    guessed = school.add(
        sample_report("Hard to hear", scripted=False, phone_accuracy=50), text=None
    )
    visit(page, "recordings", guessed)
    expect(card(page, "Word by word")).to_contain_text("may not be the words that were meant")

    silent = school.add(Report.unscorable("no_speech", "No speech was heard."), text="Hello there.")
    visit(page, "recordings", silent)
    expect(page.get_by_role("alert")).to_have_text("No speech was heard.")
    expect(card(page, "Not scored")).to_contain_text("The text was: “Hello there.”")
    button(page, "Delete").click()
    answer(page, "Delete for good")
    expect(page).to_have_url(re.compile("#/record$"))
    visit(page, "recordings", silent)
    expect(title(page)).to_have_text("There is nothing here")


def test_a_queued_recording_explains_the_wait_and_then_appears(page, school):
    def set_state(state):
        with school.store.transaction() as session:
            session.get_one(Assessment, recording).state = state

    recording = school.add(faulty_report())
    set_state("queued")
    page.route("**/readyz", lambda route: route.fulfill(status=503))
    visit(page, "recordings", recording)
    expect(page.get_by_role("status")).to_contain_text("Waiting for the scoring models to load")
    set_state("done")
    expect(card(page, "Word by word")).to_be_visible()


def test_what_a_listener_would_make_of_each_word_and_of_a_choice(page, school):
    report = sample_report("ship", {("ship", "IH"): "IY", ("ship", "P"): "B"}).model_dump()
    (word,) = report["words"]
    word |= {"understood": 35, "heard_as": "sheep"}
    word["phones"][1]["severity"], word["phones"][2]["severity"] = "serious", "slight"
    options = [{"text": "ship", "probability": 0.1}, {"text": "sheep", "probability": 0.88}]
    report["choice"] = {"heard": "sheep", "options": options}
    recording = school.add(Report.model_validate(report), text=None, choices=["ship", "sheep"])
    visit(page, "recordings", recording)
    expect(card(page, "What was heard")).to_contain_text("“sheep”ship10%sheep88%")
    for words in ["35% chance", "It sounded like “sheep”", "That is serious", "That is slight"]:
        expect(page.locator(".word-detail")).to_contain_text(words)

    del report["choice"], word["understood"], word["heard_as"]  # As an earlier release wrote it.
    for phone in word["phones"]:
        del phone["severity"]
    visit(page, "recordings", school.add(Report.model_validate(report)))
    expect(page.locator(".word-detail")).to_contain_text("Mispronounced")
    expect(page.locator(".word-detail")).not_to_contain_text(re.compile("chance|null|That is"))
