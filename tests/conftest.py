import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def assessor():
    from wellheard import Assessor

    return Assessor()


@pytest.fixture(scope="session")
def clips():
    return Path(__file__).parent / "clips"


@pytest.fixture(scope="session")
def corpora():
    folder = os.environ.get("WELLHEARD_CORPORA")
    if not folder:
        pytest.skip("WELLHEARD_CORPORA does not name a folder of corpora")
    return Path(folder).resolve()
