"""Azure's results, messages and streams, from reports and audio with known contents."""

import asyncio
import base64
import io
import json
import struct
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from starlette.websockets import WebSocketDisconnect

from tests.app.in_process import tone, upload
from tests.sample_reports import learner_report, sample_report
from wellheard.audio.decoding import check, decode
from wellheard.report import Report
from wellheard.text.word_parts import with_word_parts
from wellheard.text.words import read_text
from wellheard_app.compat.azure.options import from_context, from_header
from wellheard_app.compat.azure.phrases import Scored, describe
from wellheard_app.compat.azure.session import Session
from wellheard_app.compat.azure.stream import AudioStream
from wellheard_app.platform.errors import InvalidError

PATH = "/speech/recognition/interactive/cognitiveservices/v1"


def best(report, query=None, **parameters):
    parameters = {"ReferenceText": report.transcript} | parameters
    options = from_header(query or {}, base64.b64encode(json.dumps(parameters).encode()).decode())
    report = with_word_parts(report, read_text(report.transcript))
    (phrase,) = describe(Scored("id", report), options, flat=True)
    return phrase["NBest"][0]


def errors(found):
    return [
        (word["Word"], word["ErrorType"]) for word in found["Words"] if word["ErrorType"] != "None"
    ]


def test_omissions_and_insertions_are_named_only_with_miscues():
    found = best(learner_report(), EnableMiscue=True)
    assert errors(found)[2:] == [
        ("found", "Insertion"),
        ("bugs", "Mispronunciation"),
        ("old", "Omission"),
    ]
    assert found["Display"] == "I think the children really found bugs under the table."
    assert errors(best(learner_report()))[2:] == [
        ("bugs", "Mispronunciation"),
        ("old", "Mispronunciation"),
    ]


def test_the_defaults_are_five_points_and_accuracy_alone():
    found = best(learner_report())
    assert {name: found[name] for name in found if "Score" in name} == {"AccuracyScore": 3.4}


@pytest.mark.parametrize(
    ("granularity", "present"),
    [("FullText", set()), ("Word", {"ErrorType"}), ("Phoneme", {"ErrorType", "Phonemes"})],
)
def test_granularity(granularity, present):
    word = best(learner_report(), Granularity=granularity)["Words"][0]
    assert word.keys() & {"ErrorType", "Phonemes"} == present


def test_sapi_phones_syllables_and_the_likeliest_phones():
    document = sample_report("Hello").model_dump()
    likeliest = [{"phone": "K", "probability": 0.6}, {"phone": "HH", "probability": 0.3}]
    document["words"][0]["phones"][0]["alternatives"] = likeliest
    asked = {"GradingSystem": "HundredMark", "NBestPhonemeCount": 5}
    (word,) = best(Report.model_validate(document), **asked)["Words"]
    assert [part["Syllable"] for part in word["Syllables"]] == ["hax", "low"]
    assert (word["Offset"], word["Phonemes"][0]["Duration"]) == (2_000_000, 800_000)
    assert word["Phonemes"][0]["NBestPhonemes"] == [
        {"Phoneme": "k", "Score": 60},
        {"Phoneme": "h", "Score": 30},
    ]


def test_breaks_and_a_flat_voice():
    report = sample_report(
        "We left early. It rained, so", pauses={"We": 0.8, "rained": 0.8}, pitch_variation=1
    )
    prosody = [
        word["Feedback"]["Prosody"] for word in best(report, EnableProsodyAssessment=True)["Words"]
    ]
    breaks = [each["Break"]["ErrorTypes"][0] for each in prosody]
    assert breaks == ["None", "UnexpectedBreak", "None", "MissingBreak", "None", "None"]
    assert prosody[0]["Intonation"]["ErrorTypes"] == ["Monotone"]


@pytest.mark.parametrize(
    ("option", "shown"), [("masked", "Oh **** it"), ("removed", "Oh it"), ("raw", "Oh damn it")]
)
def test_profanity(option, shown):
    assert (
        best(sample_report("Oh damn it"), {"profanity": option}, ReferenceText="")["Display"]
        == shown
    )


@pytest.mark.parametrize(
    "context",
    [
        {"translation": {"targetLanguages": ["de"]}},
        {"languageid": {"languages": ["en-US", "de-DE"]}},
        {"phrasedetection": {"speakerDiarization": {"mode": "Anonymous"}}},
        {"phrasedetection": {"enrichment": {"contentAssessment": {"topic": "pets"}}}},
    ],
)
def test_a_feature_that_we_lack_is_refused(context):
    with pytest.raises(InvalidError, match="Wellheard does not"):
        from_context({}, "interactive", context)


def header(tag=1, rate=16_000, bits=16):
    layout = struct.pack("<IHHIIHH", 16, tag, 1, rate, rate * bits // 8, bits // 8, bits)
    return b"RIFF\0\0\0\0WAVEfmt " + layout + b"data\0\0\0\0"


@given(st.lists(st.tuples(st.integers(1, 2000), st.booleans()), max_size=8))
def test_no_sample_is_lost_wherever_a_stream_is_cut(steps):
    samples = np.arange(9000, dtype="<i2")
    source, stream, files = io.BytesIO(samples.tobytes()), AudioStream(), []
    stream.add(header())
    for size, is_cut in [*steps, (-1, True)]:
        stream.add(source.read(size))
        if is_cut and stream.size > 1:
            with stream.take() as file:
                files.append(decode(file))
    stream.close()
    assert np.array_equal(np.concatenate(files) * 32768, samples)


@pytest.mark.parametrize("noise_db", [-90, -45])
def test_the_end_of_speech_is_found_above_any_noise(clips, noise_db):
    samples = np.r_[decode(clips / "think.opus") / 2, np.zeros(32_000)]
    samples += np.random.default_rng(0).normal(0, 10 ** (noise_db / 20), len(samples))
    stream = AudioStream()
    stream.add(header() + bytes(16_000) + (samples * 32767).astype("<i2").tobytes())
    speech_s, silence_s = stream.activity()
    stream.close()
    assert speech_s > 1.5
    assert 1.9 < silence_s < 2.8


def audio_message(body):
    head = b"Path:audio\r\nX-RequestId:1\r\n"
    return len(head).to_bytes(2) + head + body


@pytest.mark.parametrize(
    ("frame", "cause"),
    [
        (b"\xff", "no Path"),
        (b"\x00\x13Path:speech.context[", "JSON object"),
        (audio_message(b"RIFF"), "header is damaged"),
        (audio_message(header(rate=10) + bytes(20_000)), "over 10 minutes"),
    ],
    ids=["framing", "context", "header", "length"],
)
def test_a_bad_message_closes_the_connection_with_its_cause(sqlite_service, frame, cause):
    with sqlite_service.admin.websocket_connect(PATH) as socket:
        socket.send_bytes(frame)
        while (message := socket.receive())["type"] != "websocket.close":
            pass
    assert message["code"] == 1007
    assert cause in message["reason"]


def test_an_endless_stream_is_scored_in_parts_and_read_while_they_wait():
    speech = (np.r_[np.full(80, 9000), np.full(20, 30)] * (-1) ** np.arange(100)).astype("<i2")
    frames, sent, parts, unread = asyncio.Queue(), [], [], []
    for body in [header(rate=100), *[speech.tobytes()] * 1500, b""]:
        frames.put_nowait(audio_message(body))

    async def assess(upload, file):
        await asyncio.sleep(0.01)
        parts.append(check(file))
        unread.append(frames.qsize())
        return Scored("id", sample_report("Hello"))

    async def send(text):
        sent.append(text)
        if "turn.end" in text:
            raise WebSocketDisconnect

    session = Session(SimpleNamespace(receive=frames.get, send=send), assess, {}, "conversation")
    with pytest.raises(WebSocketDisconnect):
        asyncio.run(session.run())
    assert (len(parts), sum(parts), unread[0]) == (3, pytest.approx(1500), 0)
    assert f'"Offset": {round((parts[0] + 0.2) * 1e7)}' in sent[3]


def test_a_full_queue_is_a_status_that_the_sdks_know(make_service):
    service = make_service(max_queue=4)
    upload(service.admin)
    with service.admin.websocket_connect(PATH) as socket:
        socket.send_bytes(audio_message(tone()))
        socket.send_bytes(audio_message(b""))
        assert "turn.start" in socket.receive_text()
        assert '"TooManyRequests"' in socket.receive_text()


def test_a_key_in_the_address_opens_only_a_websocket(sqlite_service):
    query = f"?Ocp-Apim-Subscription-Key={sqlite_service.new_key('app')}"
    assert sqlite_service.anonymous.get(f"/v1/me{query}").status_code == 401
    with sqlite_service.anonymous.websocket_connect(PATH + query):
        pass
    with pytest.raises(WebSocketDisconnect), sqlite_service.anonymous.websocket_connect(PATH):
        pass
