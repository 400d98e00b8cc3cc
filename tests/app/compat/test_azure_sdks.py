"""Microsoft's own SDKs, with their telemetry off, against a running service on loopback."""

import base64
import json
import queue
import re
import subprocess
import threading
import time
from contextlib import contextmanager
from pathlib import Path

import azure.cognitiveservices.speech as sdk
import numpy as np
import pytest
from scipy.io import wavfile

from tests.app.examples import ROOT
from tests.app.in_process import upload
from tests.app.servers import PATIENCE_S, require
from wellheard.audio.decoding import SAMPLE_RATE, decode

THINK = "I really think we can finish the work today."
KITCHEN = "My brother usually makes breakfast in the kitchen."
REST = "/speech/recognition/conversation/cognitiveservices/v1"
TICKS = 10_000_000


@pytest.fixture(scope="module")
def files(clips, tmp_path_factory):
    folder = tmp_path_factory.mktemp("azure")
    think, kitchen = (decode(clips / f"{name}.opus") for name in ("think", "kitchen"))
    pause = np.zeros(2 * SAMPLE_RATE)
    sounds = {"think": think, "kitchen": kitchen, "both": np.r_[think, pause, kitchen]}
    for name, samples in (sounds | {"silence": pause}).items():
        wavfile.write(folder / f"{name}.wav", SAMPLE_RATE, (samples * 32767).astype(np.int16))
    return {file.stem: file for file in folder.iterdir()}


@pytest.fixture(scope="module")
def ours(live, files):
    return upload(live.admin, files["think"].read_bytes(), text=THINK, wait=PATIENCE_S).json()[
        "report"
    ]


def configure(live, key=None, **query):
    config = sdk.SpeechConfig(
        host=f"ws://127.0.0.1:{live.port}", subscription=key or live.admin_key
    )
    config.set_property_by_name("SPEECH-TelemetryDataEnabled", "false")
    for name, value in query.items():
        config.set_service_property(name, value, sdk.ServicePropertyChannel.UriQueryParameter)
    return config


def recogniser(config, source, text=None, language="en-US", **options):
    audio = {"filename": str(source)} if isinstance(source, Path) else {"stream": source}
    made = sdk.SpeechRecognizer(config, sdk.audio.AudioConfig(**audio), language=language)
    if text is not None:
        options = {"referenceText": text, "gradingSystem": "HundredMark"} | options
        sdk.PronunciationAssessmentConfig(json_string=json.dumps(options)).apply_to(made)
    return made


@contextmanager
def continuously(made):
    """Gives a queue of its results, in which None marks the end of the session."""
    results = queue.Queue()
    made.recognized.connect(lambda event: results.put(event.result))
    made.session_stopped.connect(lambda _: results.put(None))
    made.start_continuous_recognition()
    try:
        yield lambda: results.get(timeout=PATIENCE_S)
    finally:
        made.stop_continuous_recognition()


@contextmanager
def microphone():
    """A stream that never ends. It has a quiet room's noise, and whatever is put in the queue."""
    stream, speech, stop = sdk.audio.PushAudioInputStream(), queue.Queue(), threading.Event()
    random = np.random.default_rng(0)

    def record():
        while not stop.wait(0.1):
            samples = np.zeros(1600) if speech.empty() else wavfile.read(speech.get())[1]
            stream.write(
                (0.5 * samples + random.normal(0, 20, len(samples))).astype("<i2").tobytes()
            )

    thread = threading.Thread(target=record)
    thread.start()
    try:
        yield stream, speech.put
    finally:
        stop.set()
        thread.join()


def test_a_file_gets_our_own_scores_and_reaches_the_dashboard(live, files, ours):
    config = configure(live, learner="zoë", **{"class": "azure"})
    options = {"phonemeAlphabet": "IPA", "nBestPhonemeCount": 2, "enableProsodyAssessment": True}
    result = recogniser(config, files["think"], THINK, **options).recognize_once()
    assert (result.reason, result.text) == (sdk.ResultReason.RecognizedSpeech, THINK)

    found = sdk.PronunciationAssessmentResult(result)
    assert ours["scores"] == {
        "overall": found.pronunciation_score,
        "accuracy": found.accuracy_score,
        "fluency": found.fluency_score,
        "prosody": found.prosody_score,
        "completeness": found.completeness_score,
    }
    assert [word.accuracy_score for word in found.words] == [
        word["score"] for word in ours["words"]
    ]
    assert [phone.phoneme for phone in found.words[2].phonemes] == ["θ", "ɪ", "ŋ", "k"]
    first, second = found.words[5].syllables
    assert first.grapheme + second.grapheme == "finish"
    assert first.offset == round(ours["words"][5]["start_s"] * TICKS)
    (listed,) = live.admin.get("/v1/assessments", params={"class": "azure"}).json()["items"]
    assert (listed["id"], listed["learner"]) == (json.loads(result.json)["Id"], "zoë")


def test_free_speech_with_and_without_an_assessment(live, files):
    plain = recogniser(configure(live), files["kitchen"]).recognize_once()
    assert "breakfast" in plain.text
    assessed = recogniser(configure(live), files["kitchen"], "").recognize_once()
    assert sdk.PronunciationAssessmentResult(assessed).accuracy_score > 60


def test_a_file_is_scored_whole_and_answered_in_phrases(live, files):
    with continuously(recogniser(configure(live), files["both"], f"{THINK} {KITCHEN}")) as result:
        first, second = iter(result, None)
    assert (first.text, second.text) == (THINK, KITCHEN)
    assert second.offset > first.offset + first.duration + 2 * TICKS
    assert sdk.PronunciationAssessmentResult(second).completeness_score == 100


def test_a_pushed_file_may_keep_its_header(live, files, ours):
    stream = sdk.audio.PushAudioInputStream()
    stream.write(files["think"].read_bytes())
    stream.close()
    result = recogniser(configure(live), stream, THINK).recognize_once()
    assert sdk.PronunciationAssessmentResult(result).fluency_score == ours["scores"]["fluency"]


def test_a_microphone_is_answered_when_the_speaker_stops(live, files):
    with microphone() as (stream, say):
        made = recogniser(configure(live), stream, THINK)
        for _ in range(2):
            say(files["think"])
            assert made.recognize_once().text == THINK


def test_a_text_read_with_a_long_pause_goes_on_where_it_stopped(live, files):
    config = configure(live)
    config.set_property(sdk.PropertyId.Speech_SegmentationSilenceTimeoutMs, "700")
    with microphone() as (stream, say):
        made = recogniser(config, stream, f"{THINK} {KITCHEN}", enableMiscue=True)
        with continuously(made) as result:
            say(files["think"])
            first = result()
            say(files["kitchen"])
            second = result()
    assert (first.text, second.text) == (THINK, KITCHEN)
    assert second.offset > first.offset + first.duration
    words = [
        *sdk.PronunciationAssessmentResult(first).words,
        *sdk.PronunciationAssessmentResult(second).words,
    ]
    assert "Omission" not in [word.error_type for word in words]


def test_stopping_a_microphone_gets_the_last_words(live, files):
    with microphone() as (stream, say):
        with continuously(recogniser(configure(live), stream, THINK)) as result:
            say(files["think"])
            time.sleep(1)
        assert result().text == THINK


def test_silence_is_no_match(live, files):
    config = configure(live)
    config.set_property(sdk.PropertyId.SpeechServiceConnection_InitialSilenceTimeoutMs, "500")
    with microphone() as (stream, _):
        for source in (files["silence"], stream):
            result = recogniser(config, source, THINK).recognize_once()
            assert result.no_match_details.reason == sdk.NoMatchReason.InitialSilenceTimeout


@pytest.mark.parametrize(
    ("text", "options", "cause"),
    [
        (THINK, {"language": "de-DE"}, "only English, not de-de"),
        (THINK, {"scenarioId": "0000"}, "does not support the option scenarioid"),
        (THINK, {"phonemeAlphabet": "X-SAMPA"}, "phonemealphabet"),
        ("你好", {}, "not written in the English alphabet"),
    ],
)
def test_what_cannot_be_honoured_is_a_cancellation_with_its_cause(
    live, files, text, options, cause
):
    details = (
        recogniser(configure(live), files["think"], text, **options)
        .recognize_once()
        .cancellation_details
    )
    assert details.code == sdk.CancellationErrorCode.BadRequest
    assert cause in details.error_details


def test_a_key_is_checked_on_connecting_and_for_each_recording(live, files):
    refused = recogniser(configure(live, "wrong"), files["think"], THINK).recognize_once()
    assert refused.cancellation_details.code == sdk.CancellationErrorCode.AuthenticationFailure

    key = live.admin.post("/v1/admin/keys", json={"role": "app"}).json()
    made = recogniser(configure(live, key["key"]), files["think"], THINK)
    connection, connected = sdk.Connection.from_recognizer(made), threading.Event()
    connection.connected.connect(lambda _: connected.set())
    connection.open(False)
    assert connected.wait(PATIENCE_S)
    live.admin.delete(f"/v1/admin/keys/{key['id']}")
    assert "revoked" in made.recognize_once().cancellation_details.error_details


def in_javascript(live, file, **options):
    require("node")
    options = {"host": f"ws://127.0.0.1:{live.port}", "file": str(file)} | options
    command = ["node", Path(__file__).parent / "recognise.js", json.dumps(options)]
    return json.loads(subprocess.check_output(command, timeout=PATIENCE_S))


def test_the_javascript_sdk_with_a_key_that_stays_out_of_the_log(live, files, ours):
    (result,) = in_javascript(live, files["think"], key=live.admin_key, text=THINK)["results"]
    assert (result["text"], result["overall"]) == (THINK, ours["scores"]["overall"])
    refused = in_javascript(live, files["think"], key=live.admin_key, language="fr-FR")
    assert refused["error"].startswith("BadRequestParameters: Wellheard assesses only English")
    assert live.admin_key not in live.api.log.read_text()


def test_the_javascript_sdk_continuously_with_a_learners_token(live, files):
    token = live.admin.post("/v1/tokens", json={"learner": "js"}).json()["token"]
    found = in_javascript(live, files["both"], token=token, continuous=True)
    first, second = found["results"]
    assert ("finish" in first["text"], "breakfast" in second["text"]) == (True, True)
    assert found["error"] is None
    assert len(live.admin.get("/v1/assessments", params={"learner": "js"}).json()["items"]) == 1


def post(live, audio, parameters=None, **query):
    headers = {"Ocp-Apim-Subscription-Key": live.admin_key, "Authorization": ""}
    if parameters:
        headers["Pronunciation-Assessment"] = base64.b64encode(json.dumps(parameters).encode())
    return live.admin.post(REST, content=iter([audio]), headers=headers, params=query)


def test_the_rest_route(live, files, ours):
    audio = files["think"].read_bytes()
    asked = {
        "ReferenceText": THINK,
        "Dimension": "Comprehensive",
        "EnableProsodyAssessment": "True",
    }
    (best,) = post(live, audio, asked, language="en-US").json()["NBest"]
    assert best["PronScore"] == ours["scores"]["overall"] / 20
    assert [phone["Phoneme"] for phone in best["Words"][2]["Phonemes"]] == ["th", "ih", "ng", "k"]
    assert best["Words"][0]["Feedback"]["Prosody"]["Break"]["ErrorTypes"] == ["None"]
    assert "NBest" not in post(live, audio, language="en-GB").json()
    for refused in (
        post(live, audio, asked, language="zh-CN"),
        post(live, b"not audio" * 9, asked),
    ):
        assert refused.status_code == 400


def test_the_example_in_the_docs(live, files, monkeypatch, capsys):
    (example,) = re.findall(r"```python\n(.*?)```", (ROOT / "docs/azure.md").read_text(), re.DOTALL)
    monkeypatch.chdir(files["think"].parent)
    config = configure(live)
    monkeypatch.setattr(sdk, "SpeechConfig", lambda host, subscription: config)
    exec(example, {"KEY": live.admin_key})
    assert re.search(r"think \d+\.\d None", capsys.readouterr().out)
