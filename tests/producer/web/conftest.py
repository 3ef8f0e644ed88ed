import os
import shutil
from contextlib import closing, contextmanager

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.conftest import unavailable
from tests.producer.web.server import GAME_SITE, TOKEN, Server
from tests.support.deployment import Deployment

PATIENCE_MS = int(os.environ.get("PAGE_PATIENCE_MS", 120_000))  # a first search may have to be compiled
CHROMIUMS = ("chromium-headless-shell", "chromium", "chromium-browser")  # the first is the lightest
CHUNK_RECORDS = 7000  # of 3×3 games, enough for the compiled judge
QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]


@contextmanager
def serving(folder, *flags, **settings):
    with closing(Deployment(folder, **settings)) as deployment:
        server = Server(deployment, *flags)
        yield server
        server.stop()


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """With no token and no flags. Tests share it, so each looks only at its own jobs."""
    with serving(tmp_path_factory.mktemp("server"), CHUNK_RECORDS=CHUNK_RECORDS) as server:
        yield server


@pytest.fixture(scope="session")
def guarded(tmp_path_factory):
    """With a token, small limits, and one site that may call /api/move."""
    flags = "--max-upload", "200KB", "--max-nodes", 2000, "--allow-origin", GAME_SITE
    with serving(tmp_path_factory.mktemp("guarded"), *flags, API_TOKEN=TOKEN) as server:
        yield server


@pytest.fixture(scope="module")
def browser():
    if not (chromium := next(filter(None, map(shutil.which, CHROMIUMS)), None)):
        unavailable("chromium is not on PATH")
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=QUIET)


@pytest.fixture
def page(browser):
    """A blank tab. The tests of the page itself have one of their own, which is watched for faults."""
    with browser.new_context() as context:
        yield context.new_page()
