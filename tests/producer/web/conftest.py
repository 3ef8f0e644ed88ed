from contextlib import closing, contextmanager

import pytest

from tests.producer.web.server import GAME_SITE, TOKEN, Server
from tests.support.deployment import Deployment


@contextmanager
def serving(folder, *flags, **settings):
    with closing(Deployment(folder, **settings)) as deployment:
        server = Server(deployment, *flags)
        yield server
        server.stop()


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """With no token and no flags. Tests share it, so each looks only at its own jobs."""
    with serving(tmp_path_factory.mktemp("server"), CHUNK_RECORDS=5000) as server:
        yield server


@pytest.fixture(scope="session")
def guarded(tmp_path_factory):
    """With a token, small limits, and one site that may call /api/move."""
    flags = "--max-upload", "200KB", "--max-nodes", 2000, "--allow-origin", GAME_SITE
    with serving(tmp_path_factory.mktemp("guarded"), *flags, API_TOKEN=TOKEN) as server:
        yield server
