"""Homework in a browser, from setting the work to reading the comment on a phone."""

import re
from contextlib import ExitStack

import pytest
from playwright.sync_api import expect

from tests.app.school import reports_weakest_first, saying_s_for_th
from tests.app.servers import Postgres, require
from tests.sample_reports import sample_report
from tests.web.actions import SPOKEN_TEXT, answer, button, card, link, title, visit
from tests.web.school import School
from tests.web.test_every_page import AWKWARD, UNNAMED_CONTROLS
from wellheard.report import Advice, Report

PHONE = {"width": 360, "height": 740}


@pytest.fixture(params=["sqlite", "postgres"])
def site(request, school, tmp_path):
    with ExitStack() as servers:
        if request.param == "postgres":
            require("postgres")
            database = servers.enter_context(Postgres("fsync=off")).new_database()
            school = servers.enter_context(School(tmp_path, database_url=database))
        yield school.until_up()


def press(page, name):
    """Reaches a control with Tab alone, and presses Enter on it."""
    control = button(page, name).or_(link(page, name)).first
    expect(control).to_be_visible()
    for _ in range(60):
        if control.evaluate("control => control === document.activeElement"):
            return page.keyboard.press("Enter")
        page.keyboard.press("Tab")
    raise AssertionError(f"Tab never reached {name}")


def record(page, seconds):
    press(page, "Start recording")
    expect(page.get_by_role("timer")).to_have_text(re.compile(rf"0:0[{seconds}-9]|0:[1-5]\d"))
    press(page, "Stop recording")


def fits_a_phone(page):
    is_narrow = page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    return is_narrow and not page.evaluate(UNNAMED_CONTROLS)


def test_the_loop_by_keyboard_on_a_phone(visitor, site):
    page = visitor
    page.set_viewport_size(PHONE)
    site.add_class("loop-7b", {"ana": "Ana", "bo": "Bo"}, name="Year 7")
    teacher = {"id": "okafor", "name": "Ms Okafor", "classes": ["loop-7b"]}
    password = site.admin.post("/v1/admin/teachers", json=teacher).json()["password"]
    page.goto(f"{site.url}/#/homework")
    answer(page, "Sign in", {"Sign-in name": "okafor", "Password": password})

    press(page, "Set homework")
    page.get_by_label("Title").fill("Week 1")
    page.get_by_label("Paste a passage").fill(f"{SPOKEN_TEXT} Mr. Lee said “Yes!”")
    press(page, "Add")
    expect(page.get_by_label("Read", exact=True).last).to_have_value("Mr. Lee said “Yes!”")
    assert fits_a_phone(page)
    press(page, "Set homework")
    press(page, "Hand out links")
    press(page, "Make links")
    expect(page.get_by_role("img", name="QR code")).to_have_count(2)
    address = page.locator(".link-card", has_text="Ana").locator("code").inner_text()
    page.once("dialog", lambda dialog: dialog.accept())
    page.go_back()
    expect(page.get_by_role("row", name="Ana")).to_contain_text("Not started")

    with page.context.new_page() as phone:
        phone.set_viewport_size(PHONE)
        phone.goto(address)
        expect(title(phone)).to_have_text("Hello, Ana!")
        press(phone, "Start: Week 1")
        with phone.expect_response("**/v1/speech") as speech:
            press(phone, "Slow")
        assert speech.value.ok or speech.value.json()["code"] == "voice_not_ready"
        record(phone, seconds=5)
        expect(phone.get_by_role("img", name="of 3 stars")).to_be_visible()
        # The learner's own word is fetched only after the model's has been played.
        with phone.expect_response("**/audio"), phone.expect_request("**/v1/speech") as word:
            phone.get_by_role("button", name="weather:").press("Enter")
        assert word.value.post_data_json == {"text": "weather", "speed": 0.7, "accent": None}
        assert fits_a_phone(phone)

        page.bring_to_front()
        expect(page.get_by_role("row", name="Ana")).to_contain_text("1 try")
        assert fits_a_phone(page)
        page.get_by_role("link", name="1 try").press("Enter")
        page.get_by_label("Comment on the recording").fill("Much clearer. Well done!")
        press(page, "Send comment")
        page.get_by_role("radio", name="8").press("Space")
        press(page, "Save rating")
        expect(card(page, "Your feedback")).to_contain_text(re.compile("Well done!.*Saved 8"))

        phone.bring_to_front()
        press(phone, "My homework")
        expect(card(phone, "From your teacher")).to_contain_text("Well done!Ms Okafor")
        expect(card(phone, "Week 1")).to_contain_text("1 of 2 done")
    assert site.admin.get("/v1/ratings", params={"rater": "okafor"}).json()["total"] == 1
    assert address.partition("#")[2] not in site.api.log.read_text()


def test_a_take_outlasts_a_lost_connection_and_a_closed_page_and_is_sent_once(visitor, school):
    def lose_answer(route):
        route.fetch()
        route.abort()

    def tries():
        return school.admin.get(f"/v1/items/{item}/tries?learner=offline").json()["items"]

    page = visitor
    address, (item,) = school.set_homework("offline", {"kind": "read", "text": SPOKEN_TEXT})
    page.goto(address)
    button(page, "Start: Homework").click()
    expect(title(page)).to_have_text("Read this")
    page.context.set_offline(True)
    record(page, seconds=1)
    expect(page.get_by_text("Your recording is safe")).to_be_visible()
    page.goto("about:blank")
    assert tries() == []

    page.context.set_offline(False)
    page.route("**/v1/assessments", lose_answer, times=1)
    with page.expect_response("**/v1/assessments"):
        page.goto(address)
    expect(page.get_by_text("Your recording is safe")).to_be_hidden()
    assert len(tries()) == 1


def test_a_learner_sees_what_changed_one_tip_and_a_teachers_verdict(page, school):
    text = "I think the red bus is late."
    address, (item,) = school.set_homework("changing", {"kind": "read", "text": text})
    school.add_try("changing", item, sample_report(text, {("red", "R"): "L"}))
    report = sample_report(text, {("think", "TH"): "S"}).model_dump()
    report["words"][1]["phones"][0]["letter_span"] = (0, 2)
    report["advice"] = [
        Advice(
            code="sound", message="Long", headline="Practise this sound.", phone="TH", words=[1]
        ),
        Advice(code="pace", message="An older report has no headline."),
    ]
    latest = school.add_try("changing", item, Report.model_validate(report))
    page.goto(address)
    button(page, "Homework").click()
    expect(button(page, "red: Clear, better than before")).to_be_visible()
    expect(button(page, "think: Mispronounced, not as good as before")).to_be_visible()
    tip = card(page, "A tip for you")
    expect(tip.locator("mark")).to_have_text(["t", "h"])
    expect(tip).not_to_contain_text("older report")
    button(page, "Another tip").click()
    expect(tip).to_contain_text("older report")

    visit(page, "recordings", latest)
    button(page, "Mark as right").click()
    expect(button(page, "think: Clear")).to_be_focused()
    page.goto(address)
    button(page, "Homework").click()
    expect(button(page, "think: Clear")).to_be_visible()
    expect(card(page, "From your teacher")).to_contain_text("think: You said this well.")
    expect(tip).not_to_contain_text("Practise this sound")


def test_a_replaced_link_says_what_to_do_and_awkward_names_fit(visitor, school):
    page = visitor
    address, _ = school.set_homework(
        AWKWARD + "!", {"kind": "prompt", "prompt": AWKWARD}, title=AWKWARD
    )
    page.set_viewport_size({"width": 320, "height": 640})
    page.goto(address)
    expect(title(page)).to_contain_text(AWKWARD)
    assert fits_a_phone(page)
    button(page, f"Start: {AWKWARD}").click()
    expect(title(page)).to_have_text("Talk about this")
    assert fits_a_phone(page)

    school.new_link(AWKWARD + "!")
    button(page, "My homework").click()
    expect(page.get_by_text("Ask your teacher for a new link")).to_be_visible()


def test_a_teacher_edits_a_draft_corrects_a_word_and_copies_it(page, school):
    school.add_class("drafted", {"d1": None, "d2": None}, name="Drafted")
    school.add_class("copied-to", {}, name="Parallel class")
    for learner in ("d1", "d2"):
        report = saying_s_for_th(reports_weakest_first(1)[0])
        school.add(report, learner_id=learner, class_id="drafted")
    visit(page, "classes", "drafted")
    link(page, "Set homework on these").click()
    expect(page.get_by_label("Pair", exact=True).first).to_have_value("think, sink")
    button(page, "Remove").first.click()
    page.get_by_label("Paste a passage").fill("Wind the clock.")
    button(page, "Add").click()
    expect(page.get_by_label("Read", exact=True)).to_be_visible()
    button(page, "Check sounds").last.click()
    page.get_by_role("button", name="Wind").click()
    expect(page.get_by_role("radio", name="Only /waɪnd/")).to_be_visible()
    answer(page, "Use this", {"spell it as it sounds": "wined"})
    expect(page.get_by_label("Read", exact=True)).to_have_value("Wind[W AY1 N D] the clock.")
    page.get_by_label("Pairs").check()
    page.get_by_label("One pair on each line").fill("van / ban\nlight - right")
    page.get_by_label("Due").fill("2030-03-04")
    button(page, "Set homework").click()

    button(page, "Copy to a class").click()
    page.get_by_label("To the class").select_option("copied-to")
    answer(page, "Copy")
    expect(link(page, "Parallel class")).to_be_visible()
    (copy,) = school.admin.get("/v1/classes/copied-to/assignments").json()["items"]
    assert [item["text"] for item in copy["items"][-3:]] == [
        "Wind[W AY1 N D] the clock.",
        "van",
        "light",
    ]
    assert "think" not in [item["text"] for item in copy["items"]]

    (original,) = school.admin.get("/v1/classes/drafted/assignments").json()["items"]
    visit(page, "set-homework", original["id"])
    expect(page.get_by_label("Due")).to_have_value("2030-03-04")
    page.get_by_label("Title").fill("Renamed")
    button(page, "Save changes").click()
    expect(title(page)).to_have_text("Renamed")
    assert (
        school.admin.get(f"/v1/assignments/{original['id']}").json()["items"] == original["items"]
    )
