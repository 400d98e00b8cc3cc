"""Times one recording through Azure's SDK and REST route, beside Wellheard's own route."""

import argparse
import base64
import json
import tempfile
import time
from pathlib import Path

import azure.cognitiveservices.speech as sdk
import numpy as np
from scipy.io import wavfile

from tests.app.in_process import upload
from tests.app.servers import Deployment
from wellheard.audio.decoding import SAMPLE_RATE, decode

CLIP = Path(__file__).parents[1] / "tests" / "clips" / "sentence.opus"
SENTENCE = "I think the weather will be much better tomorrow morning."
SENTENCE_S = 4
REST = "/speech/recognition/conversation/cognitiveservices/v1"


def through_sdk(site, file, text, throttled=True):
    config = sdk.SpeechConfig(host=f"ws://127.0.0.1:{site.port}", subscription=site.admin_key)
    config.set_property_by_name("SPEECH-TelemetryDataEnabled", "false")
    if not throttled:
        config.set_property_by_name("SPEECH-TransmitLengthBeforThrottleMs", "600000")
    recogniser = sdk.SpeechRecognizer(config, sdk.audio.AudioConfig(filename=str(file)))
    sdk.PronunciationAssessmentConfig(text).apply_to(recogniser)
    assert sdk.PronunciationAssessmentResult(recogniser.recognize_once()).words
    return recogniser  # So that closing it is not timed: the caller already has the result.


def through_rest(site, file, text):
    header = {
        "Pronunciation-Assessment": base64.b64encode(json.dumps({"ReferenceText": text}).encode())
    }
    assert site.admin.post(REST, content=file.read_bytes(), headers=header).json()["NBest"]


def through_our_route(site, file, text):
    assert upload(site.admin, file.read_bytes(), text=text, wait=60).json()["report"]["words"]


WAYS = {
    "Our own route": through_our_route,
    "REST": through_rest,
    "Python SDK": through_sdk,
    "Python SDK, unthrottled": lambda *arguments: through_sdk(*arguments, throttled=False),
}


def main():
    argparse.ArgumentParser(description=__doc__).parse_args()
    samples = decode(CLIP)
    samples = np.pad(samples, (0, SENTENCE_S * SAMPLE_RATE - len(samples)))
    with tempfile.TemporaryDirectory() as folder, Deployment(Path(folder)) as site:
        site.until_up()
        for copies, runs in ((1, 30), (8, 3)):
            file = Path(folder) / "clip.wav"
            wavfile.write(file, SAMPLE_RATE, (np.tile(samples, copies) * 32767).astype(np.int16))
            seconds = {name: [] for name in WAYS}
            for _ in range(runs):
                for name, way in WAYS.items():
                    start = time.perf_counter()
                    client = way(site, file, " ".join([SENTENCE] * copies))
                    seconds[name].append(time.perf_counter() - start)
                    del client
            for name, times in seconds.items():
                quartile, median = 1000 * np.percentile(times, [25, 50])
                figures = f"lower quartile {quartile:.0f} ms, median {median:.0f} ms"
                print(f"{copies * SENTENCE_S} s, {name}: {figures}")


if __name__ == "__main__":
    main()
