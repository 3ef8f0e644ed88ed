"""The embedded mode needs nothing that only POSIX has."""

import subprocess
import sys

import pytest

pytestmark = pytest.mark.slow

# Libraries ask for these only after looking at the platform's name, so they are loaded first.
WITHOUT_POSIX = """
import os
os.supports_dir_fd.clear()  # or shutil picks its POSIX way to delete a folder
import signal, sys, numba, psutil, sqlalchemy, typer, concurrent.futures.thread
for name in ("fork", "register_at_fork", "getuid", "geteuid", "killpg", "sched_getaffinity", "O_NONBLOCK"):
    delattr(os, name)
for name in ("SIGKILL", "SIGURG", "SIGHUP", "SIGPIPE", "SIGALRM", "SIGUSR1", "setitimer", "alarm"):
    delattr(signal, name)
sys.modules.update(dict.fromkeys(("fcntl", "resource", "termios", "celery")))
from tictac_producer import Client
with Client("sqlite:///tictac.db", "") as client:
    client.submit("games.txt", review=True)
    print(client.stats()[0].altair, client.best_move([[0] * 4] * 4).outcome, client.positions().count())
"""


def test_submitting_searching_and_querying(tmp_path):
    (tmp_path / "games.txt").write_text("3 1 4 2 5 3\n" * 20_000)
    assert subprocess.check_output([sys.executable, "-c", WITHOUT_POSIX], cwd=tmp_path) == b"20000 draw 6\n"
