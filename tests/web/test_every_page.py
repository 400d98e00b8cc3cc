"""What must hold on every page: the policy, users' text as text, and a phone's width."""

import pytest
from playwright.sync_api import Error, expect

from tests.web.actions import title, visit
from tests.web.school import faulty_report

AWKWARD = "<b>7/B & #1?</b> 100% " + "W" * 60
UNNAMED_CONTROLS = """() => [...document.querySelectorAll("a, button, input, select, textarea")]
    .filter((each) => each.checkVisibility())
    .filter((each) => !(each.ariaLabel || each.labels?.length || each.textContent.trim()))
    .map((each) => each.outerHTML)"""


def test_awkward_names_stay_text_and_fit_a_phone(page, school):
    school.add_class(AWKWARD, {AWKWARD: AWKWARD}, name=AWKWARD)
    teacher = {"id": AWKWARD, "name": AWKWARD, "classes": [AWKWARD]}
    school.admin.post("/v1/admin/teachers", json=teacher).raise_for_status()
    school.admin.post("/v1/admin/keys", json={"role": "app", "name": AWKWARD}).raise_for_status()
    report = faulty_report()
    words = [word.model_copy(update={"text": AWKWARD}) for word in report.words]
    report = report.model_copy(update={"words": words, "transcript": AWKWARD})
    recording = school.add(report, learner_id=AWKWARD, class_id=AWKWARD, exercise=AWKWARD)
    school.add_class("plain", {})

    page.set_viewport_size({"width": 320, "height": 640})
    for address, heading in {
        ("classes",): "Classes",
        ("classes", AWKWARD): AWKWARD,
        ("admin", "classes"): "Admin",
        ("learners", AWKWARD): AWKWARD,
        ("admin", "teachers"): "Admin",
        ("recordings", recording): f"Recording by {AWKWARD}",
        ("admin", "keys"): "Admin",
        ("record", AWKWARD): "Record",
        ("admin", "models"): "Admin",
        ("rate",): "Rate",
    }.items():
        visit(page, *address)
        expect(title(page)).to_have_text(heading)
        expect(title(page)).to_be_focused()
        assert AWKWARD in page.locator("main").text_content(), address
        assert page.evaluate("document.documentElement.scrollWidth") <= 320, address
        assert page.evaluate(UNNAMED_CONTROLS) == [], address


def test_the_browser_refuses_to_parse_a_string_as_markup(browser):
    with browser.new_page() as page:
        page.goto("/")
        with pytest.raises(Error, match="TrustedHTML"):
            page.evaluate("document.body.innerHTML = '<b>text</b>'")


@pytest.mark.parametrize("path", ["/", "/dashboard/main.js", "/dashboard/index.html"])
def test_the_policy_allows_no_other_origin_and_nothing_inline(school, path):
    headers = school.admin.get(path).raise_for_status().headers
    policy = dict(rule.split(" ", 1) for rule in headers["Content-Security-Policy"].split("; "))
    assert policy["default-src"] == policy["frame-ancestors"] == "'none'"
    assert set(policy.values()) <= {"'none'", "'self'", "blob:", "'script'"}
    assert headers["Cache-Control"] == "no-cache"
