"""Gives a worker process an assessor that fails on request, for the tests of faults.

Those tests start dozens of workers, and no real recording is known to crash or hang one. The
text says what to do: "crash", "raise", "cuda", which spoils the process as a CUDA fault does, or
"hold", which waits for a file named `release`.
"""

import os
import signal
import sys
import time
import types
from pathlib import Path


class Assessor:
    batch_size = 4
    is_spoilt = False

    def __init__(self, **_):
        from wellheard.scoring.regression import default_regression

        self.regression = default_regression()
        self.stage_seconds = {"stand_in": 0.0}

    def warm_up(self):
        pass

    def assess_many(self, requests, regression=None):
        from wellheard.report import Report

        for request in requests:
            order = (request.text or "").partition(" ")[0]
            if order == "hold":
                Path("busy").write_text(str(os.getpid()))
            if order == "crash":
                os.kill(os.getpid(), signal.SIGKILL)
            if order == "cuda" or Assessor.is_spoilt:
                Assessor.is_spoilt = True
                raise RuntimeError("CUDA error: an illegal memory access was encountered")
            if order == "raise":
                raise RuntimeError(request.text)
            while order == "hold" and not Path("release").exists():
                time.sleep(0.05)
        return [Report(status="scored", duration_s=1, transcript=each.text) for each in requests]


module = sys.modules["wellheard.pipeline.assessor"] = types.ModuleType(
    "wellheard.pipeline.assessor"
)
module.Assessor = Assessor
module.Request = types.SimpleNamespace
