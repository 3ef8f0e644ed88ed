import shutil

import pytest

from tests.conftest import BOTH_BACKENDS, slow
from tictac_db.queue.inputs import InputWriter
from tictac_producer import Client


@pytest.fixture(params=["sqlite", slow("postgresql")])
def database_url(request, tmp_path):
    """A database of each kind that has its tables already. Creating them is tested in `tests/db`."""
    if request.param == "sqlite":
        return f"sqlite:///{shutil.copy(request.getfixturevalue('sqlite_template'), tmp_path)}"
    return request.getfixturevalue("postgres").copy_of(request.getfixturevalue("postgres_template"))


@pytest.fixture
def client(database_url, tmp_path, monkeypatch, request, deploy):
    """With small chunks, in a folder that holds an empty `runs`."""
    monkeypatch.setenv("TICTAC_CHUNK_RECORDS", "7")
    (tmp_path / "runs").mkdir()
    monkeypatch.chdir(tmp_path)
    if request.path.stem in BOTH_BACKENDS and database_url.startswith("postgres"):
        return deploy(database_url, CHUNK_RECORDS=7).go_remote().client
    client = Client(database_url)
    request.addfinalizer(client.close)
    return client


@pytest.fixture
def interrupt(client, monkeypatch):
    """Submits, with Ctrl-C once so many further chunks are stored."""

    def interrupt(chunks, *paths, **options):
        append, left = InputWriter.append, iter(range(chunks))

        def append_some(*arguments):
            if next(left, None) is None:
                raise KeyboardInterrupt
            append(*arguments)

        with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
            patch.setattr(InputWriter, "append", append_some)
            client.submit(*paths, **options)

    return interrupt
