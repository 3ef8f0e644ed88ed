"""Connections that stop carrying bytes, but never close."""

import signal
import time
from contextlib import closing

import psycopg
import pytest

from tests.conftest import LEASE_SECONDS
from tests.support.deployment import pool_of
from tests.support.proxy import Proxy
from tests.support.servers import eventually
from tests.support.workload import CHUNK_RECORDS
from tictac_db.bootstrap import open_database
from tictac_producer import Client


@pytest.fixture
def proxies(postgres, redis):
    with closing(Proxy(postgres)) as to_postgres, closing(Proxy(redis)) as to_redis:
        yield to_postgres, to_redis


@pytest.fixture
def proxied(cluster, proxies):
    """Its commands go through the proxies, and its `client` does not."""
    for name, proxy in zip(("TICTAC_DATABASE_URL", "TICTAC_BROKER_URL"), proxies, strict=True):
        cluster.environment[name] = proxy.url(cluster.environment[name])
    return cluster


def test_a_job_ends_right_whichever_connection_falls_silent(proxied, proxies, workload):
    to_postgres, to_redis = proxies
    proxied.start_workers()
    to_redis.silence_next(b"BRPOP")
    eventually(lambda: to_redis.silenced)
    to_redis.silence_next(b"LPUSH")
    moments = [b"INSERT INTO tictac_jobs", b"INSERT INTO tictac_inputs", b"COPY tictac_game_blocks"]
    moments += [b"DELETE FROM tictac_inputs", b"COMMIT\0Z", b"FOR UPDATE SKIP LOCKED"]
    to_postgres.silences = lambda packet: any(each in packet and not moments.remove(each) for each in moments)
    proxied.run(*workload.submit)
    workload.check(proxied)
    assert (moments, to_redis.silenced, proxied.client.totals().failed_attempts) == ([], 2, 0)


@pytest.mark.parametrize("answers_passed", range(5))
def test_no_lost_answer_to_a_commit_fails_or_doubles_a_job(postgres, monkeypatch, answers_passed):
    monkeypatch.setenv("TICTAC_LEASE_SECONDS", "2")
    with closing(Proxy(postgres)) as proxy, Client(proxy.url(postgres.new_database()), "") as client:
        proxy.silence_next(b"COMMIT\0Z", answers_passed)
        job = client.submit_records([{"size": 3, "moves": [1, 2, 5, 3, 9]}], wait=False)
        eventually(lambda: client.wait(job) and proxy.silenced)
        proxy.silence_next(b"COMMIT\0Z", answers_passed % 2)
        assert client.review(job).mistakes == 1
        assert ([each.verdicts for each in client.jobs()], proxy.silenced) == ([1], 2)


def test_a_long_statement_goes_on_where_the_server_takes_no_probe(postgres):
    postgres.execute("CREATE ROLE lonely LOGIN CONNECTION LIMIT 1")
    url = postgres.new_database(options="OWNER lonely").replace(f"//{postgres.login}@", "//lonely@")
    with closing(open_database(url, lease_seconds=5)) as database, database.read() as connection:
        assert connection.exec_driver_sql("SELECT 1 FROM pg_sleep(2)").scalar() == 1


def test_a_long_wait_for_a_lock_is_no_silence(deploy, postgres):
    site = deploy(postgres.new_database(), LEASE_SECONDS=LEASE_SECONDS)
    site.client.migrate()
    with psycopg.connect(site.database) as holder:
        holder.execute("LOCK tictac_jobs")
        command = site.start("jobs")
        eventually(lambda: site.sql("SELECT 1 FROM pg_locks WHERE NOT granted"))
        time.sleep(2)
    assert command.wait() == 0, command.log()


def test_a_chunk_that_can_never_be_stored_does_not_keep_its_lease(proxied, proxies):
    def cut_off(packet):
        if b"COPY tictac_game_blocks" in packet:
            raise OSError

    proxies[0].silences = cut_off
    worker = proxied.start("worker", "--broker", "", "-c", 1)
    proxied.client.submit_records([{"size": 3, "moves": [5]}], wait=False)
    eventually(lambda: "attempt 1 of 5 failed: cannot reach the database" in worker.log())
    proxies[0].silences = lambda packet: False
    assert proxied.client.wait(1, timeout=90).verdicts == 1


def test_a_signal_ends_every_command_while_all_is_silent(proxied, proxies, workload):
    proxied.environment |= {"TICTAC_LEASE_SECONDS": "36000", "TICTAC_CHUNK_RECORDS": str(CHUNK_RECORDS)}
    proxied.rig(sleep=3600)
    [celery] = proxied.start_workers(concurrency=2)
    local, server = (
        proxied.start("worker", "--broker", ""),
        proxied.start("serve", "--port", 0, "--broker", ""),
    )
    producer = proxied.start(*workload.submit)
    eventually(lambda: len(proxied.live_workers()) == 3 and proxied.client.queues()[1].running > 2)
    for proxy in proxies:
        proxy.silences = lambda packet: True
    eventually(lambda: proxies[0].silenced > 5)
    pool = pool_of(celery)
    producer.send_signal(signal.SIGINT)
    for process in (celery, local, server):
        process.terminate()
    assert [process.wait(60) for process in (producer, celery, local, server)] == [130, 0, 0, 0]
    eventually(lambda: all(not each.is_running() or each.status() == "zombie" for each in pool))
