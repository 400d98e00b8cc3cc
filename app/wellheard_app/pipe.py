"""Lines of text from one process to another on the same machine, through a named pipe."""

import os
import select
from contextlib import suppress
from pathlib import Path
from typing import Self

PIPE_CAPACITY = 1 << 16


class Pipe:
    """Sending never blocks: a line that nobody is listening for, or has room for, is dropped."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._reader = -1

    def send(self, line: str) -> None:
        with suppress(OSError):
            writer = os.open(self._path, os.O_WRONLY | os.O_NONBLOCK)
            try:
                os.write(writer, f"{line}\n".encode())
            finally:
                os.close(writer)

    def __enter__(self) -> Self:
        """Starts listening."""
        with suppress(FileExistsError):
            os.mkfifo(self._path, 0o600)
        # Opened for writing as well, or it would read as ended whenever a sender closes it.
        self._reader = os.open(self._path, os.O_RDWR | os.O_NONBLOCK)
        return self

    def __exit__(self, *_: object) -> None:
        os.close(self._reader)

    def receive(self, timeout_s: float) -> list[str]:
        select.select([self._reader], [], [], timeout_s)
        try:
            return os.read(self._reader, PIPE_CAPACITY).decode().splitlines()
        except BlockingIOError:
            return []
