from playwright.sync_api import expect

from tests.app.school import reports_weakest_first
from tests.web.actions import answer, button, card, choose_csv, link, title, visit
from wellheard.scoring.regression import default_regression


def secret(page, label):
    value = page.get_by_role("textbox", name=label, exact=True).input_value()
    button(page, "Done").click()
    return value


def test_a_new_teacher_signs_in_and_sees_only_their_class(page, school):
    school.add_class("theirs", {"own": None}, name="Their class")
    school.add_class("not-theirs", {"other": None})
    visit(page, "admin", "teachers")
    button(page, "New teacher").click()
    page.get_by_label("Their class").check()
    answer(page, "Create sign-in", {"Sign-in name": "lee"})
    password = secret(page, "Password")

    button(page, "Sign out").click()
    answer(page, "Sign in", {"Sign-in name": "lee", "Password": "a guess"})
    expect(page.get_by_role("alert")).to_have_text("That name or password is wrong.")
    answer(page, "Sign in", {"Password": password})
    expect(title(page)).to_have_text("Their class")
    expect(link(page, "Admin")).to_have_count(0)
    assert page.evaluate("[document.cookie, localStorage.length]") == ["", 0]
    visit(page, "learners", "other")
    expect(title(page)).to_have_text("There is nothing here")

    button(page, "Password").click()
    answer(page, "Change password", {"Current": password, "New password": "longer than twelve"})
    expect(page.get_by_role("dialog")).to_be_hidden()
    sign_in = {"teacher": "lee", "password": "longer than twelve"}
    assert page.request.post("/v1/session", data=sign_in).ok


def test_a_key_is_made_replaced_and_revoked(page, school):
    def works(key):
        with school.client(key) as client:
            return client.get("/v1/me").is_success

    visit(page, "admin", "keys")
    button(page, "New key").click()
    answer(page, "Create key", {"Name": "Reading app"})
    first = secret(page, "Key")
    assert works(first)
    button(page, "Replace: Reading app").click()
    answer(page, "Replace")
    second = secret(page, "Key")
    assert (works(first), works(second)) == (False, True)
    button(page, "Revoke: Reading app").click()
    answer(page, "Revoke")
    expect(page.get_by_role("row", name="Reading app")).to_contain_text("Revoked")
    assert not works(second)


def test_imported_ratings_evaluate_a_model_but_are_too_few_to_retrain(page, school):
    recordings = [school.add(report, exercise="few") for report in reports_weakest_first(3)]
    rows = [f"{recording};marker;{rank},5" for rank, recording in enumerate(recordings, start=4)]
    visit(page, "admin", "models")
    button(page, "Import ratings").click()
    choose_csv(page, "\n".join(["Assessment;Rater;Score", *rows]))
    answer(page, "Import")
    expect(page.get_by_text("Saved 3 ratings.")).to_be_visible()
    button(page, "Done").click()

    button(page, f"Evaluate: {default_regression().name}").click()
    answer(page, "Evaluate", {"Only this exercise": "few"})
    expect(page.get_by_role("dialog").locator("circle")).to_have_count(3)
    button(page, "Done").click()

    page.get_by_text("Options").click()
    page.get_by_label("Only this exercise").fill("few")
    button(page, "Retrain").click()
    expect(card(page, "Result")).to_contain_text("Rate at least 17 more")


def test_recordings_from_an_earlier_extractor_can_be_measured_again(page, school):
    (report,) = reports_weakest_first(1)
    tone = school.add(report.model_copy(update={"extractor": "earlier"}))
    visit(page, "admin", "models")
    button(card(page, "1 recording to measure again"), "Measure again").click()
    expect(page.get_by_role("dialog")).to_contain_text("Measured 0 recordings. Skipped 1")
    school.admin.delete(f"/v1/assessments/{tone}")


def test_editing_a_teacher_keeps_what_changed_since_the_page_loaded(page, school):
    for name in ("edit-a", "edit-b", "edit-c"):
        school.add_class(name, {})
    school.admin.post("/v1/admin/teachers", json={"id": "edited", "classes": ["edit-a"]})
    school.new_key("teacher", "edited")
    visit(page, "admin", "teachers")
    button(page, "Edit: edited").click()
    meanwhile = {"name": "New Name", "add_classes": ["edit-b"]}
    school.admin.patch("/v1/admin/teachers/edited", json=meanwhile).raise_for_status()
    page.get_by_label("edit-a").uncheck()
    page.get_by_label("edit-c").check()
    answer(page, "Save")
    expect(page.get_by_role("row", name="New Name")).to_contain_text("edit-b · edit-c")
    expect(page.get_by_role("row", name="New Name")).not_to_contain_text("edit-a")

    button(page, "Delete: New Name").click()
    answer(page, "Delete teacher")
    expect(page.get_by_role("dialog")).to_be_hidden()
    visit(page, "admin", "keys")
    expect(page.get_by_role("row", name="Unnamed teacher key")).to_contain_text("Revoked")


def test_roll_back_undoes_only_the_model_that_it_names(page, school):
    def as_it_was(route):
        route.fulfill(json=route.fetch().json() | {"live": "an-older-one", "can_roll_back": True})

    page.route("**/v1/admin/models", as_it_was, times=1)
    visit(page, "admin", "models")
    button(page, "Roll back").click()
    with page.expect_response("**/rollback") as refusal:
        answer(page, "Roll back")
    assert refusal.value.json()["code"] == "live_model_changed"
    expect(page.get_by_role("alert")).to_have_text(refusal.value.json()["detail"])
