import os
from contextlib import ExitStack, closing
from pathlib import Path

import pytest
from hypothesis import settings

from tests.support.deployment import Deployment
from tests.support.servers import FakeRedis, Postgres, Redis, ServerMissing

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

SHARED = Path(__file__).parents[2] / "shared"


def unavailable(reason):
    """CI sets the variable, so that nothing is skipped there unnoticed."""
    (pytest.fail if os.environ.get("TICTAC_REQUIRE_SERVICES") else pytest.skip)(reason)


def start(server_type):
    try:
        return closing(server_type())
    except ServerMissing as missing:
        unavailable(str(missing))


@pytest.fixture(autouse=True, scope="session")
def without_the_users_settings():
    with pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            if name.startswith("TICTAC_") and name != "TICTAC_REQUIRE_SERVICES":
                patch.delenv(name)
        yield


@pytest.fixture(scope="session")
def shared():
    if not SHARED.is_dir():
        pytest.skip("the shared test data is not beside the checkout")
    return SHARED


@pytest.fixture(scope="session")
def postgres():
    with start(Postgres) as server:
        yield server


@pytest.fixture
def redis():
    with start(Redis) as server:
        yield server


@pytest.fixture(params=["sqlite", "postgresql"])
def database_url(request, tmp_path):
    """An empty database of each kind."""
    if request.param == "sqlite":
        return f"sqlite:///{tmp_path / 'tictac.db'}"
    return request.getfixturevalue("postgres").new_database()


@pytest.fixture
def deploy(tmp_path):
    """Makes deployments in the test's folder, and ends their processes afterwards."""
    with ExitStack() as stack:
        yield lambda *where, **settings: stack.enter_context(
            closing(Deployment(tmp_path, *where, **settings))
        )


@pytest.fixture
def laptop(deploy):
    """No settings at all: SQLite, and no broker."""
    return deploy()


@pytest.fixture(scope="module", params=["embedded", "celery-fakeredis-sqlite", "celery-redis-postgresql"])
def anywhere(request, tmp_path_factory):
    """Each way to run tictac, with its workers started. A module's tests share it."""
    with ExitStack() as stack:
        database = broker = None
        if request.param == "celery-fakeredis-sqlite":
            broker = stack.enter_context(start(FakeRedis)).url
        elif request.param == "celery-redis-postgresql":
            broker = stack.enter_context(start(Redis)).url
            database = request.getfixturevalue("postgres").new_database()
        deployment = stack.enter_context(
            closing(Deployment(tmp_path_factory.mktemp("anywhere"), database, broker))
        )
        if broker:
            deployment.start_workers(2 if database else 1)
        yield deployment
