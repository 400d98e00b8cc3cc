import shutil
import wave

import numpy as np
import pytest
from playwright.sync_api import expect, sync_playwright

from tests.app.servers import PATIENCE_S, require
from tests.web.actions import SPOKEN_CLIP
from tests.web.school import School
from wellheard.audio.decoding import SAMPLE_RATE, decode
from wellheard_app.http.gate import COOKIE


@pytest.fixture(scope="package")
def school(tmp_path_factory):
    """`wellheard serve` with the real models. Pages that need none do not wait for them."""
    require("chromium")
    with School(tmp_path_factory.mktemp("school")) as server:
        yield server.until_up("/healthz")


# Playwright holds this thread's event loop, so it must end before other packages' tests begin.
@pytest.fixture(scope="package")
def browser(school, clips):
    microphone = school.folder / "microphone.wav"
    samples = np.pad(decode(clips / SPOKEN_CLIP), SAMPLE_RATE // 2)
    with wave.open(str(microphone), "wb") as wav:
        wav.setparams((1, 2, SAMPLE_RATE, 0, "NONE", ""))
        wav.writeframes((samples * 32767).astype("<i2").tobytes())
    arguments = [
        "--disable-gpu",
        "--use-fake-device-for-media-stream",
        "--use-fake-ui-for-media-stream",
        f"--use-file-for-fake-audio-capture={microphone}%noloop",
    ]
    expect.set_options(timeout=PATIENCE_S * 1000)
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=arguments
        )
        window = chromium.new_context(base_url=school.url, locale="en-GB", reduced_motion="reduce")
        window.set_default_timeout(PATIENCE_S * 1000)
        window.new_page()  # Keeps the window open: a new one takes longer than most tests.
        yield window


@pytest.fixture
def visitor(browser):
    """A page with no sign-in. A script error, or a breach of the policy, fails the test."""
    faults = []

    def on_console(message):
        if message.type == "error" and not message.text.startswith("Failed to load resource"):
            faults.append(message.text)

    browser.clear_cookies()
    browser.set_offline(False)
    with browser.new_page() as page:
        page.on("pageerror", faults.append)
        page.on("console", on_console)
        yield page
    assert not faults


@pytest.fixture
def page(visitor, school):
    """The same page, signed in as an admin."""
    visitor.context.add_cookies([{"name": COOKIE, "value": school.cookie(), "url": school.url}])
    return visitor
