import re

from playwright.sync_api import expect
from sqlalchemy import insert

from tests.sample_reports import sample_report
from tests.web.actions import button, card, link, title, visit
from tests.web.school import faulty_report
from wellheard.report import Phone, Word
from wellheard.text.phones import IPA, PHONES
from wellheard_app.tables import Assessment


def test_the_chart_shows_more_than_a_page_of_recordings_and_names_its_limit(page, school):
    school.add_class("busy", {"busy": None})
    report = faulty_report()
    columns = {"score": 5, "measures": report.measures, "extractor": report.extractor}
    columns |= {"state": "done", "change": 0, "duration_s": 1, "audio_kept": False}
    with school.store.transaction() as session:
        session.execute(insert(Assessment), [columns | {"learner_id": "busy"}] * 2001)
    visit(page, "learners", "busy")
    expect(card(page, "Progress").locator("circle")).to_have_count(2000)
    expect(card(page, "Progress")).to_contain_text("only the latest 2,000 recordings")
    school.admin.delete("/v1/learners/busy").raise_for_status()


def test_a_learner_with_no_counted_sound_is_not_called_faultless(page, school):
    school.add_class("guessed", {"guessed": None})
    report = sample_report("Hard to hear", scripted=False).model_copy(
        update={"words_guessed": True}
    )
    school.add(report, learner_id="guessed", class_id="guessed", text=None)
    visit(page, "learners", "guessed")
    for name in ["Which sounds get confused", "Sounds to work on"]:
        expect(card(page, name)).to_contain_text("No sounds have been counted yet")


def test_a_heat_map_of_many_confusions_fits_its_card(page, school):
    times = {"start_s": 0, "end_s": 1, "score": 5}
    phones = [
        Phone(phone=meant, ipa=IPA[meant], error="substituted", heard=heard, **times)
        for meant, heard in zip(PHONES, PHONES[1:] + PHONES[:1], strict=True)
    ]
    word = Word(text="all", error="mispronounced", phones=phones, **times)
    school.add_class("wide", {"wide": None})
    report = faulty_report().model_copy(update={"words": [word]})
    school.add(report, learner_id="wide", class_id="wide")
    visit(page, "learners", "wide")
    button(page, f"Show all {len(PHONES)} rows").click()
    heat_map = page.get_by_role("group", name="Heat map")
    for width in (1280, 320):
        page.set_viewport_size({"width": width, "height": 800})
        expect(heat_map.locator(".shade-1")).to_have_count(len(PHONES))
        assert heat_map.evaluate("area => area.scrollWidth <= area.clientWidth")


def test_a_learner_in_no_class_is_found_by_name(page, school):
    school.add_class("left", {"gone": "Zoltán Gone", "stays": "Zoltán Stays"})
    school.admin.delete("/v1/classes/left/learners/gone").raise_for_status()
    visit(page, "classes")
    link(page, "Find a learner").click()
    page.get_by_label("Name or id").fill("zoltan")
    expect(page.get_by_role("status")).to_have_text("2 learners")
    page.get_by_label("Only those in no class").check()
    expect(page.get_by_role("status")).to_have_text("1 learner")
    link(page, "Zoltán Gone").click()
    expect(title(page)).to_have_text("Zoltán Gone")


def test_sounds_are_written_in_the_accent_of_the_recordings(page, school):
    school.add_class("british", {"british": None})
    report = sample_report("Go home, go home, go home", {("go", "OW"): "AO", ("home", "OW"): "AO"})
    school.add(report, learner_id="british", class_id="british", accent="british")
    visit(page, "learners", "british")
    expect(card(page, "Sounds to work on")).to_contain_text(re.compile("/əʊ/.*heard like /ɔː/"))
    expect(page.get_by_role("group", name="Heat map")).to_contain_text(re.compile("ɔː.*/əʊ/"))
