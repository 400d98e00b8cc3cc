"""What the service keeps: tables in a database, and audio in a folder or a bucket."""

from sqlalchemy.orm import sessionmaker

from wellheard.errors import WellheardError
from wellheard_app.settings import Settings
from wellheard_app.store.audio import AudioStore, FolderAudio, S3Audio
from wellheard_app.store.database import connect, migrate


class Store:
    """`session()` is for reading; `transaction()` commits when its block ends."""

    def __init__(self, settings: Settings) -> None:
        folder = settings.data_dir
        try:
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        except OSError as error:
            message = f"Cannot use {folder} as WELLHEARD_DATA_DIR: {error.strerror}."
            raise WellheardError("bad_setting", message) from error
        self.settings = settings
        self.engine = connect(settings.database_url or f"sqlite:///{folder / 'wellheard.db'}")
        self.session = sessionmaker(self.engine, expire_on_commit=False)
        self.transaction = self.session.begin
        self.audio: AudioStore = (
            S3Audio(settings.audio_url) if settings.audio_url else FolderAudio(folder / "audio")
        )


def open_store(settings: Settings) -> Store:
    """The store, with its tables brought up to date."""
    store = Store(settings)
    migrate(store.engine)
    return store
