"""Errors that a user can act on. Each has a stable code and a sentence that names the cause."""


class WellheardError(Exception):
    def __init__(self, code: str, message: str) -> None:
        super().__init__(code, message)
        self.code = code
        self.message = message

    def __str__(self) -> str:
        return self.message


class AudioError(WellheardError):
    """The recording is empty, is not audio, or is past a limit."""


class TextError(WellheardError):
    """The text cannot be read as English, or is past a limit."""


class ModelError(WellheardError):
    """A model could not be fetched, read or applied."""
