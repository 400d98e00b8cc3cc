import subprocess
import sys
from pathlib import Path

from tests.app.in_process import upload
from tests.app.servers import Deployment

ROOT = Path(__file__).parents[1]


def test_a_built_wheel_runs_the_service_outside_the_checkout(tmp_path, clips):
    installed = tmp_path / "installed"
    pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "--no-build-isolation"]
    subprocess.run([*pip, "--target", installed, ROOT], check=True)

    with Deployment(tmp_path, environment={"PYTHONPATH": str(installed)}) as site:
        site.until_up()
        answer = upload(site.admin, (clips / "sentence.opus").read_bytes(), wait=60)
        assert answer.json()["report"]["comprehensibility"]["score"] >= 8
        assert site.admin.get("/").is_success
    # The aligner is compiled into the package that it ran from.
    assert list(installed.glob("wellheard/phones/__pycache__/viterbi*.nbi"))
