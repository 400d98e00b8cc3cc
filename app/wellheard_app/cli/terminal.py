"""What the commands share for printing: users' text made safe, progress, and files' errors."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from wellheard.errors import WellheardError

if TYPE_CHECKING:
    from rich.console import Console

LINES_OF_PROGRESS = 10


def printable(text: str) -> str:
    """A control character in a file's name or a text could otherwise command the terminal."""
    return "".join(letter if letter.isprintable() else " " for letter in text)


def messages() -> Console:
    """Standard error, which takes its text literally."""
    from rich.console import Console

    return Console(stderr=True, highlight=False, markup=False, emoji=False, soft_wrap=True)


def with_progress(total: int, doing: str, done: str) -> Iterator[int]:
    """Counts recordings from 0, with a bar on a terminal and a few lines in a log."""
    from rich.progress import MofNCompleteColumn, Progress

    console = messages()
    if console.is_terminal:
        columns = *Progress.get_default_columns(), MofNCompleteColumn()
        with Progress(*columns, console=console, transient=True) as progress:
            yield from progress.track(range(total), description=doing)
        return
    for place in range(total):
        yield place
        if (total - place - 1) % max(1, total // LINES_OF_PROGRESS) == 0:
            console.print(f"{done} {place + 1} of {total} recordings.")


@contextmanager
def naming(path: Path) -> Iterator[None]:
    """Puts a file's name in front of any error in reading it."""
    try:
        yield
    except WellheardError as error:
        raise WellheardError(error.code, f"{path}: {error}") from None
    except OSError as error:
        raise WellheardError("file_error", f"{error.filename or path}: {error.strerror}.") from None


@contextmanager
def writing() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        message = f"Cannot write {error.filename or 'the output'}: {error.strerror}."
        raise WellheardError("unwritable_file", message) from error
