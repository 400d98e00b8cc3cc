"""The docs' commands that install, train or time, and so take too long to run whole.

Each is run as far as its help, which must know every option that the docs give it.
"""

import os
import re
import shlex
import sys
from pathlib import Path

import pytest

from tests.app.examples import ROOT, run
from tests.app.servers import require

PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *ROOT.glob("docs/*.md")]
MANUAL = "\n".join(page.read_text(encoding="utf-8") for page in PAGES)
MAKE = re.findall(r"^make [^#\n]+", MANUAL, re.MULTILINE)
SLOW = re.findall(r"`((?:python -m benchmarks|wellheard train |wellheard evaluate )[^`]+)`", MANUAL)


def unknown_options(command):
    program, *arguments = shlex.split(command)
    installed = Path(sys.executable).parent / Path(program).name
    options = [word for word in arguments if word.startswith("--")]
    lead = arguments[: arguments.index(options[0])] if options else arguments
    usage = run([installed, *lead, "--help"], ROOT, {**os.environ, "COLUMNS": "200"})
    return [option for option in options if option not in usage]


@pytest.mark.parametrize("command", sorted({line.strip() for line in MAKE}))
def test_a_make_target_installs_and_then_runs_real_commands(command, tmp_path):
    require("make")
    for name in ["Makefile", "pyproject.toml", "package.json", ".python-version"]:
        (tmp_path / name).symlink_to(ROOT / name)
    plan = run([*shlex.split(command), "--dry-run"], tmp_path, {**os.environ})
    steps = re.findall(r"^\.venv/bin/.+", plan, re.MULTILINE)
    assert "--editable" in plan
    assert steps
    assert [option for step in steps for option in unknown_options(step)] == []


@pytest.mark.parametrize("command", sorted(set(SLOW)))
def test_a_slow_command_has_the_options_that_the_docs_give(command):
    assert unknown_options(command) == []
