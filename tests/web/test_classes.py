import os
from datetime import timedelta

from playwright.sync_api import expect

from tests.app.school import reports_weakest_first, saying_s_for_th
from tests.sample_reports import sample_report
from tests.web.actions import answer, button, card, choose_csv, link, title, visit
from wellheard_app.tables import now

WEAK, *_, MIDDLING, STRONG = reports_weakest_first(30)[::9]
HURRY_TIMERS = "const wait = setTimeout; setTimeout = (then, ms) => wait(then, ms / 20)"


def test_a_class_is_made_filled_and_exported(page, school):
    visit(page, "admin", "classes")
    button(page, "New class").click()
    page.get_by_label("Accent").select_option("british")
    answer(page, "Create class", {"Name": "Year 7/B"})
    button(page, "Import a roster").click()
    choose_csv(page, "Learner;Name\nzoe;Zoë\n;Nobody\n")
    answer(page, "Import")
    expect(page.get_by_role("alert")).to_contain_text("Row 3: The learner is missing.")
    choose_csv(page, "Learner;Name\nzoe;Zoë\n")
    answer(page, "Import")
    button(page, "Done").click()
    expect(link(page, "Zoë")).to_be_visible()

    button(page, "Add a learner").click()
    answer(page, "Add learner", {"Learner id": "yan", "First language": "Mandarin"})
    expect(page.get_by_role("row", name="yan")).to_contain_text("Mandarin")
    with page.expect_download() as download:
        link(page, "Export CSV").click()
    assert download.value.path().read_text("utf-8-sig").startswith("assessment,learner,name")
    accents = {
        each["id"]: each["accent"] for each in school.admin.get("/v1/classes").json()["items"]
    }
    assert accents["Year 7/B"] == "british"


def test_the_class_page_puts_the_weakest_first_and_updates_by_itself(page, school):
    school.add_class("live", {"a": "Strong", "b": "Weak", "c": "Absent"})
    school.add(saying_s_for_th(STRONG), learner_id="a", class_id="live")
    school.add(saying_s_for_th(WEAK), learner_id="b", class_id="live")
    page.add_init_script(HURRY_TIMERS)
    visit(page, "classes", "live")
    names = card(page, "Learners").get_by_role("rowheader")
    expect(names).to_have_text(["Weak", "Strong", "Absent"])
    expect(page.get_by_role("row", name="Weak")).to_contain_text("/θ/ thin")
    expect(card(page, "Shared problems")).to_contain_text("mostly heard like /s/ as in “see”")

    button(page, "Recent average ↑").press("Enter")
    expect(names).to_have_text(["Strong", "Weak", "Absent"])
    link(card(page, "Learners"), "Weak").focus()
    school.add(MIDDLING, learner_id="c", class_id="live")
    expect(names).to_have_text(["Strong", "Absent", "Weak"])
    expect(link(card(page, "Learners"), "Weak")).to_be_focused()

    page.context.set_offline(True)
    expect(page.get_by_role("alert")).to_contain_text("Not up to date")
    page.context.set_offline(False)
    expect(page.get_by_role("alert")).to_be_hidden()


def test_a_trend_is_a_change_beyond_the_learners_own_swings(page, school):
    low, high = reports_weakest_first(30)[::29]
    by_score = {round(r.comprehensibility.score, 1): r for r in reports_weakest_first(2000)}
    histories = {
        "rising": [low] * 4 + [high] * 4,
        "swinging": [low, high, low, high, low, high],
        "brief": [by_score[score] for score in (6.0, 6.4, 6.9, 7.3)],
    }
    school.add_class("trends", dict.fromkeys(histories))
    for learner, reports in histories.items():
        for report in reports:
            school.add(report, learner_id=learner, class_id="trends")
    visit(page, "classes", "trends")
    expect(page.get_by_role("row", name="rising").locator(".trend")).to_contain_text("+")
    for learner in ["swinging", "brief"]:
        expect(page.get_by_role("row", name=learner).locator(".trend")).to_have_text("Steady")


def test_the_class_page_forgets_its_last_learner(page, school):
    school.add_class("emptied", {"last": "Last One"})
    page.add_init_script(HURRY_TIMERS)
    visit(page, "classes", "emptied")
    expect(link(page, "Last One")).to_be_visible()
    school.admin.delete("/v1/learners/last")
    expect(page.get_by_text("Nobody is in this class yet")).to_be_visible()
    assert link(page, "Last One").count() == 0


def test_learners_with_like_errors_are_grouped(page, school):
    text = "Three red things run through thick reeds " * 3
    confusions = {"th": ("TH", "S"), "r": ("R", "L")}
    reports = {
        name: sample_report(text, {(word, meant): heard for word in text.split()})
        for name, (meant, heard) in confusions.items()
    }
    learners = [f"{sound}-{number}" for sound in reports for number in range(4)]
    school.add_class("groups", dict.fromkeys(learners))
    for learner in learners:
        school.add(reports[learner.partition("-")[0]], learner_id=learner, class_id="groups")
    visit(page, "classes", "groups")
    group = card(page, "Practice groups").locator(".item-list > li", has_text="sounds like /l/")
    expect(group.get_by_role("link")).to_have_text(learners[4:])


def test_a_learners_progress_confusions_and_deletion(page, school):
    school.add_class("term", {"pat": "Pat"})
    for weeks_ago, report in zip((8, 4, 0), (saying_s_for_th(WEAK), MIDDLING, STRONG), strict=True):
        when = now() - timedelta(weeks=weeks_ago)
        exercise = "first" if weeks_ago == 8 else "later"
        school.add(report, learner_id="pat", class_id="term", recorded_at=when, exercise=exercise)
    visit(page, "learners", "pat")
    progress = card(page, "Progress")
    expect(progress.locator("circle")).to_have_count(3)
    heights = [dot.bounding_box()["y"] for dot in progress.locator("circle").all()]
    assert heights == sorted(heights, reverse=True)
    page.get_by_label("Exercise").select_option("later")
    expect(progress.locator("circle")).to_have_count(2)
    page.get_by_label("Show").select_option("pause_ratio")
    expect(progress).to_contain_text("lower is better")

    heat_map = card(page, "Which sounds get confused")
    expect(heat_map.get_by_role("columnheader")).to_have_text(["Meant", "Missed", "s"])
    expect(heat_map.get_by_role("row", name="thin").get_by_role("cell")).to_have_text(
        ["20 of 20", "20"]
    )

    button(page, "Edit details").click()
    answer(page, "Save", {"Name": "Patricia"})
    expect(title(page)).to_have_text("Patricia")
    button(page, "Delete learner").click()
    answer(page, "Delete for good")
    expect(page.get_by_role("dialog")).to_be_hidden()
    assert school.admin.get("/v1/learners/pat").status_code == 404


def test_an_id_in_use_is_shown_with_both_names_and_an_import_says_what_it_did(page, school):
    school.add_class("first", {"c1": "Zoë Martin", "c2": "Li Wei"})
    school.add_class("second", {"c3": "Jon"})
    visit(page, "classes", "second")
    button(page, "Import roster").click()
    choose_csv(
        page, "Student ID,Full name\nc1,Kemal Demir\nc2,Wei Li\nc3,John\nTotal: 3 students,\n"
    )
    answer(page, "Import")
    kemal = page.get_by_role("group", name="belongs to Zoë Martin. Is Kemal Demir")
    kemal.get_by_label("a new learner").check()
    page.get_by_role("group", name="Is Wei Li").get_by_label("the same learner").check()
    assert school.admin.get("/v1/classes/second/summary").json()["members"] == ["c3"]
    answer(page, "Save")
    imported = page.get_by_role("dialog", name="Roster imported")
    for line in ["Kemal Demir (c1-2)", "Li Wei (c2)", "John (c3), who was Jon", "Row 5: "]:
        expect(imported).to_contain_text(line)
    button(page, "Done").click()

    button(page, "Add a learner").click()
    answer(page, "Add learner", {"Learner id": "c1", "Name": "Someone Else"})
    button(page.get_by_role("dialog", name="That id is in use"), "Cancel").click()
    assert school.admin.get("/v1/learners/c1").json()["name"] == "Zoë Martin"


def test_a_roster_that_was_corrected_on_disk_must_be_chosen_again(page, school):
    roster = school.folder / "roster.csv"
    roster.write_text("learner,name\n,Nobody\n")
    school.add_class("corrected", {"someone": None})
    visit(page, "classes", "corrected")
    button(page, "Import roster").click()
    page.get_by_label("Roster file").set_input_files(roster)
    answer(page, "Import")
    expect(page.get_by_role("alert")).to_contain_text("Row 2")
    roster.write_text("learner,name\nfixed,Somebody\n")
    os.utime(roster, (1e9, 1e9))
    answer(page, "Import")
    expect(page.get_by_role("alert")).to_contain_text("“roster.csv” has changed")
    page.get_by_label("Roster file").set_input_files(roster)
    answer(page, "Import")
    expect(page.get_by_role("dialog", name="Roster imported")).to_contain_text("Somebody")


def test_the_class_page_has_every_recording_that_the_export_has(page, school):
    school.add_class("whole", {"terse": "Terse", "scored": "Scored", "leaver": None, "idle": None})
    school.add(sample_report("Hello"), learner_id="terse", class_id="whole")
    for learner, class_id in [("scored", None), ("leaver", "whole"), (None, "whole")]:
        school.add(STRONG, learner_id=learner, class_id=class_id)
    school.admin.delete("/v1/classes/whole/learners/leaver").raise_for_status()
    visit(page, "classes", "whole")
    expect(card(page, "The class in figures")).to_contain_text("Recorded2of 3 learners")
    speakers = ["No learner", "leaver (has left)", "Scored", "Terse"]
    expect(card(page, "Recordings").get_by_role("listitem")).to_contain_text(speakers)
    assert len(school.admin.get("/v1/classes/whole/export").text.splitlines()) == 1 + len(speakers)
