from playwright.sync_api import expect

from tests.web.actions import answer, button, card, link, visit
from tests.web.school import faulty_report


def test_a_recording_is_heard_once_and_whole_with_nothing_to_sway_the_rater(page, school):
    report = faulty_report()
    school.add_class("blind", {"hidden-id": "Hidden Name"})
    school.add_class("unrecorded", {})
    recording = school.add(report, seconds=60, learner_id="hidden-id", class_id="blind")
    visit(page, "rate")
    expect(page.get_by_text("It is not about accent.")).to_be_visible()
    page.get_by_label("Recordings from").select_option("unrecorded")
    button(page, "Begin").click()
    expect(page.get_by_role("alert")).to_contain_text("no recording left")
    page.get_by_label("Recordings from").select_option("blind")
    button(page, "Begin").click()

    button(page, "Play it once").click()
    expect(page.get_by_role("status")).to_have_text("Listen to the end…")
    expect(page.get_by_role("radio", disabled=True)).to_have_count(9)
    expect(button(page, "Next")).to_be_disabled()
    score = f"{report.comprehensibility.score:.1f}"
    for hidden in ("Hidden Name", "hidden-id", "children", score):
        assert hidden not in page.locator("main").inner_text()

    page.locator("audio").evaluate("audio => audio.currentTime = audio.duration")
    expect(button(page, "Heard. Now give your rating.")).to_be_disabled()
    page.get_by_role("radio", name="7").check()
    button(page, "Next").click()
    expect(page.get_by_text("1 rating saved")).to_be_visible()
    ratings = school.admin.get("/v1/ratings", params={"assessment": recording}).json()["items"]
    assert [rating["score"] for rating in ratings] == [7]
    school.admin.delete(f"/v1/assessments/{recording}")


def test_audio_that_fails_is_tried_again_and_a_batch_outlasts_a_reload(page, school):
    def rate(score):
        button(page, "Play it once").click()
        page.get_by_role("radio", name=score).check()
        button(page, "Next").click()

    school.add_class("resumed", {"resumer": None})
    school.add_class("other-to-rate", {})
    details = {"learner_id": "resumer", "class_id": "resumed"}
    recordings = [school.add(faulty_report(), **details) for _ in range(2)]
    visit(page, "rate")
    page.get_by_label("Recordings from").select_option("resumed")
    page.route("**/audio", lambda route: route.abort(), times=1)
    button(page, "Begin").click()
    button(page, "Try again").click()
    rate("3")
    expect(card(page, "Recording 2 of 2")).to_be_visible()

    page.reload()
    button(page, "Carry on").click()
    expect(card(page, "Recording 2 of 2")).to_be_visible()
    rate("4")
    expect(page.get_by_text("2 ratings saved")).to_be_visible()
    for recording in recordings:
        assert (
            school.admin.get("/v1/ratings", params={"assessment": recording}).json()["total"] == 1
        )
        school.admin.delete(f"/v1/assessments/{recording}")


def test_a_rating_is_listed_and_removed(page, school):
    recording = school.add(faulty_report())
    rating = {"assessment": recording, "rater": "mistaken", "score": 2}
    school.admin.post("/v1/ratings", json=rating).raise_for_status()
    visit(page, "rate")
    link(page, "See ratings").click()
    row = page.get_by_role("row", name="mistaken")
    row.get_by_role("button", name="Remove").click()
    answer(page, "Remove")
    expect(row).to_have_count(0)
    assert school.admin.get("/v1/ratings", params={"assessment": recording}).json()["total"] == 0
