"""Fixtures for all tests, and the two tiers.

A test is `slow` if it needs a server, a browser, an old release, worker processes or new interpreters.
Its fixtures show that, or else its file says so. So are the engine's comparisons with plain minimax, and
every `seed` of a test but its first. Plain `pytest` leaves those out.

The tests of `Client` and of the commands run on both backends: see `anywhere`, `laptop` and `BOTH_BACKENDS`.
"""

import gc
import os
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path

import pytest
from hypothesis import settings

from tests.support.deployment import Deployment
from tests.support.release import kept_release
from tests.support.servers import THROWAWAY, FakeRedis, Postgres, Redis, ServerMissing, eventually
from tests.support.statements import share_compiled_statements
from tests.support.workload import CHUNK_RECORDS, Workload
from tictac_producer import Client

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

SHARED = Path(__file__).parents[2] / "shared"
LEASE_SECONDS = 3
SLOW_FIXTURES = {"postgres", "redis", "browser", "releases", "workload", "long_input", "new_interpreters"}
# In these files, a test's `laptop` also works through the service, as does its `client` on PostgreSQL.
# Others count on a job staying queued, which a service without a broker would work off.
BOTH_BACKENDS = {"test_output", "test_usage", "test_players", "test_positions"}
LONGEST_FILES = ("/page/", "test_faults", "test_upgrade", "tests/worker", "tests/producer", "tests/db")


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


def slow(value):
    return pytest.param(value, marks=pytest.mark.slow)


def pytest_configure(config):
    Deployment.forks = True
    share_compiled_statements()
    gc.set_threshold(20_000)  # tests make many objects and few cycles
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # its further threads would only spin
    if config.args_source is config.ArgsSource.TESTPATHS and not config.option.keyword:
        config.option.markexpr = config.option.markexpr or "not slow"


def pytest_report_header(config):
    is_quick = config.option.markexpr == "not slow"
    return ["This is the quick tier. `pytest -m slow` runs the rest, and `pytest tests` both."] * is_quick


def pytest_generate_tests(metafunc):
    if "laptop" in metafunc.fixturenames and metafunc.definition.path.stem in BOTH_BACKENDS:
        metafunc.parametrize("laptop", ["database", slow("service")], indirect=True)


def pytest_make_parametrize_id(val, argname):
    """Bytes stay out of a name: a gzip or a zip holds the time, and all processes must agree on names."""
    return argname if isinstance(val, bytes) else None


def pytest_itemcollected(item):
    seed = item.callspec.params.get("seed") if hasattr(item, "callspec") else None
    if seed or SLOW_FIXTURES & set(item.fixturenames):
        item.add_marker(pytest.mark.slow)


def pytest_collection_modifyitems(items):
    """Long files go first, so that the short ones can fill the gaps at the end."""
    items.sort(key=lambda item: [part not in item.nodeid for part in LONGEST_FILES])


def pytest_collection_finish():
    """The garbage collector need not walk the libraries and thousands of tests again and again."""
    gc.freeze()


def pytest_terminal_summary(terminalreporter):
    reasons = [report.longrepr[2] for report in terminalreporter.stats.get("skipped", [])]
    if count := sum("shared" in reason for reason in reasons):
        terminalreporter.write_line(f"{count} tests were skipped, as they need ../shared", yellow=True)


@pytest.fixture(scope="session")
def shared():
    if not SHARED.is_dir():
        pytest.skip("the shared test data is not beside the checkout")
    return SHARED


@pytest.fixture(scope="session")
def postgres():
    with start(partial(Postgres, arguments=THROWAWAY)) as server:
        yield server


@pytest.fixture
def redis():
    with start(Redis) as server:
        yield server


@pytest.fixture(scope="session")
def releases():
    """Gives the source of the release that writes a schema."""

    def source(schema):
        try:
            return kept_release(schema)
        except ServerMissing as missing:
            unavailable(str(missing))

    return source


@pytest.fixture(params=["sqlite", slow("postgresql")])
def database_url(request, tmp_path):
    """An empty database of each kind."""
    if request.param == "sqlite":
        return f"sqlite:///{tmp_path / 'tictac.db'}"
    return request.getfixturevalue("postgres").new_database()


@pytest.fixture(scope="session")
def sqlite_template(tmp_path_factory):
    """A file with tictac's tables and nothing in them. Copying it is quicker than creating them."""
    file = tmp_path_factory.mktemp("template") / "tictac.db"
    with Client(f"sqlite:///{file}", "") as client:
        client.migrate()
    return file


@pytest.fixture(scope="session")
def postgres_template(postgres):
    """The name of such a database in PostgreSQL."""
    with Client(postgres.new_database(name := "migrated"), "") as client:
        client.migrate()
    return name


@pytest.fixture
def deploy(tmp_path):
    """Makes deployments in the test's folder, and ends their processes afterwards."""
    with ExitStack() as stack:
        yield lambda *where, **settings: stack.enter_context(
            closing(Deployment(tmp_path, *where, **settings))
        )


@pytest.fixture
def new_interpreters(monkeypatch):
    """Commands start from nothing, as a user's do, and must import whatever they use."""
    monkeypatch.setattr(Deployment, "forks", False)


@pytest.fixture
def laptop(deploy, request):
    """No settings at all: SQLite, and no broker."""
    return deploy().go_remote() if getattr(request, "param", None) == "service" else deploy()


@pytest.fixture
def cluster(deploy, postgres, postgres_template, redis):
    """PostgreSQL and Redis, with short leases and no workers yet."""
    database = postgres.copy_of(postgres_template)
    return deploy(database, redis.url, LEASE_SECONDS=LEASE_SECONDS, CHUNK_RECORDS=CHUNK_RECORDS)


@pytest.fixture(scope="session")
def workload(tmp_path_factory):
    return Workload(tmp_path_factory.mktemp("workload"), chunks=12)


@pytest.fixture
def hold(workload):
    """Submits the workload, and returns once so many chunks run. They go on until the next `rig`."""

    def hold(site, running=1):
        site.rig(sleep=3600)
        site.run(*workload.submit, "--detach")
        eventually(lambda: site.client.queues()[1].running == running, "chunks to be claimed")

    return hold


@pytest.fixture(
    scope="module",
    params=["embedded", "service", slow("celery-fakeredis-sqlite"), slow("celery-redis-postgresql")],
)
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
        yield deployment.go_remote() if request.param == "service" else deployment
