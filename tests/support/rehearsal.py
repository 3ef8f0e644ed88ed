"""What most commands do, done once before they are forked, so that each finds the caches filled."""

import logging
import tempfile
from contextlib import chdir
from pathlib import Path

from tests.support.statements import share_compiled_statements
from tictac_producer import Client
from tictac_producer.web.app import create_app
from tictac_producer.web.policy import Policy
from tictac_worker.warming import warm_up


def rehearse():
    share_compiled_statements()
    warm_up()
    logging.disable()
    with tempfile.TemporaryDirectory() as folder, chdir(folder), Client() as client:
        for games in (20, 30):
            Path("games.txt").write_text("3 1 4 2 5 3\n" * games + "3 1 1\n" * (games == 30))
            client.submit("games.txt", review=games == 30)
        client.submit_records([[[0] * 3] * 3])
        for query in ("jobs", "verdicts", "games", "moves", "mistakes", "rejects", "stats", "workers"):
            list(getattr(client, query)())
        for route in create_app(client, Policy()).routes:  # FastAPI prepares a route when it first tries it
            route.matches({"type": "http", "method": "GET", "path": "/nowhere"})
    logging.disable(logging.NOTSET)
    tempfile.tempdir = None  # a fork may have another TMPDIR
