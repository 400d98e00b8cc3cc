"""Keeps uploads as they came, in a folder or an S3 bucket. Both fail with `OSError`."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import BinaryIO, Protocol

from wellheard_app.tables import new_id


class AudioStore(Protocol):
    def put(self, name: str, file: BinaryIO) -> None:
        """Returns once the audio would outlast a power cut."""

    def open(self, name: str) -> BinaryIO:
        """Raises `FileNotFoundError`, or `PermissionError`, for a fault of this name alone."""

    def remove(self, name: str) -> None:
        """Does nothing if there is none of that name."""

    def listing(self) -> Iterator[tuple[str, datetime]]:
        """Each name, and when it was stored."""


class FolderAudio:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def put(self, name: str, file: BinaryIO) -> None:
        path = self._path(name)
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        file.seek(0)
        with path.open("wb") as stored:
            shutil.copyfileobj(file, stored)
            stored.flush()
            os.fsync(stored.fileno())
        folder = os.open(path.parent, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)

    def open(self, name: str) -> BinaryIO:
        return self._path(name).open("rb")

    def remove(self, name: str) -> None:
        self._path(name).unlink(missing_ok=True)

    def listing(self) -> Iterator[tuple[str, datetime]]:
        for path in self._folder.glob("*/*"):
            with suppress(FileNotFoundError):
                yield path.name, datetime.fromtimestamp(path.stat().st_mtime, UTC)

    def _path(self, name: str) -> Path:
        return self._folder / name[:2] / name


class S3Audio:
    def __init__(self, url: str) -> None:
        from obstore.store import S3Store

        patience = {"max_retries": 2, "retry_timeout": timedelta(seconds=10)}
        with _as_os_error():
            self._bucket = S3Store.from_url(url, retry_config=patience)  # type: ignore[arg-type]

    def put(self, name: str, file: BinaryIO) -> None:
        file.seek(0)
        with _as_os_error():
            self._bucket.put(name, iter(lambda: file.read(1 << 20), b""), max_concurrency=2)

    def open(self, name: str) -> BinaryIO:
        file = tempfile.TemporaryFile()  # noqa: SIM115
        try:
            with _as_os_error():
                for chunk in self._bucket.get(name).stream(1 << 20):
                    file.write(chunk)
        except PermissionError:
            self._check_credentials()
            raise
        file.seek(0)
        return file

    def remove(self, name: str) -> None:
        with _as_os_error():
            self._bucket.delete(name)

    def listing(self) -> Iterator[tuple[str, datetime]]:
        with _as_os_error():
            for page in self._bucket.list():
                yield from ((each["path"], each["last_modified"]) for each in page)

    def _check_credentials(self) -> None:
        """Bad credentials also get a 403. They are an outage, and must fail no recording."""
        probe = f"probe-{new_id()}"
        try:
            with _as_os_error():
                self._bucket.put(probe, b"")
                try:
                    self._bucket.head(probe)
                finally:
                    self._bucket.delete(probe)
        except PermissionError as error:
            raise ConnectionError("The audio bucket refuses these credentials.") from error


@contextmanager
def _as_os_error() -> Iterator[None]:
    from obstore.exceptions import BaseError, PermissionDeniedError

    try:
        yield
    except PermissionDeniedError as error:
        raise PermissionError("The audio bucket refused access.") from error
    except BaseError as error:
        raise ConnectionError(f"The audio bucket failed: {str(error).splitlines()[0]}") from error
