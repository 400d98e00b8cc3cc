import os
import subprocess
import sys
import tomllib
from pathlib import Path

from uv import find_uv_bin

from tests.app.in_process import upload
from tests.app.servers import Deployment, require

ROOT = Path(__file__).parents[1]
UV = find_uv_bin()


def test_a_built_wheel_runs_the_service_outside_the_checkout(tmp_path, clips):
    installed = tmp_path / "installed"
    install = [
        UV,
        "pip",
        "install",
        "--python",
        sys.executable,
        "--no-deps",
        "--no-build-isolation",
    ]
    subprocess.run([*install, "--target", installed, ROOT], check=True)

    with Deployment(tmp_path, environment={"PYTHONPATH": str(installed)}) as site:
        site.until_up()
        answer = upload(site.admin, (clips / "sentence.opus").read_bytes(), wait=60)
        assert answer.json()["report"]["comprehensibility"]["score"] >= 8
        assert site.admin.get("/").is_success
    # The aligner is compiled into the package that it ran from.
    assert list(installed.glob("wellheard/alignment/__pycache__/viterbi*.nbi"))


def test_every_file_names_the_same_python():
    version = (ROOT / ".python-version").read_text().strip()
    settings = tomllib.loads((ROOT / "pyproject.toml").read_text())
    assert settings["project"]["requires-python"].startswith(f">={version},")
    assert settings["tool"]["mypy"]["python_version"] == version
    assert settings["tool"]["ruff"]["target-version"] == f"py{version.replace('.', '')}"
    assert f"=python:{version}\n" in (ROOT / "Dockerfile").read_text()


def test_make_replaces_an_older_environment_and_says_if_praat_must_be_compiled(tmp_path):
    require("make")
    (tmp_path / ".python-version").symlink_to(ROOT / ".python-version")
    (tmp_path / ".venv").mkdir()
    (tmp_path / ".venv/pyvenv.cfg").write_text("version = 3.11.9\n")
    no_wheels = {"UV_OFFLINE": "1", "UV_CACHE_DIR": str(tmp_path / "empty")}
    command = ["make", "--file", ROOT / "Makefile", f"UV={UV}", ".venv/created"]
    done = subprocess.run(
        command, cwd=tmp_path, env=os.environ | no_wheels, capture_output=True, text=True
    )
    assert "Praat will be compiled" in done.stderr
    assert (ROOT / ".python-version").read_text().strip() in (
        tmp_path / ".venv/pyvenv.cfg"
    ).read_text()
