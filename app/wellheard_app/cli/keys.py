from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated, Literal

import typer

if TYPE_CHECKING:
    from sqlalchemy.orm import Session

keys = typer.Typer(help="Create, list and revoke keys.", no_args_is_help=True)

KeyId = Annotated[str, typer.Argument(help="The key's id, from `wellheard keys list`.")]


@keys.command()
def create(
    role: Annotated[Literal["app", "teacher", "admin"], typer.Option(help="What it may do.")],
    name: Annotated[str | None, typer.Option(help="A reminder of who holds it.")] = None,
    teacher: Annotated[str | None, typer.Option(help="The teacher whose key it is.")] = None,
) -> None:
    """Print a new key. Only its hash is stored."""
    from wellheard_app.accounts.keys import create_key

    with _session() as session:
        _, secret = create_key(session, role, name, teacher)
    print(secret)


@keys.command("list")
def list_all() -> None:
    """List every key's id, role and state."""
    from wellheard_app.accounts.keys import list_keys

    with _session() as session:
        for key in list_keys(session):
            state = "revoked" if key.revoked_at else "live"
            holder = key.name or key.teacher_id or ""
            print(f"{key.id}  {key.role:7}  {state:7}  {key.created_at:%Y-%m-%d}  {holder}")


@keys.command()
def rotate(key_id: KeyId) -> None:
    """Print a new secret for a key, which still sees what it submitted."""
    from wellheard_app.accounts.keys import rotate_key

    with _session() as session:
        _, secret = rotate_key(session, key_id)
    print(secret)


@keys.command()
def revoke(key_id: KeyId) -> None:
    """Stop a key from working, and with it the tokens and sign-ins that it made."""
    from wellheard_app.accounts.keys import revoke_key

    with _session() as session:
        revoke_key(session, key_id)


@contextmanager
def _session() -> Iterator[Session]:
    from wellheard_app.platform.settings import load_settings
    from wellheard_app.platform.store import open_store

    with open_store(load_settings()).session() as session:
        yield session
