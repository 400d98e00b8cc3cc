import shutil
from contextlib import ExitStack

import pytest

from tests.app.in_process import Service
from tests.app.servers import Deployment, Postgres, Redis, postgres_program


@pytest.fixture(scope="session")
def postgres():
    if not postgres_program("postgres"):
        pytest.skip("Postgres is not installed")
    server = Postgres("fsync=off")
    yield server
    server.close()


@pytest.fixture
def redis_server(tmp_path):
    if not shutil.which("redis-server"):
        pytest.skip("Redis is not installed")
    server = Redis(tmp_path)
    yield server
    server.crash()


@pytest.fixture
def make_service(tmp_path):
    """Makes the API in this process with the given settings: on SQLite unless they name a URL."""
    with ExitStack() as stack:
        yield lambda **settings: stack.enter_context(
            Service(**{"data_dir": tmp_path / "data"} | settings)
        )


@pytest.fixture(params=["sqlite", "postgres"])
def database_url(request):
    return request.getfixturevalue("postgres").new_database() if request.param != "sqlite" else None


@pytest.fixture
def service(make_service, database_url):
    """An empty API in this process, once on each database."""
    return make_service(database_url=database_url)


@pytest.fixture
def sqlite_service(make_service):
    return make_service()


@pytest.fixture(scope="session")
def live(tmp_path_factory):
    """`wellheard serve` with no settings and the real models, shared by all tests."""
    with Deployment(tmp_path_factory.mktemp("live")) as deployment:
        yield deployment.until_up()
