"""Matches on real workers that are killed and frozen."""

import os
import signal
import time

import pytest

from tests.support import bots
from tests.support.deployment import pool_of, signal_group
from tests.support.servers import eventually

MATCH = "waiting", "search:nodes=300", "pbrain-plain"
OPTIONS = {"size": 7, "k": 5, "games": 12, "seed": 5, "nodes": 1000}


def games_of(client, job):
    return [each.as_dict() | {"job": 0, "tags": None} for each in client.games(job)]


def test_a_seed_gives_the_same_games_anywhere_and_through_kills(cluster, deploy, monkeypatch):
    monkeypatch.setenv("TICTAC_BOTS", str(bots.install(cluster.folder)))
    embedded = deploy().client
    expected = games_of(embedded, embedded.match(*MATCH, **OPTIONS))
    assert len(expected) == 36

    cluster.environment["TICTAC_BOTS"] = str(cluster.write("none.toml", ""))
    [without] = cluster.start_workers()
    del cluster.environment["TICTAC_BOTS"]
    done = cluster.run("match", *MATCH, *(f"--{name}={each}" for name, each in OPTIONS.items()), "--detach")
    assert "no worker has the bot waiting" in done.stderr
    assert "no worker has the bot waiting" in cluster.run("doctor", status=1).stdout
    [first] = cluster.start_workers()
    assert games_of(cluster.client, cluster.client.wait(1, timeout=120)) == expected

    [second] = cluster.start_workers(concurrency=2)
    (cluster.folder / "hold").touch()
    job = cluster.client.match(*MATCH, **OPTIONS, wait=False)
    eventually(lambda: len(list(cluster.folder.glob("waits-*"))) == 3)
    signal_group(first, signal.SIGKILL)
    pool_of(second)[0].kill()
    (cluster.folder / "hold").unlink()
    assert games_of(cluster.client, cluster.client.wait(job, timeout=120)) == expected
    assert cluster.client.totals().failed_attempts >= 1
    assert "verdicts" not in without.log()


@pytest.mark.slow
@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGINT])
def test_no_process_outlives_a_command(laptop, number):
    bots.install(laptop.folder)
    (laptop.folder / "hold").touch()
    command = laptop.start("match", "stuck", "pbrain-plain", "--size", 3, "--games", 2)
    eventually(lambda: list(laptop.folder.glob("waits-*")))
    assert len(bots.alive(laptop.folder)) == 4
    os.kill(command.pid, number)
    command.wait()
    eventually(lambda: not bots.alive(laptop.folder), "the bots to end", seconds=10)
    assert ("`tictac wait 1` goes on" in command.log()) == (number == signal.SIGINT)


@pytest.mark.slow
def test_a_freeze_is_nobodys_loss_on_time(laptop):
    bots.install(laptop.folder)
    (laptop.folder / "hold").touch()
    command = laptop.start("match", "waiting", "random", "--size", 3, "--games", 2, "--clock", "0/1.5")
    eventually(lambda: list(laptop.folder.glob("waits-*")))
    signal_group(command, signal.SIGSTOP)
    time.sleep(2)
    (laptop.folder / "hold").unlink()
    signal_group(command, signal.SIGCONT)
    assert command.wait() == 0
    assert {game.termination for game in laptop.client.games()} <= {"line", "full"}
    assert len(bots.started(laptop.folder)) == 2  # the game began again
