import json

import pytest


@pytest.fixture(scope="session")
def clip(clips):
    """A clip's path and text, by name."""
    listed = json.loads((clips / "clips.json").read_text())
    return lambda name: (clips / f"{name}.opus", listed[f"{name}.opus"]["text"])
