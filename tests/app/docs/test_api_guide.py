"""Runs every example of docs/api.md against a real service with the real models."""

import json
import shutil
import sys
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

import psutil
import pytest
from playwright.sync_api import sync_playwright

from tests.app.examples import ROOT, curl_a_learners_recording, examples, run, shell
from tests.app.in_process import tone, upload
from tests.app.servers import PATIENCE_S, program, require


@pytest.fixture(scope="module")
def reader(live, clips, tmp_path_factory):
    """The folder and the environment of someone who has made a key as the guide says."""
    folder = tmp_path_factory.mktemp("reader")
    shutil.copy(clips / "sentence.opus", folder)
    environment = live.environment | {"WELLHEARD_URL": live.url}
    make_key = examples("api.md", "Send a recording")[0]
    key = shell(make_key + 'printf %s "$WELLHEARD_KEY"', folder, environment)
    return folder, environment | {"WELLHEARD_KEY": key}


@pytest.fixture
def browser_page():
    require("chromium")
    with sync_playwright() as playwright:
        flags = ["--disable-background-networking", "--disable-component-update"]
        flags += ["--use-fake-ui-for-media-stream", "--use-fake-device-for-media-stream"]
        yield playwright.chromium.launch(executable_path=program("chromium"), args=flags).new_page()


def test_curl_gets_the_librarys_report_and_a_poll_lists_it(reader, assessor, clips):
    answer = json.loads(shell(examples("api.md", "Send a recording")[1], *reader))
    expected = assessor.assess(clips / "sentence.opus", answer["text"])
    assert answer["score"] == pytest.approx(expected.comprehensibility.score, abs=0.1)
    assert [word["text"] for word in answer["report"]["words"]] == [w.text for w in expected.words]

    listing, mirror = examples("api.md", "List and poll")
    assert answer["id"] in [item["id"] for item in json.loads(shell(listing, *reader))["items"]]
    assert answer["id"] in run([sys.executable, "-c", mirror], *reader).split()


def test_no_example_is_left_out():
    headings = ["Send a recording", "From Python, with safe retries", "From a browser or a phone"]
    headings += ["Generate a client", "List and poll"]
    found = [len(examples("api.md", heading)) for heading in headings]
    assert found == [2, 1, 2, 2, 2]
    assert (ROOT / "docs" / "api.md").read_text().count("```") == 2 * sum(found)


def test_a_real_learners_recording(corpora, reader):
    assert curl_a_learners_recording(corpora, reader[1])["status"] == "scored"


def test_python(reader):
    (script,) = examples("api.md", "From Python, with safe retries")
    assert 1 <= float(run([sys.executable, "-c", script], *reader)) <= 9


def test_a_generated_client(reader):
    generate, script = examples("api.md", "Generate a client")
    said = shell(f"{generate.strip()} 2>&1", *reader)
    assert "will not be generated" not in said
    assert "will be omitted" not in said
    assert 1 <= float(run([sys.executable, "-c", script], *reader)) <= 9


def test_a_page_on_another_origin_with_a_learners_token(live, reader, browser_page):
    mint, script = examples("api.md", "From a browser or a phone")
    token = json.loads(shell(mint, *reader))["token"]
    (origin,) = live.settings.cors_origins
    handler = partial(SimpleHTTPRequestHandler, directory=reader[0])
    with ThreadingHTTPServer(("127.0.0.1", urlsplit(origin).port), handler) as site:
        threading.Thread(target=site.serve_forever, daemon=True).start()
        browser_page.goto(origin)
        browser_page.add_script_tag(content=script)
        answer = browser_page.evaluate(
            "async given => assess(...given, await record(1.5))", [live.url, token]
        )
        played_s = browser_page.evaluate(
            """async given => {
                const sound = await player(...given);
                await new Promise((loaded) => (sound.onloadedmetadata = loaded));
                return sound.duration;
            }""",
            [live.url, token, answer["id"]],
        )
        site.shutdown()
    assert (answer["learner"], answer["class"], answer["state"]) == ("ana", "7b", "done")
    assert played_s == pytest.approx(answer["duration_s"], abs=0.01)


def test_the_openapi_page_needs_no_other_host(live, browser_page):
    elsewhere = []

    def refuse(route):
        elsewhere.append(route.request.url)
        route.abort()

    browser_page.route(lambda url: not url.startswith(live.url), refuse)
    browser_page.set_default_timeout(PATIENCE_S * 1000)
    browser_page.goto(f"{live.url}/docs")
    browser_page.get_by_text("Create Assessment").click()
    browser_page.get_by_text("unit-3").first.wait_for()
    assert elsewhere == []


def test_a_tone_is_unscorable_and_the_listener_is_on_request(live, clips):
    assert upload(live.admin, tone(3), wait=PATIENCE_S).json()["report"]["status"] == "unscorable"
    word = (clips / "word.opus").read_bytes()
    heard = upload(live.admin, word, text="Wonderful", listener=True, wait=PATIENCE_S).json()
    assert heard["report"]["listener"]["alignment"]


def test_the_api_never_loads_torch(live):
    assert upload(live.admin, text="An unlisted zorblatt", wait=PATIENCE_S).status_code == 200
    loaded = psutil.Process(live.api.popen.pid).memory_maps()
    assert [library.path for library in loaded if "libtorch" in library.path] == []
