"""Producers that die, meet each other, or run out of disk."""

import os
import resource
import signal
import subprocess
from contextlib import contextmanager

import pytest

from tests.support.servers import eventually
from tests.support.workload import Workload


@pytest.fixture(scope="module")
def long_input(tmp_path_factory):
    """With two records a chunk, it takes long enough to store that a signal can come in between."""
    return Workload(tmp_path_factory.mktemp("long"), chunks=8)


def midway(cluster, long_input):
    """A producer that has part of its input stored."""
    cluster.environment["TICTAC_CHUNK_RECORDS"] = "2"
    cluster.client.migrate()
    producer = cluster.start(*long_input.submit)
    eventually(lambda: cluster.sql("SELECT 1 FROM tictac_jobs WHERE chunks > 3"), "a few chunks")
    cluster.environment["TICTAC_CHUNK_RECORDS"] = "50"
    return producer


@pytest.mark.parametrize(
    "number", [signal.SIGKILL, signal.SIGINT, signal.SIGTERM], ids=lambda each: each.name
)
def test_an_embedded_submit_is_interrupted_and_run_again(deploy, database_url, long_input, number):
    cluster = deploy(database_url, LEASE_SECONDS=3600)  # it must not have to wait for a lease
    producer = midway(cluster, long_input)
    producer.send_signal(number)
    assert producer.wait() == (-number if number == signal.SIGKILL else 130)
    assert "Traceback" not in producer.log()
    assert "resuming job 1" in cluster.run(*long_input.submit).stderr
    long_input.check(cluster)
    assert len(list(cluster.client.jobs())) == 1


def test_a_producer_frozen_past_its_lease_is_replaced_and_then_stops(cluster, long_input):
    cluster.start_workers()
    first = midway(cluster, long_input)
    first.send_signal(signal.SIGSTOP)
    assert "resuming job 1" in cluster.run(*long_input.submit).stderr
    first.send_signal(signal.SIGCONT)
    assert first.wait() == 1
    assert "taken over by another producer" in first.log()
    long_input.check(cluster)


def test_a_second_producer_of_the_same_input_waits_for_the_first(cluster, long_input):
    cluster.environment["TICTAC_LEASE_SECONDS"] = "3600"
    cluster.start_workers()
    cluster.environment["TICTAC_CHUNK_RECORDS"] = "4"
    producers = [cluster.start(*long_input.submit) for _ in range(2)]
    assert [producer.wait() for producer in producers] == [0, 0]
    assert sum("already stored in job 1" in producer.log() for producer in producers) == 1
    long_input.check(cluster)
    assert len(list(cluster.client.jobs())) == 1


def test_four_submits_share_one_sqlite_file_with_queries_beside_them(deploy, workload):
    cluster = deploy(CHUNK_RECORDS=20)
    producers = [cluster.start(*workload.submit, "--again") for _ in range(4)]
    while any(producer.poll() is None for producer in producers):
        counted = cluster.client.verdicts().count()
        assert len(list(cluster.client.verdicts())) >= counted
    assert [producer.wait() for producer in producers] == [0] * 4, [producer.log() for producer in producers]
    for job in range(1, 5):
        workload.check(cluster, job)
    assert cluster.client.totals().failed_attempts == 0


def test_sqlite_meets_a_limit_on_its_file_size(deploy, workload):
    cluster = deploy(CHUNK_RECORDS=20)
    cluster.run("migrate")
    limit = 300_000, resource.RLIM_INFINITY
    refused = cluster.run(
        *workload.submit, status=1, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, limit)
    )
    assert "is its disk full?" in refused.stderr
    cluster.run(*workload.submit)
    workload.check(cluster)


@contextmanager
def small_disk(folder, megabytes):
    folder.mkdir()
    mount = [
        "mount",
        "-t",
        "tmpfs",
        "-o",
        f"size={megabytes}m,mode=700,uid={folder.parent.stat().st_uid}",
        "tmpfs",
        folder,
    ]
    if subprocess.run(mount, capture_output=True).returncode:
        pytest.skip("mounting a small disk takes root")
    try:
        yield folder
    finally:
        subprocess.run(["umount", "--lazy", folder], check=True)


def fill(disk, leaving):
    space = os.statvfs(disk)
    (disk / "ballast").write_bytes(bytes(space.f_bavail * space.f_frsize - leaving))
    return disk / "ballast"


def test_the_disk_under_sqlite_fills_up(deploy, workload, tmp_path):
    with small_disk(tmp_path / "disk", 48) as disk:
        cluster = deploy(f"sqlite:///{disk}/tictac.db", CHUNK_RECORDS=20)
        cluster.run("migrate")
        ballast = fill(disk, leaving=400_000)
        assert "is its disk full?" in cluster.run(*workload.submit, status=1).stderr
        ballast.unlink()
        cluster.run(*workload.submit)
        workload.check(cluster)


def test_the_disk_under_postgresql_fills_up(deploy, postgres, redis, workload):
    with small_disk(postgres.folder / "disk", 32) as disk:
        postgres.execute(f"CREATE TABLESPACE small LOCATION '{disk}'")
        cluster = deploy(postgres.new_database("cramped", "TABLESPACE small"), redis.url, CHUNK_RECORDS=50)
        try:
            cluster.run(*workload.submit, "--detach")
            ballast = fill(disk, leaving=120_000)
            worker = cluster.start("worker", "--concurrency", 1)
            eventually(lambda: "is its disk full?" in worker.log(), "the disk to fill")
            ballast.unlink()
            cluster.client.wait(1, timeout=120)
            workload.check(cluster)
            assert cluster.client.totals().failed_attempts == 0
        finally:
            cluster.close()
            postgres.execute("DROP DATABASE cramped WITH (FORCE)")
            postgres.execute("DROP TABLESPACE small")
