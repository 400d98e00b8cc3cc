"""Makes the clips that clips.json lists and that are missing. See README.md."""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

from huggingface_hub import hf_hub_download

FOLDER = Path(__file__).parent


def piper(voice, words, wav):
    locale, name, quality = voice.split("-")
    path = f"en/{locale}/{name}/{quality}/{voice}.onnx"
    hf_hub_download("rhasspy/piper-voices", f"{path}.json")
    model = hf_hub_download("rhasspy/piper-voices", path)
    command = [sys.executable, "-m", "piper", "--model", model, "--output-file", wav]
    subprocess.run(command, input=words.encode(), check=True)


def espeak(voice, words, wav):
    subprocess.run(["espeak-ng", "-v", voice, "-s", "160", "-w", wav, words], check=True)


for name, clip in json.loads((FOLDER / "clips.json").read_text(encoding="utf-8")).items():
    if (FOLDER / name).exists():
        continue
    speak = piper if clip["voice"].startswith("en_") else espeak
    with tempfile.NamedTemporaryFile(suffix=".wav") as wav:
        speak(clip["voice"], clip.get("said", clip["text"]), wav.name)
        quiet_ends = "volume=0.7,adelay=200,apad=pad_dur=0.2"
        encoding = ["-af", quiet_ends, "-ar", "16000", "-c:a", "libopus", "-b:a", "32k"]
        command = ["ffmpeg", "-v", "error", "-i", wav.name, *encoding, FOLDER / name]
        subprocess.run(command, check=True)
