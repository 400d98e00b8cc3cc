"""Every setting. Each is read from the environment as `WELLHEARD_` and its name in capitals."""

import os
import re
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Literal
from urllib.parse import urlsplit

from pydantic import BeforeValidator, Field, ValidationError, field_validator
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from wellheard.bundle import DEFAULT_LISTENER, DEFAULT_WHISPER
from wellheard.content.topic import DEFAULT_TOPIC_MODEL
from wellheard.errors import WellheardError
from wellheard.report import Accent

PREFIX = "WELLHEARD_"
# Clients and orchestrators set other variables with the prefix, so only a near miss is a mistake.
MISSPELLING_LIKENESS = 0.85


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix=PREFIX, env_ignore_empty=True, frozen=True)

    data_dir: Path = Path("wellheard-data")
    """Holds whichever of the database and the audio has no URL of its own."""
    database_url: str | None = Field(None, repr=False)
    """A SQLAlchemy URL, such as `postgresql+psycopg://user:password@host/name`."""
    broker_url: str | None = Field(None, repr=False)
    """A Celery URL, such as `redis://host`. With none, `serve` runs a worker of its own."""
    audio_url: str | None = None
    """`s3://bucket/prefix`. The endpoint and credentials come from the usual `AWS_` variables."""

    audio_retention_days: float | None = Field(None, ge=0, le=36_500)
    """How long a scored recording's audio is kept. With none, it is kept until it is deleted."""
    cors_origins: Annotated[list[str], NoDecode] = []
    """The other origins whose pages may call the API, separated by commas."""
    rate_limit: int = Field(6000, ge=1)
    """Requests a minute from one key, teacher or learner, to one API process."""
    max_queue: int = Field(20_000, ge=4)
    """Recordings that may wait to be scored. One caller gets a quarter of them."""

    accent: Accent = "american"
    """Whose IPA is shown, where neither the request nor its class names an accent."""

    device: str | None = None
    """`cpu`, `cuda` or `cuda:1`. With none, a GPU if there is one."""
    encoder_model: str = DEFAULT_WHISPER
    """Where the encoder that the shipped weights were trained on is: a Hub name or a folder."""
    whisper_model: str = DEFAULT_WHISPER
    """Transcribes unscripted speech: a Hub name or a folder."""
    listener_model: str = DEFAULT_LISTENER
    """The recogniser behind `listener=true`: a Hub name or a folder."""
    voice_model: str | None = None
    """The model voices: a Hub name or a folder, laid out as `rhasspy/piper-voices`, the default."""
    topic_model: str = DEFAULT_TOPIC_MODEL
    """The sentence encoder that compares an answer with its `prompt`: a Hub name or a folder."""
    job_time_limit_s: int = Field(900, ge=5)
    """A worker that spends longer on one job is taken to have hung, and is replaced."""
    lease_s: float = Field(15, ge=2, le=3600)
    """A worker that is silent for longer is taken to have died, and its jobs go to another."""

    log_level: Annotated[
        Literal["DEBUG", "INFO", "WARNING", "ERROR"], BeforeValidator(str.upper)
    ] = "INFO"

    @field_validator("data_dir")
    @classmethod
    def _absolute(cls, folder: Path) -> Path:
        try:
            return folder.expanduser().resolve()
        except RuntimeError:
            raise ValueError("should be a folder's path") from None

    @field_validator("database_url")
    @classmethod
    def _postgres_or_sqlite(cls, url: str | None) -> str | None:
        if url is None or url.startswith("sqlite:///"):
            return url
        scheme, _, address = url.partition("://")
        if scheme not in {"postgres", "postgresql", "postgresql+psycopg"}:
            raise ValueError("should start with postgresql+psycopg:// or sqlite:///")
        return f"postgresql+psycopg://{address}"

    @field_validator("broker_url")
    @classmethod
    def _redis(cls, url: str | None) -> str | None:
        if url and not url.startswith(("redis://", "rediss://", "redis+socket://", "amqp")):
            raise ValueError("should start with redis://, rediss:// or amqp://")
        try:
            _ = urlsplit(url or "").port
        except ValueError:
            # The error's own words may quote part of the password.
            raise ValueError("is not a valid URL; percent-encode any password in it") from None
        return url

    @field_validator("device")
    @classmethod
    def _cpu_or_cuda(cls, device: str | None) -> str | None:
        if device and not re.fullmatch(r"cpu|cuda(:[1-9]?[0-9])?", device):
            raise ValueError("should be cpu, cuda, or one GPU such as cuda:1")
        return device

    @field_validator("audio_url")
    @classmethod
    def _s3(cls, url: str | None) -> str | None:
        if url and not url.startswith("s3://"):
            raise ValueError("should start with s3://")
        return url

    @field_validator("cors_origins", mode="before")
    @classmethod
    def _origins(cls, given: str | list[str]) -> list[str]:
        parts = given.split(",") if isinstance(given, str) else given
        origins = [part.strip(' []"').rstrip("/") for part in parts]
        if not all(origin == "*" or origin.count("/") == 2 for origin in origins if origin):
            raise ValueError("should be origins such as https://app.example.org, with no path")
        return [origin for origin in origins if origin]


def load_settings() -> Settings:
    """The environment's settings, or an error that names the first bad one."""
    _refuse_misspellings()
    try:
        return Settings()
    except ValidationError as error:
        first = error.errors()[0]
        fault = first["msg"].removeprefix("Value error, ").removeprefix("Input ")
        name = PREFIX + str(first["loc"][0]).upper()
        raise WellheardError("bad_setting", f"{name} {fault}.") from None


def _refuse_misspellings() -> None:
    """Or a default would quietly stand in: audio kept for ever, or an empty SQLite database."""
    known = [name.upper() for name in Settings.model_fields]
    given = {name.removeprefix(PREFIX) for name in os.environ if name.startswith(PREFIX)}
    for name in sorted(given.difference(known)):
        if meant := get_close_matches(name, known, cutoff=MISSPELLING_LIKENESS):
            message = f"{PREFIX}{name} is not a setting; did you mean {PREFIX}{meant[0]}?"
            raise WellheardError("bad_setting", message)
