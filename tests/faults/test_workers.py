"""Workers that die, freeze, stop or meet a chunk that they cannot finish."""

import os
import signal
import sys
import time
from pathlib import Path

import pytest

from tests.faults.conftest import LEASE_SECONDS
from tests.support.deployment import pool_of, signal_group
from tests.support.servers import eventually
from tests.support.workload import CHUNK_RECORDS


def finish(site, workload):
    site.rig()
    site.client.wait(1, timeout=120)
    workload.check(site)


def failed_attempts(site):
    return site.client.totals().failed_attempts


def test_a_pool_process_is_killed(site, workload, hold):
    [worker] = site.start_workers(concurrency=2)
    hold(site, running=2)
    pool_of(worker)[0].kill()
    finish(site, workload)
    assert failed_attempts(site) == 1


def test_a_whole_worker_is_killed(site, workload, hold):
    victim, _ = site.start_workers(2)
    hold(site, running=2)
    signal_group(victim, signal.SIGKILL)
    finish(site, workload)
    assert len(site.client.workers()) == 1


def test_every_worker_is_killed_on_other_machines_and_a_new_one_starts(site, workload, hold):
    workers = site.start_workers(2)
    hold(site, running=2)
    for worker in workers:
        signal_group(worker, signal.SIGKILL)
    site.sql(
        "UPDATE tictac_chunks SET process = '1 elsewhere' WHERE state = 'running'"
    )  # only leases can tell
    site.rig()
    [newcomer] = site.start_workers()
    finish(site, workload)
    assert newcomer.log().count("fell silent") == failed_attempts(site) == 2


def test_a_long_chunk_keeps_its_lease(site, workload, hold):
    site.start_workers(2)
    hold(site, running=2)
    time.sleep(2 * LEASE_SECONDS)
    finish(site, workload)
    assert failed_attempts(site) == 0


def test_a_worker_frozen_past_its_lease_stores_nothing_when_it_wakes(site, workload, hold):
    sleeper, _ = site.start_workers(2)
    hold(site, running=2)
    signal_group(sleeper, signal.SIGSTOP)
    finish(site, workload)
    signal_group(sleeper, signal.SIGCONT)
    eventually(lambda: "dropped" in sleeper.log(), "the late worker to give up")
    workload.check(site)


def test_a_worker_frozen_in_the_middle_of_its_copy_holds_nobody_up(site, workload):
    site.start_workers()
    site.rig(freeze_in_copy=True)
    site.run(*workload.submit, "--detach")
    eventually((site.folder / "frozen").exists)
    site.start_workers()
    finish(site, workload)
    sleeper = site.processes[0]
    signal_group(sleeper, signal.SIGCONT)
    eventually(lambda: "dropped" in sleeper.log(), "the late worker to give up")
    workload.check(site)


@pytest.mark.parametrize("send", [os.kill, os.killpg], ids=["main process", "whole group"])
def test_sigterm_hands_work_back_at_once(site, workload, hold, send):
    [worker] = site.start_workers(concurrency=2)
    hold(site, running=2)
    send(worker.pid, signal.SIGTERM)
    assert worker.wait(60) == 0
    assert (site.client.queues()[1].running, failed_attempts(site), site.client.workers()) == (0, 0, [])
    site.rig()
    site.run("worker", "--burst")
    workload.check(site)


@pytest.mark.parametrize(
    ("fault", "cause"),
    [("raise_on", "RuntimeError: rigged to fail"), ("die_on", "died"), ("hang_on", "time limit")],
)
def test_a_chunk_that_always_fails_is_parked_until_retry(site, workload, fault, cause):
    if fault == "hang_on":
        site.environment["TICTAC_TIME_LIMIT_SECONDS"] = "2"
    site.rig(**{fault: CHUNK_RECORDS + 20})
    site.start_workers(concurrency=2)
    failure = site.run(*workload.submit, status=1).stderr
    assert "runs/a.txt record 51 to 100 failed 5 times" in failure
    assert cause in failure
    kept = [row["game"] for row in workload.expected["verdicts"] if not 51 <= row["game"] <= 100]
    assert [row.game for row in site.client.verdicts()] == kept
    assert "tictac retry" in site.run("doctor", status=1).stdout
    site.rig()
    site.run("retry", 1)
    finish(site, workload)


def test_embedded_a_chunk_that_always_fails_is_parked_until_retry(deploy, workload):
    site = deploy(LEASE_SECONDS=LEASE_SECONDS, CHUNK_RECORDS=CHUNK_RECORDS)
    site.rig(raise_on=70)
    producer = site.start(*workload.submit)
    assert producer.wait() == 1
    assert "runs/a.txt record 51 to 100 failed 5 times: RuntimeError" in producer.log()
    site.run("retry", 1)
    workload.check(site)


def test_cancel_frees_the_worker_and_retry_goes_on(site, workload, hold):
    [worker] = site.start_workers()
    hold(site)
    assert site.client.cancel(1).state == "cancelled"
    eventually(lambda: "dropped" in worker.log(), "the worker to let go")
    site.rig()
    assert site.client.best_move([[0] * 3] * 3).outcome == "draw"
    assert site.client.status(1).verdicts == 0
    site.client.retry(1)
    finish(site, workload)


def test_deleting_a_running_job_leaves_no_row(site, workload):
    site.start_workers(concurrency=2)
    site.rig(sleep=0.2)
    site.run(*workload.submit, "--detach")
    eventually(lambda: site.client.status(1).verdicts)
    site.client.delete(1)
    site.run(*workload.submit)
    workload.check(site, job=2)
    for table in ("chunks", "inputs", "tallies", "verdicts", "mistakes", "rejects", "moves"):
        assert site.sql(f"SELECT count(*) FROM tictac_{table} WHERE job = 1") == [(0,)]


def test_a_board_and_a_small_job_overtake_an_archive(site, workload):
    assert "no worker is listening" in site.run(*workload.submit, "--detach").stderr
    small = site.client.submit_records([{"size": 3, "moves": [5]}], wait=False).job
    board = site.client.submit_records([[[0] * 3] * 3], wait=False).job
    log = site.run("worker", "--burst", "--concurrency", 1).stderr
    order = [job for (job,) in site.sql("SELECT job FROM tictac_chunks ORDER BY started_at")]
    assert order[:4] == [board, 1, small, 1]
    assert log.count(" chunk ") == len(order)
    workload.check(site)


def test_plain_celery_runs_the_worker_and_the_operator_sees_it(site, workload):
    assert "no worker is listening" in site.run("doctor", status=1).stdout
    site.environment["CELERY_BROKER_URL"] = "redis://127.0.0.1:1/0"  # another project's
    site.start("-A", "tictac_worker", "worker", "-c", 1, program=[Path(sys.executable).with_name("celery")])
    site.run(*workload.submit)
    workload.check(site)
    [worker] = site.records("workers")
    assert (worker["queues"], worker["concurrency"], worker["doing"]) == (["interactive", "bulk"], 1, [])
    assert worker["records_per_second"] > 0
    site.run("doctor")
