"""Lines of text from one process to another on the same machine, through a named pipe."""

import hashlib
import os
import selectors
import tempfile
from contextlib import suppress
from pathlib import Path

from wellheard.errors import WellheardError

PIPE_CAPACITY = 1 << 16


def pipe_path(data_dir: Path, purpose: str) -> Path:
    """Outside the data folder, which may be on a drive that has no pipes, and gets copied."""
    folder = Path(tempfile.gettempdir()) / f"wellheard-{os.getuid()}"
    folder.mkdir(mode=0o700, exist_ok=True)
    if folder.lstat().st_uid != os.getuid():
        raise WellheardError("bad_setting", f"{folder} belongs to another user; set TMPDIR.")
    return folder / f"{hashlib.sha256(bytes(data_dir)).hexdigest()[:16]}.{purpose}"


class Pipe:
    """Sending never blocks: a line that nobody is listening for, or has room for, is dropped."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._reader: int | None = None

    def send(self, line: str) -> None:
        with suppress(OSError):
            writer = os.open(self._path, os.O_WRONLY | os.O_NONBLOCK)
            try:
                os.write(writer, f"{line}\n".encode())
            finally:
                os.close(writer)

    def receive(self, timeout_s: float) -> list[str]:
        # Systems clear out old temporary files, so a quiet pipe may have to be made again.
        if self._reader is None or not self._path.exists():
            self.close()
            self._path.parent.mkdir(mode=0o700, exist_ok=True)
            with suppress(FileExistsError):
                os.mkfifo(self._path, 0o600)
            # Opened for writing as well, or it would read as ended whenever a sender closes it.
            self._reader = os.open(self._path, os.O_RDWR | os.O_NONBLOCK)
        with selectors.DefaultSelector() as selector:
            selector.register(self._reader, selectors.EVENT_READ)
            selector.select(timeout_s)
        try:
            return os.read(self._reader, PIPE_CAPACITY).decode().splitlines()
        except BlockingIOError:
            return []

    def close(self) -> None:
        if self._reader is not None:
            os.close(self._reader)
            self._reader = None
