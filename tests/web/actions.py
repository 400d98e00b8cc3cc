"""What a person does on the pages, in the words that they see there."""

import re
from urllib.parse import quote

from playwright.sync_api import expect

SPOKEN_CLIP = "sentence.opus"
SPOKEN_TEXT = "I think the weather will be much better tomorrow morning."


def visit(page, section, thing=None):
    page.goto(f"/#/{section}" if thing is None else f"/#/{section}/{quote(thing, safe='')}")


def button(scope, name):
    return scope.get_by_role("button", name=name, exact=True)


def link(scope, name):
    return scope.get_by_role("link", name=name, exact=True)


def card(page, title):
    return page.get_by_role("region", name=title, exact=True)


def title(page):
    return page.locator("main h1")


def answer(page, submit, fields=None):
    """Fills in the open dialog and submits it."""
    dialog = page.get_by_role("dialog")
    for label, value in (fields or {}).items():
        dialog.get_by_label(label).fill(value)
    button(dialog, submit).click()


def choose_csv(page, text):
    file = {"name": "sheet.csv", "mimeType": "text/csv", "buffer": text.encode("utf-8-sig")}
    page.get_by_role("dialog").locator("[type=file]").set_input_files(file)


def sign_in_with_key(page, key):
    page.get_by_label("Admin key").fill(key)
    button(page, "Sign in with the key").click()


def speak(page):
    """Reads SPOKEN_TEXT into the fake microphone."""
    page.get_by_label("Text to read aloud").fill(SPOKEN_TEXT)
    button(page, "Start recording").click()
    expect(page.get_by_role("timer")).to_have_text(re.compile(r"0:0[5-9]|0:[1-5]\d"))
    button(page, "Stop recording").click()


def choose_file(page, path):
    with page.expect_file_chooser() as chooser:
        button(page, "choose a file").click()
    chooser.value.set_files(path)


def shown_score(page):
    return float(card(page, "How easy to understand").locator(".big-score strong").inner_text())
