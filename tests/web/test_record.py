import os
import re

from playwright.sync_api import expect

from tests.app.school import saying_s_for_th
from tests.web.actions import (
    SPOKEN_CLIP,
    SPOKEN_TEXT,
    button,
    card,
    choose_file,
    link,
    shown_score,
    sign_in_with_key,
    title,
    visit,
)
from tests.web.school import faulty_report

DROP_FILE = """([name, bytes]) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([new Uint8Array(bytes)], name));
    document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
}"""


def test_a_newcomer_lands_on_record_and_a_dropped_file_needs_no_text(visitor, school, clips):
    page = visitor
    page.route("**/v1/classes", lambda route: route.fulfill(json={"items": []}))
    page.goto("/")
    sign_in_with_key(page, f" {school.admin_key} ")
    expect(page.get_by_label("Read a text")).to_be_checked()
    page.evaluate(DROP_FILE, ["memo.opus", list((clips / "kitchen.opus").read_bytes())])
    button(page, "Get the report").click()
    expect(card(page, "Word by word")).to_contain_text("breakfast")
    expect(page.locator(".page-header")).to_contain_text("Free speech")
    refused = school.admin.get("/v1/assessments", params={"limit": 2}).json()["items"]
    assert "off_script" not in [each["unscorable"] for each in refused]
    assert 1 <= shown_score(page) <= 9


def test_a_take_outlasts_each_refusal_and_an_expired_sign_in(page, school, clips):
    notes = school.folder / "notes.txt"
    notes.write_text("Not a recording")
    visit(page, "record")
    choose_file(page, notes)
    with page.expect_response("**/v1/assessments") as refusal:
        button(page, "Get the report").click()
    expect(page.get_by_role("alert")).to_have_text(refusal.value.json()["detail"])

    choose_file(page, clips / "german.opus")
    button(page, "Get the report").click()
    expect(page.get_by_role("alert")).to_contain_text("English")

    choose_file(page, clips / SPOKEN_CLIP)
    page.get_by_label("Read a text").check()
    page.get_by_label("Text to read aloud").fill(SPOKEN_TEXT)
    page.context.clear_cookies()
    button(page, "Get the report").click()
    sign_in_with_key(page, school.admin_key)
    expect(title(page)).to_have_text("Recording")
    expect(card(page, "Word by word")).to_contain_text("weather")


def test_a_refused_microphone_says_what_to_do(page):
    page.add_init_script(
        "navigator.mediaDevices.getUserMedia = "
        "() => Promise.reject(new DOMException('Denied', 'NotAllowedError'))"
    )
    visit(page, "record")
    button(page, "Start recording").click()
    expect(page.get_by_role("alert")).to_contain_text("Allow it beside the address bar")
    expect(button(page, "Start recording")).to_be_visible()


def test_a_file_that_reads_the_suggested_sentence_is_scored_against_it(page, school, clips):
    # The clip reads the first half of the suggestion, so the page is given that half to suggest.
    def shorten(route):
        script = route.fetch().text().replace(", so we could walk to the village together", "")
        route.fulfill(body=script, content_type="text/javascript")

    page.route("**/record/script.js", shorten)
    visit(page, "record")
    expect(page.get_by_label("Text to read aloud")).to_have_value(SPOKEN_TEXT)
    choose_file(page, clips / SPOKEN_CLIP)
    button(page, "Get the report").click()
    expect(page.locator(".page-header")).to_contain_text("Read aloud")


def test_leaving_an_unsent_take_asks_first(page, clips):
    visit(page, "record")
    choose_file(page, clips / SPOKEN_CLIP)
    with page.expect_event("dialog") as asked:
        page.once("dialog", lambda dialog: dialog.dismiss())
        link(page, "Rate").click()
    assert "has not been sent" in asked.value.message
    expect(page).to_have_url(re.compile("#/record$"))
    expect(button(page, "Get the report")).to_be_visible()
    unload = "!dispatchEvent(new Event('beforeunload', { cancelable: true }))"
    assert page.evaluate(unload)

    page.once("dialog", lambda dialog: dialog.accept())
    link(page, "Rate").click()
    expect(title(page)).to_have_text("Rate")
    assert not page.evaluate(unload)


def test_a_lost_answer_saves_one_take_and_a_newer_take_is_kept(page, school, clips):
    school.add_class("once", {"once": None})
    held = []

    def lose_answer(route):
        route.fetch()
        route.abort()

    visit(page, "record", "once")
    page.get_by_label("Text to read aloud").fill(SPOKEN_TEXT)
    choose_file(page, clips / SPOKEN_CLIP)
    page.route("**/v1/assessments", lose_answer, times=1)
    button(page, "Get the report").click()
    expect(page.get_by_role("alert")).to_contain_text("cannot be reached")

    page.route("**/v1/assessments", lambda route: held.append(route), times=1)
    with page.expect_request("**/v1/assessments"):
        button(page, "Get the report").click()
    choose_file(page, clips / "kitchen.opus")
    held[0].continue_()
    expect(link(page, "Open its report in a new tab")).to_be_visible()
    expect(page.get_by_role("timer")).to_have_text("kitchen.opus")
    assert len(school.admin.get("/v1/assessments", params={"learner": "once"}).json()["items"]) == 1


def test_a_file_that_changed_on_disk_is_named_as_the_cause(page, school, clips):
    take = school.folder / "take.opus"
    take.write_text("Not a recording")
    visit(page, "record")
    choose_file(page, take)
    button(page, "Get the report").click()
    expect(page.get_by_role("alert")).to_be_visible()
    take.write_bytes((clips / "kitchen.opus").read_bytes())
    os.utime(take, (1e9, 1e9))
    button(page, "Get the report").click()
    expect(page.get_by_role("alert")).to_contain_text("“take.opus” has changed")


def test_record_again_starts_from_that_recording(page, school):
    school.add_class("again-1", {"twice": None})
    school.add_class("again-2", {"twice": None})
    details = {"learner_id": "twice", "class_id": "again-2", "exercise": "unit 4"}
    visit(page, "recordings", school.add(faulty_report(), text="Say this again.", **details))
    link(page, "Record again").click()
    page.reload()
    shown = {"Class": "again-2", "Learner": "twice", "Exercise": "unit 4"}
    for label, value in (shown | {"Text to read aloud": "Say this again."}).items():
        expect(page.get_by_label(label)).to_have_value(value)

    visit(page, "recordings", school.add(faulty_report(), text=None, learner_id="twice"))
    link(page, "Record again").click()
    expect(page.get_by_label("Speak freely")).to_be_checked()
    expect(page.get_by_label("Class")).to_have_value("")


def test_the_drill_is_made_from_the_learners_own_weak_sounds(page, school, clips):
    school.add_class("drilled", {"lisper": None})
    school.add(saying_s_for_th(faulty_report()), learner_id="lisper", class_id="drilled")
    visit(page, "record", "lisper")
    page.get_by_label("Minimal pairs").check()
    expect(page.locator(".drill")).to_have_text("Say think, not sink.")
    button(page, "Another pair").click()
    choose_file(page, clips / SPOKEN_CLIP)
    with page.expect_response("**/v1/assessments") as sent:
        button(page, "Get the report").click()
    assert (sent.value.json()["choices"], sent.value.json()["text"]) == (["thick", "sick"], None)
