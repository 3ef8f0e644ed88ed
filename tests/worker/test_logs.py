"""Users' text stays text in a worker's log: it can neither drive a terminal nor forge a line."""

import io
import logging

import pytest

from tests.support import bots
from tictac.runtime import logs


@pytest.fixture(params=["laptop", pytest.param("cluster", marks=pytest.mark.slow)])
def site(request):
    """Without a broker, and under Celery, which sets up logging in its own way."""
    return request.getfixturevalue(request.param)


def log_of_a_worker(site):
    worker = site.start("worker", "--burst", "--concurrency", 1)
    assert worker.wait(120) == 0
    assert "\x1b" not in worker.log()
    return worker.log()


def test_a_bots_error_output_stays_text_in_the_workers_log(site):
    bots.install(site.folder, "[loud]\n" + r"""command = ["sh", "-c", 'printf "\033[2Jboom" >&2']""")
    site.run("match", "loud", "random", "--size", 3, "--detach")
    assert r"\x1b[2Jboom" in log_of_a_worker(site)


def test_a_files_name_stays_text_in_the_workers_log(site):
    file = site.write("a\x1b[2J\nforged.txt", "3 1 4 2 5 3\n" * 20)
    site.run("submit", file, "--detach")
    file.write_text("3 1 1 2 5 3\n" * 20)
    site.run("submit", file, "--detach", "--replace")
    assert r"a\x1b[2J\nforged.txt has no game or board in job 2" in log_of_a_worker(site)


def test_a_traceback_keeps_its_lines_below_its_message():
    log, written = logging.Logger("apart"), io.StringIO()
    log.addHandler(logging.StreamHandler(written))
    logs.apply_format(log)
    log.error("it failed", exc_info=ValueError("\x1b[2J\nforged"))
    message, *traceback = written.getvalue().splitlines()
    assert message.endswith(" ERROR it failed")
    assert traceback == [r"  ValueError: \x1b[2J", "  forged"]
