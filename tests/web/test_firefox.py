"""The recorder in Firefox, which records Ogg where Chromium records WebM.

Playwright drives only its own build of Firefox, so these tests use Selenium.
"""

import shutil

import pytest
from selenium import webdriver
from selenium.common import StaleElementReferenceException
from selenium.webdriver import Keys
from selenium.webdriver.common.by import By
from selenium.webdriver.support.expected_conditions import alert_is_present
from selenium.webdriver.support.wait import WebDriverWait

from tests.app.servers import PATIENCE_S, require
from tests.web.actions import SPOKEN_CLIP, SPOKEN_TEXT

# Firefox's fake microphone only hums, so a clip is played into the stream that it records.
SPEAK_CLIP = """
    const bytes = new Uint8Array(arguments[0]);
    const open = navigator.mediaDevices.getUserMedia.bind(navigator.mediaDevices);
    navigator.mediaDevices.getUserMedia = async (wanted) => {
        for (const track of (await open(wanted)).getTracks()) track.stop();
        const speaker = new Audio(URL.createObjectURL(new Blob([bytes])));
        speaker.onended = () => (document.body.dataset.spoken = true);
        await new Promise((resolve) => (speaker.oncanplaythrough = resolve));
        const stream = speaker.captureStream();
        setTimeout(() => speaker.play(), 300);
        return stream;
    };
"""


class Firefox(webdriver.Firefox):
    def until(self, condition):
        return WebDriverWait(self, PATIENCE_S, 0.1, [StaleElementReferenceException]).until(
            condition
        )

    def find(self, selector):
        return self.until(lambda _: self.find_element(By.CSS_SELECTOR, selector))

    def shows(self, selector, text):
        return self.until(lambda _: text in self.find(selector).text)

    def type_text(self, text):
        self.find("textarea").clear()
        self.find("textarea").send_keys(text)

    def choose_file(self, path):
        self.find("[type=file]").send_keys(str(path))
        self.shows("[role=timer]", path.name)

    def get_report(self):
        self.find("main [type=submit]").click()


@pytest.fixture(scope="module")
def signed_in(school):
    require("firefox-esr", "geckodriver")
    options = webdriver.FirefoxOptions()
    options.binary_location = shutil.which("firefox-esr")
    options.add_argument("-headless")
    options.set_preference("media.navigator.streams.fake", True)
    options.set_preference("media.navigator.permission.disabled", True)
    options.set_preference("media.autoplay.default", 0)
    with Firefox(options, webdriver.FirefoxService(shutil.which("geckodriver"))) as firefox:
        firefox.get(school.url)
        firefox.find("[name=key]").send_keys(school.admin_key, Keys.ENTER)
        firefox.find(".top-bar")
        yield firefox


@pytest.fixture
def firefox(signed_in, school):
    signed_in.get("about:blank")
    signed_in.get(f"{school.url}/#/record")
    return signed_in


def test_speech_into_the_microphone_is_scored_and_played(firefox, clips):
    firefox.type_text(SPOKEN_TEXT)
    firefox.execute_script(SPEAK_CLIP, list((clips / SPOKEN_CLIP).read_bytes()))
    firefox.find("[aria-label='Start recording']").click()
    firefox.find("[data-spoken]")
    # The stream ends with the clip, as it does when a microphone is unplugged.
    firefox.find("[data-state=taken]")
    firefox.get_report()
    firefox.shows(".words", "weather")
    assert 1 <= float(firefox.find(".big-score strong").text) <= 9
    assert firefox.find("path.waveform").get_attribute("d")


def test_the_stop_button_ends_a_take(firefox):
    firefox.find("[aria-label='Start recording']").click()
    firefox.shows("[role=timer]", "0:01")
    firefox.find("[aria-label='Stop recording']").click()
    assert firefox.find("[data-state=taken] audio").is_displayed()


def test_a_chosen_file_needs_no_text(firefox, clips):
    firefox.choose_file(clips / "kitchen.opus")
    firefox.get_report()
    assert firefox.shows(".words", "breakfast")


def test_a_take_outlasts_a_refusal_an_attempt_to_leave_and_an_expired_sign_in(
    firefox, school, clips
):
    firefox.choose_file(clips / "german.opus")
    firefox.get_report()
    firefox.shows("[role=alert]", "English")

    firefox.choose_file(clips / SPOKEN_CLIP)
    firefox.type_text(SPOKEN_TEXT)
    firefox.find("a[href='#/rate']").click()
    firefox.until(alert_is_present()).dismiss()
    firefox.delete_all_cookies()
    firefox.get_report()
    firefox.find("[name=key]").send_keys(school.admin_key, Keys.ENTER)
    assert firefox.shows(".words", "weather")


def test_a_refused_microphone_says_what_to_do(firefox):
    firefox.execute_script(
        "navigator.mediaDevices.getUserMedia = "
        "() => Promise.reject(new DOMException('Denied', 'NotAllowedError'))"
    )
    firefox.find("[aria-label='Start recording']").click()
    assert firefox.shows("[role=alert]", "Allow it beside the address bar")
