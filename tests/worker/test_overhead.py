"""The queue spends few messages and round trips on a chunk, and loses nothing by that."""

from contextlib import closing

import pytest

from tests.conftest import start
from tests.support.proxy import Proxy
from tests.support.servers import Postgres
from tictac_db.bootstrap import open_database
from tictac_db.connection import deadlines
from tictac_db.queue import leases
from tictac_producer import QUEUES, Client, DatabaseUnavailable
from tictac_worker.broker import ENOUGH_MESSAGES
from tictac_worker.processing import ChunkEnd, WorkerContext, process_chunk

pytestmark = pytest.mark.slow

GAME = {"size": 3, "moves": [1, 4, 2, 5, 3]}
READY = b"Z\0\0\0\x05"  # with which PostgreSQL ends each of its answers


@pytest.fixture(autouse=True)
def chunks_of_one_game(monkeypatch):
    monkeypatch.setenv("TICTAC_CHUNK_RECORDS", "1")


def test_a_backlog_needs_few_messages_and_one_of_them_clears_it(deploy, postgres, redis):
    site = deploy(postgres.new_database(), redis.url, LEASE_SECONDS=30)
    job = site.client.submit_records([GAME] * 3 * ENOUGH_MESSAGES, wait=False)
    assert redis.client.llen(site.queue_key("bulk")) == ENOUGH_MESSAGES
    redis.client.ltrim(site.queue_key("bulk"), 0, 0)
    redis.client.execute_command("ACL", "SETUSER", "default", "-lpush")  # so that no sweep adds another
    site.start_workers()
    assert site.client.wait(job, timeout=120).verdicts == 3 * ENOUGH_MESSAGES


def test_the_round_trips_of_a_chunk(postgres, monkeypatch):
    monkeypatch.setattr(deadlines, "TRUSTED_SECONDS", 3600)
    monkeypatch.setattr(deadlines, "PLAN_SECONDS", 3600)
    answers = []
    with closing(Proxy(postgres)) as proxy, Client(proxy.url(postgres.new_database()), "") as client:
        client.submit_records([GAME] * 3, wait=False)
        with closing(open_database(proxy.url(client._settings.database), lease_seconds=3600)) as database:
            context = WorkerContext(database, "worker", 600, bool)
            process_chunk(context, QUEUES)
            monkeypatch.setattr("tictac_worker.processing.TICK", 3600)  # so that no lease is renewed
            proxy.silences = lambda packet: answers.append(packet.count(READY))
            assert process_chunk(context, QUEUES) is ChunkEnd.ENDED
            # To find, claim and load it; to begin and confirm; two tables; to finish and commit.
            assert sum(answers) == 9


@pytest.mark.parametrize("returned", [b"\0\x01id\0", b"attempts\0"], ids=["a chunk", "a claim"])
def test_a_lost_answer_to_a_write_without_a_transaction(postgres, monkeypatch, returned):
    """The statement, known by a column that it returns, is committed. Its sender never learns that."""
    monkeypatch.setenv("TICTAC_LEASE_SECONDS", "5")
    committed, is_lost = b"SELECT 1\0" + READY + b"I", iter([True])
    with closing(Proxy(postgres)) as proxy, Client(proxy.url(postgres.new_database()), "") as client:
        client.migrate()
        proxy.silences = lambda packet: returned in packet and committed in packet and next(is_lost, False)
        job = client.submit_records([GAME] * 20)
        assert (job.state, job.verdicts, proxy.silenced, client.totals().failed_attempts) == (
            "done",
            20,
            1,
            0,
        )


def test_a_connection_that_the_server_has_just_ended_is_replaced(postgres, monkeypatch):
    monkeypatch.setattr(deadlines, "TRUSTED_SECONDS", 3600)
    with closing(open_database(postgres.new_database())) as database:
        with database.read() as connection:
            ended = connection.exec_driver_sql("SELECT pg_backend_pid()").scalar()
        postgres.execute(f"SELECT pg_terminate_backend({ended}, 60000)")
        with database.read() as connection:
            assert connection.exec_driver_sql("SELECT pg_backend_pid()").scalar() != ended


def test_a_claim_on_a_standby_is_an_outage_to_wait_out():
    with start(Postgres) as server:
        with Client(url := server.new_database(), "") as client:
            client.submit_records([GAME], wait=False)
        server.stop()
        (server.folder / "data/standby.signal").touch()
        server.start()
        with closing(open_database(url)) as database, pytest.raises(DatabaseUnavailable, match="standby"):
            leases.claim_next(database, "token", "worker", QUEUES)
