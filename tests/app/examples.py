"""Finds the examples in the docs, and runs them as a reader would."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]


def examples(page, heading):
    """The fenced blocks between this heading and the next."""
    text = (ROOT / "docs" / page).read_text()
    section = re.split(r"^#+ ", text.partition(f"# {heading}\n")[2], flags=re.MULTILINE)[0]
    return re.findall(r"^```\w+\n(.*?)^```", section, flags=re.MULTILINE | re.DOTALL)


def with_our_programs(environment):
    path = [str(Path(sys.executable).parent), environment.get("PATH", os.environ["PATH"])]
    return environment | {"PATH": os.pathsep.join(path), "no_proxy": "127.0.0.1"}


def run(command, folder, environment):
    done = subprocess.run(
        command, cwd=folder, env=with_our_programs(environment), capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def shell(script, folder, environment):
    return run(["bash", "-euc", script], folder, environment)


def curl_a_learners_recording(corpora, environment):
    """Sends one of speechocean762's recordings with no text, and returns its report."""
    recording = sorted(corpora.glob("speechocean762/WAVE/SPEAKER0001/*"))[0]
    send = f"""curl --fail "$WELLHEARD_URL/v1/assessments?wait=180" -F audio=@{recording.name} \\
        -H "Authorization: Bearer $(wellheard keys create --role app)"
    """
    return json.loads(shell(send, recording.parent, environment))["report"]
