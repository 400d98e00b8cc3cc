"""Runs every speed benchmark, each in a process of its own.

python -m benchmarks CORPORA
"""

import argparse
import subprocess
import sys
from pathlib import Path

parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
parser.add_argument("corpora", type=Path, help="a folder that holds l2arctic/recordings.csv")
recordings = parser.parse_args().corpora / "l2arctic" / "recordings.csv"

for name, *arguments in (
    ["speed", recordings],
    ["service"],
    ["school", recordings],
    ["azure"],
    ["homework"],
    ["study", "--recordings", recordings],
    ["polling"],
):
    print(f"\n== {name}", flush=True)
    subprocess.run([sys.executable, "-m", f"benchmarks.{name}", *arguments], check=True)
