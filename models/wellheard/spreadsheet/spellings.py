"""People type one speaker or language in several ways, such as "Hindi" and "hindi"."""

import unicodedata


class Spellings:
    def __init__(self) -> None:
        self._first: dict[str, str] = {}

    def first(self, name: str) -> str:
        """The name as it was first typed."""
        key = unicodedata.normalize("NFKC", name).casefold().rstrip(".")
        return self._first.setdefault(key, name)
