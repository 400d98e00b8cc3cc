from contextlib import ExitStack

import pytest

from tests.app.in_process import Service
from tests.app.servers import Deployment, Postgres, Redis, free_port, require
from wellheard_app.platform.database import connect, migrate
from wellheard_app.tables import ChangeCounter, Table


@pytest.fixture(scope="session")
def postgres():
    require("postgres")
    with Postgres("fsync=off") as server:
        yield server


@pytest.fixture
def redis_server(tmp_path):
    require("redis-server")
    with Redis(tmp_path) as server:
        yield server


@pytest.fixture
def make_service(tmp_path):
    """Makes the API in this process with the given settings: on SQLite unless they name a URL."""
    with ExitStack() as stack:
        yield lambda **settings: stack.enter_context(
            Service(**{"data_dir": tmp_path / "data"} | settings)
        )


@pytest.fixture(scope="session")
def shared_database(postgres):
    engine = connect(postgres.new_database())
    migrate(engine)
    yield engine
    engine.dispose()


@pytest.fixture(params=["sqlite", "postgres"])
def database_url(request):
    """An empty database. Emptying one in Postgres is far quicker than making another."""
    if request.param == "sqlite":
        return None
    engine = request.getfixturevalue("shared_database")
    with engine.begin() as connection:
        for table in reversed(Table.metadata.sorted_tables):
            is_counter = table is ChangeCounter.__table__
            connection.execute(table.update().values(value=0) if is_counter else table.delete())
        restart = "SELECT setval(oid, 1, false) FROM pg_class WHERE relkind = 'S'"
        connection.exec_driver_sql(restart)
    return str(engine.url)


@pytest.fixture
def service(make_service, database_url):
    """An empty API in this process, once on each database."""
    return make_service(database_url=database_url)


@pytest.fixture
def sqlite_service(make_service):
    return make_service()


@pytest.fixture(scope="session")
def live(tmp_path_factory):
    """`wellheard serve` with SQLite, its own worker and the real models, shared by all tests."""
    other_origin = f"http://127.0.0.1:{free_port()}"
    with Deployment(tmp_path_factory.mktemp("live"), cors_origins=other_origin) as deployment:
        yield deployment.until_up()


@pytest.fixture
def teacher(service):
    """Ms Lee, who teaches 7b."""
    client = service.as_role("teacher", "ms-lee")
    client.post("/v1/classes", json={"id": "7b", "name": "Year 7"})
    return client
