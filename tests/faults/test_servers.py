"""Redis and PostgreSQL forget, repeat themselves, and go away."""

import json
import time

import pytest

from tests.conftest import start
from tests.faults.conftest import LEASE_SECONDS
from tests.support.servers import Postgres, eventually
from tests.support.workload import CHUNK_RECORDS


@pytest.mark.parametrize("loss", ["flushed", "restarted"])
def test_redis_forgets_every_message(site, redis, workload, hold, loss):
    site.start_workers()
    hold(site)
    if loss == "flushed":
        redis.client.flushall()
    else:
        redis.stop()
        redis.start()
    site.rig()
    site.client.wait(1, timeout=120)
    workload.check(site)


def test_redis_is_down_during_submit(site, redis, workload):
    site.start_workers()
    redis.stop()
    producer = site.start(*workload.submit)
    eventually(lambda: [job for job in site.client.jobs() if job.state == "queued"], "the input to be stored")
    redis.start()
    assert producer.wait(120) == 0
    assert producer.log().count("cannot reach the broker") == 1
    workload.check(site)


def test_every_message_is_delivered_three_times(site, redis, workload):
    site.run(*workload.submit, "--detach")
    messages = redis.client.lrange("bulk", 0, -1)
    assert [(len(messages),)] == site.sql("SELECT count(*) FROM tictac_chunks")
    assert {json.loads(message)["content-type"] for message in messages} == {"application/json"}
    redis.client.lpush("bulk", *messages, *messages)
    site.start_workers(2)
    eventually(lambda: not redis.client.llen("bulk"))
    site.client.wait(1, timeout=120)
    workload.check(site)


def test_a_long_queue_is_not_flooded_with_spare_messages(site, redis, workload, hold):
    site.start_workers()
    hold(site)
    before = redis.client.llen("bulk")
    time.sleep(LEASE_SECONDS)
    assert redis.client.llen("bulk") == before >= site.client.queues()[1].waiting


@pytest.mark.parametrize("mode", ["fast", "immediate"])
def test_postgresql_is_away_for_longer_than_a_lease(deploy, redis, workload, mode):
    with start(Postgres) as postgres:
        lease = LEASE_SECONDS + 2
        site = deploy(postgres.new_database(), redis.url, LEASE_SECONDS=lease, CHUNK_RECORDS=CHUNK_RECORDS)
        site.start_workers(2)
        site.rig(sleep=3600)
        producer = site.start(*workload.submit)
        eventually(lambda: site.client.queues()[1].running == 2)
        postgres.stop(mode)
        site.rig(sleep=0.1)
        time.sleep(1.2 * lease)
        postgres.start()
        assert producer.wait(120) == 0, producer.log()
        workload.check(site)
        assert site.client.totals().failed_attempts == 0
