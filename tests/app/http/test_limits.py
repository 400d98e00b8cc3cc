"""Each input just past its limit, and far past it, against an API with a cap on its memory."""

import resource
import subprocess

import psutil
import pytest

from tests.app.in_process import tone, upload
from tests.app.servers import Deployment, require
from wellheard.audio.decoding import MAX_BYTES
from wellheard.text.words import MAX_CHARACTERS
from wellheard_app.assessments.schemas import MAX_PAGE_SIZE
from wellheard_app.assessments.upload_form import MAX_METADATA_LENGTH
from wellheard_app.http.body_limits import MAX_JSON_BYTES, MAX_SPREADSHEET_BYTES

HEADROOM = 200 << 20


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    with Deployment(tmp_path_factory.mktemp("limits"), stand_in=True) as site:
        upload(site.until_up().admin, text="An unlisted zorblatt")
        api = psutil.Process(site.api.popen.pid)
        cap = api.memory_info().data + HEADROOM
        api.rlimit(resource.RLIMIT_DATA, (cap, cap))
        yield site


def refusal(response):
    return response.status_code, response.json()["code"]


def test_the_largest_recording_is_taken_and_played_back(site):
    largest = tone(1, rate=87_000)[:44] + bytes(MAX_BYTES - 44)
    answer = upload(site.admin, largest[: 44 + 2 * 87_000 * 600]).json()
    assert answer["duration_s"] == 600
    assert len(site.admin.get(f"/v1/assessments/{answer['id']}/audio").content) == 44 + 600 * 32_000
    assert refusal(upload(site.admin, largest + b"\0")) == (413, "audio_too_large")


def test_an_upload_of_no_stated_length_is_cut_off(site):
    def chunks():
        yield b'--x\r\nContent-Disposition: form-data; name="audio"; filename="a"\r\n\r\n'
        yield from [bytes(1 << 20)] * 110

    form = {"Content-Type": "multipart/form-data; boundary=x"}
    response = site.admin.post("/v1/assessments", content=chunks(), headers=form)
    assert refusal(response) == (413, "audio_too_large")


def test_a_small_file_that_decodes_to_hours(site, tmp_path):
    require("ffmpeg")
    silence = "ffmpeg -f lavfi -i anullsrc=r=8000:cl=mono -t 7200 -frame_size 32768 hours.flac"
    subprocess.run(silence.split(), cwd=tmp_path, check=True, capture_output=True)
    hours = (tmp_path / "hours.flac").read_bytes()
    assert len(hours) < 100_000
    assert refusal(upload(site.admin, hours)) == (413, "audio_too_long")


@pytest.mark.parametrize("times", [1, 10])
def test_texts_bodies_and_pages(site, times):
    def past(limit):
        return limit * times + 1

    def rate(size, media_type):
        headers = {"Content-Type": media_type}
        return site.admin.post("/v1/ratings", content=b" " * size, headers=headers)

    assert refusal(upload(site.admin, text="a" * past(MAX_CHARACTERS))) == (422, "text_too_long")
    assert upload(site.admin, metadata=" " * past(MAX_METADATA_LENGTH)).status_code == 422
    assert refusal(rate(past(MAX_JSON_BYTES), "application/json")) == (413, "body_too_large")
    assert refusal(rate(past(MAX_SPREADSHEET_BYTES), "text/csv")) == (413, "body_too_large")
    assert site.admin.get(f"/v1/assessments?limit={past(MAX_PAGE_SIZE)}").status_code == 422


def test_bodies_at_their_limit_that_hold_the_most_rows(site):
    csv = b"assessment,rater,score\n" + b"a,b,1\n" * (MAX_SPREADSHEET_BYTES // 6 - 4)
    as_json = b"[" + b"{}," * (MAX_JSON_BYTES // 3 - 2) + b"{}]"
    for body, media_type in [(csv, "text/csv"), (as_json, "application/json")]:
        response = site.admin.post(
            "/v1/ratings", content=body, headers={"Content-Type": media_type}
        )
        assert response.is_client_error
