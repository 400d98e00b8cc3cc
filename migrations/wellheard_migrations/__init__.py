"""Alembic's migrations. The file `versions/v0002_name.py` holds the revision "0002"."""

from pathlib import Path

from sqlalchemy import Connection, MetaData

FOLDER = Path(__file__).parent


def latest_revision() -> str:
    """Read from the files' names, since loading Alembic would slow every command's start."""
    return max(path.name[1:5] for path in FOLDER.glob("versions/v*.py"))


def upgrade(connection: Connection, metadata: MetaData, revision: str = "head") -> None:
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": connection, "metadata": metadata})
    config.set_main_option("script_location", str(FOLDER).replace("%", "%%"))
    command.upgrade(config, revision)
