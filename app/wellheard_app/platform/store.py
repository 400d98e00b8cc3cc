"""What the service keeps: tables in a database, and audio in a folder or a bucket."""

from collections.abc import Callable
from pathlib import Path

from sqlalchemy.exc import DBAPIError
from sqlalchemy.orm import Session, sessionmaker

from wellheard.errors import WellheardError
from wellheard_app.platform.audio import AudioStore, FolderAudio, S3Audio
from wellheard_app.platform.database import (
    connect,
    connect_for_reading,
    empty_write_ahead_log,
    is_disk_full,
    migrate,
)
from wellheard_app.platform.settings import Settings

# Enough to delete a learner with about 500 recordings.
RESERVE_BYTES = 6 << 20


class Store:
    """`transaction()` commits when its block ends, and `session()` only when told to."""

    def __init__(self, settings: Settings) -> None:
        folder = settings.data_dir
        try:
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        except OSError as error:
            message = f"Cannot use {folder} as WELLHEARD_DATA_DIR: {error.strerror}."
            raise WellheardError("bad_setting", message) from error
        self.settings = settings
        url = settings.database_url or f"sqlite:///{folder / 'wellheard.db'}"
        self.engine = connect(url)
        self._reader = connect_for_reading(url)
        self._reserve = (
            Path(f"{self.engine.url.database}.reserve") if self.engine.name == "sqlite" else None
        )
        self.session = sessionmaker(self.engine, expire_on_commit=False)
        self.transaction = self.session.begin
        self.audio: AudioStore = (
            S3Audio(settings.audio_url) if settings.audio_url else FolderAudio(folder / "audio")
        )

    def read[Result](self, work: Callable[[Session], Result]) -> Result:
        """The quickest way to run queries. `work` must not write, and may be called twice."""
        try:
            with Session(self._reader) as session:
                return work(session)
        except DBAPIError as error:
            if not error.connection_invalidated:
                raise
        # The connection had dropped, and SQLAlchemy has now discarded all that are as old.
        with Session(self._reader) as session:
            return work(session)

    def keep_reserve(self) -> None:
        """Sets room aside on SQLite's disk for `write_even_if_full`, or raises OSError."""
        if self._reserve and not self._reserve.exists():
            try:
                self._reserve.write_bytes(bytes(RESERVE_BYTES))
            except OSError:
                self.give_up_reserve()
                raise

    def give_up_reserve(self) -> None:
        if self._reserve:
            self._reserve.unlink(missing_ok=True)

    def write_even_if_full[Result](self, work: Callable[[Session], Result]) -> Result:
        """For signing in and deleting, which an admin needs in order to make room.

        `work` commits, and may be called twice.
        """
        try:
            with self.session() as session:
                return work(session)
        except DBAPIError as error:
            if not is_disk_full(error):
                raise
        self.give_up_reserve()
        empty_write_ahead_log(self.engine)
        with self.session() as session:
            return work(session)

    def close(self) -> None:
        self.engine.dispose()
        self._reader.dispose()


def open_store(settings: Settings) -> Store:
    """The store, with its tables brought up to date."""
    store = Store(settings)
    try:
        migrate(store.engine)
    except WellheardError as error:
        if not is_disk_full(error.__cause__ or error):
            raise
        store.give_up_reserve()
        migrate(store.engine)
    return store
