"""Requests that hang, fail or are cancelled, and pages that have gone stale."""

import pytest
from playwright.sync_api import expect

from tests.web.actions import answer, button, card, title, visit

HURRY_CLOCKS = """
    const [wait, timeout] = [setTimeout, AbortSignal.timeout];
    setTimeout = (then, ms) => wait(then, ms / 20);
    AbortSignal.timeout = (ms) => timeout.call(AbortSignal, window.hurried ? ms / 20 : ms);
"""


def test_signing_out_in_one_tab_clears_the_others(page, school):
    school.add_class("tabs", {"seen": "Seen Elsewhere"})
    with page.context.new_page() as other:
        visit(other, "learners", "seen")
        expect(title(other)).to_have_text("Seen Elsewhere")
        visit(page, "classes", "tabs")
        button(page, "Sign out").click()
        expect(other.get_by_role("heading", name="Sign in")).to_be_visible()
        assert "Seen Elsewhere" not in other.content()


def test_a_poll_that_hangs_is_noticed(page, school):
    school.add_class("hung", {"waiting": None})
    page.add_init_script(HURRY_CLOCKS)
    visit(page, "classes", "hung")
    expect(card(page, "Learners")).to_be_visible()
    page.evaluate("window.hurried = true")
    page.route("**/summary", lambda route: None)
    expect(page.get_by_role("alert")).to_contain_text("Not up to date")
    page.evaluate("window.hurried = false")
    page.unroute_all(behavior="ignoreErrors")
    expect(page.get_by_role("alert")).to_be_hidden()


@pytest.mark.parametrize("fault", [lambda route: route.abort(), lambda r: r.fulfill(status=502)])
def test_a_failed_poll_does_not_end_the_wait_for_a_retraining(page, fault):
    visit(page, "admin", "models")
    page.route("**/v1/admin/retrain/*", fault, times=1)
    page.get_by_text("Options").click()
    page.get_by_label("Only this exercise").fill("nobody did this")
    button(page, "Retrain").click()
    expect(card(page, "Result")).to_contain_text("Rate at least")


def test_cancel_stops_the_request(page):
    page.route("**/v1/admin/keys", lambda route: route.request.method == "GET" and route.fallback())
    visit(page, "admin", "keys")
    button(page, "New key").click()
    with page.expect_request(lambda request: request.method == "POST"):
        answer(page, "Create key", {"Name": "Never made"})
    with page.expect_event("requestfailed") as stopped:
        button(page, "Cancel").click()
    assert stopped.value.method == "POST"
    expect(page.get_by_role("alert")).to_contain_text("The request was stopped")
