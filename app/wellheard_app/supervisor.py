"""Keeps one worker running beside the API, in the set-up that has no broker."""

import logging
import os
import signal
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress

RESTART_PAUSE_SECONDS = 1

log = logging.getLogger(__name__)


class Supervisor:
    """`give_up` is called if the worker cannot start at all, as when it has no models."""

    def __init__(self, give_up: Callable[[], None]) -> None:
        self.gave_up = False
        self._give_up = give_up
        self._stopping = threading.Event()
        self._worker = _start_worker()
        self._watcher = threading.Thread(target=self._watch, name="supervisor", daemon=True)
        self._watcher.start()

    def stop(self) -> None:
        """Lets the worker finish what it has in hand, unless Ctrl-C is pressed again."""
        self._stopping.set()
        try:
            if not self.gave_up:
                log.info("Stopping when the work in hand is done, or at once on another Ctrl-C")
            while self._watcher.is_alive():
                self._worker.terminate()
                self._watcher.join(timeout=1)
        except KeyboardInterrupt:
            self._kill()

    def _watch(self) -> None:
        while (status := self._worker.wait()) != os.EX_CONFIG:
            if status != os.EX_OK:
                self._kill()  # What it started may have outlived it.
            if self._stopping.wait(RESTART_PAUSE_SECONDS):
                return
            log.warning("The worker stopped; starting another", extra={"status": status})
            self._worker = _start_worker()
        self.gave_up = True
        self._give_up()

    def _kill(self) -> None:
        with suppress(ProcessLookupError):
            os.killpg(self._worker.pid, signal.SIGKILL)


def _start_worker() -> subprocess.Popen[bytes]:
    command = [sys.executable, "-P", "-m", "wellheard_app", "worker", "--supervised"]
    # Its own process group, so that Ctrl-C reaches the API alone and the two stop in order.
    # Celery announces each signal on standard output, which is kept for the address and the key.
    return subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, process_group=0
    )


def die_with_supervisor() -> None:
    """For the worker: its standard input ends when the API does, even by SIGKILL."""

    def watch() -> None:
        os.read(lifeline, 1)
        os.killpg(0, signal.SIGKILL)

    lifeline = os.dup(sys.stdin.fileno())
    threading.Thread(target=watch, name="lifeline", daemon=True).start()
