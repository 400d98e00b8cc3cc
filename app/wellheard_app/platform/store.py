"""What the service keeps: tables in a database, and audio in a folder or a bucket."""

from collections.abc import Callable

from sqlalchemy.exc import DBAPIError
from sqlalchemy.orm import Session, sessionmaker

from wellheard.errors import WellheardError
from wellheard_app.platform.audio import AudioStore, FolderAudio, S3Audio
from wellheard_app.platform.database import connect, connect_for_reading, migrate
from wellheard_app.platform.settings import Settings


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

    def close(self) -> None:
        self.engine.dispose()
        self._reader.dispose()


def open_store(settings: Settings) -> Store:
    """The store, with its tables brought up to date."""
    store = Store(settings)
    migrate(store.engine)
    return store
