"""A worker takes work before its code is compiled."""

import psutil
import pytest

from tests.support.deployment import pool_of
from tests.support.servers import eventually

pytestmark = pytest.mark.usefixtures("new_interpreters")


def test_games_are_judged_while_the_engine_is_still_to_be_compiled(cluster, tmp_path):
    cluster.environment["NUMBA_CACHE_DIR"] = str(cache := tmp_path / "compiled")
    [worker] = cluster.start_workers()
    [compiler] = [child for child in pool_of(worker) if "tictac_worker.warming" in child.cmdline()]
    compiler.suspend()
    submitted = cluster.run("submit", cluster.write("games.txt", "3 1 4 2 5 3\n"))
    assert "no worker" not in submitted.stderr
    assert [game.verdict for game in cluster.client.verdicts()] == ["Altair"]
    assert not list(cache.rglob("*search_root*"))
    worker.terminate()
    assert worker.wait(60) == 0
    eventually(lambda: not compiler.is_running() or compiler.status() == psutil.STATUS_ZOMBIE)


def test_with_its_code_compiled_a_worker_starts_no_compiler(cluster):
    [worker] = cluster.start_workers()
    assert len(pool_of(worker)) == 1
