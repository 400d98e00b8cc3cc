"""Keeps one worker running as a child process, in the set-up that has no broker.

A byte on the worker's standard input wakes it, and it writes the id of each recording that it
finishes to its standard output.
"""

import logging
import os
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress

RESTART_PAUSE_SECONDS = 1

log = logging.getLogger(__name__)


class Supervisor:
    """`give_up` is called if the worker cannot start at all, as when it has no models."""

    def __init__(self, finished: Callable[[str], None], give_up: Callable[[], None]) -> None:
        self.gave_up = False
        self._finished, self._give_up = finished, give_up
        self._stopping = threading.Event()
        self._worker_input, self._bell = os.pipe()
        os.set_blocking(self._bell, False)
        self._worker = self._start_worker()
        self._watcher = threading.Thread(target=self._watch, name="supervisor", daemon=True)
        self._watcher.start()

    def ring(self) -> None:
        with suppress(BlockingIOError):
            os.write(self._bell, b"\n")

    def is_connected(self) -> bool:
        return True

    def close(self) -> None:
        """Lets the worker finish what it has in hand, unless Ctrl-C is pressed again."""
        self._stopping.set()
        try:
            if not self.gave_up:
                log.info("Stopping when the work in hand is done, or at once on another Ctrl-C")
            while self._watcher.is_alive():
                self._worker.terminate()
                self._watcher.join(timeout=1)
        except KeyboardInterrupt:
            self._worker.kill()

    def _watch(self) -> None:
        while True:
            with self._worker:
                for line in self._worker.stdout or ():
                    self._finished(line.strip())
            if (status := self._worker.returncode) == os.EX_CONFIG:
                self.gave_up = True
                return self._give_up()
            if self._stopping.wait(RESTART_PAUSE_SECONDS):
                return None
            log.warning("The worker stopped; starting another", extra={"status": status})
            self._worker = self._start_worker()

    def _start_worker(self) -> subprocess.Popen[str]:
        command = [sys.executable, "-P", "-m", "wellheard_app", "worker", "--supervised"]
        # Its own process group, so that Ctrl-C reaches the API alone and the two stop in order.
        return subprocess.Popen(
            command, stdin=self._worker_input, stdout=subprocess.PIPE, text=True, process_group=0
        )
