from playwright.sync_api import expect

from tests.dashboard.actions import (
    SPOKEN_CLIP,
    SPOKEN_TEXT,
    button,
    card,
    choose_file,
    shown_score,
    sign_in_with_key,
    title,
    visit,
)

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
    expect(page.get_by_label("Speak freely")).to_be_checked()
    button(page, "Get the report").click()
    expect(card(page, "Word by word")).to_contain_text("breakfast")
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
