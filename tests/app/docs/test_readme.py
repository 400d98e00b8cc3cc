"""Runs the examples of the README and of docs/scoring.md."""

import json
import os
import sys

from tests.app.examples import ROOT, examples, run, shell


def test_the_readmes_upload_gets_a_score(live):
    upload = examples("../README.md", "Wellheard")[1].replace("http://127.0.0.1:8000", live.url)
    answer = json.loads(shell(upload, ROOT, live.environment | {"WELLHEARD_KEY": live.admin_key}))
    assert answer["report"]["comprehensibility"]["score"] >= 8


def test_the_python_example_prints_a_score_and_a_transcript(clips):
    [example] = examples("scoring.md", "From recording to report")
    score, transcript = run([sys.executable, "-c", example], clips, {**os.environ}).split(" ", 1)
    assert float(score) >= 8
    assert "weather" in transcript
