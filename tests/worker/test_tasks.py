"""Kinds of work are looked up by name, and a job's cached searches go when it ends."""

import sys

import pytest

from tictac_db.queue import jobs, states
from tictac_db.results import search_cache
from tictac_producer import QUEUES, Client
from tictac_worker import tasks
from tictac_worker.processing import WorkerContext, process_chunk

GAME = {"size": 3, "moves": [1, 4, 2, 5, 3]}
BOARDS = [[[3 * (cell == row * 7 + col) for col in range(7)] for row in range(7)] for cell in (0, 24)]

NEW_TASK = """
from tictac_db.queue import leases
from tictac_db.results.storing import storing


def compute(claim, payload, options, stop, cache):
    return payload.decode().upper()


def store(database, claim, word):
    with storing(database, claim) as connection:
        connection.exec_driver_sql(f"INSERT INTO shouted VALUES ('{word}')")
        leases.finish(connection, claim, {}, tagged=False)
    return {}
"""


@pytest.fixture
def site(deploy, database_url, monkeypatch):
    monkeypatch.setenv("TICTAC_CHUNK_RECORDS", "1")
    monkeypatch.setenv("TICTAC_LEASE_SECONDS", "3")
    return deploy(database_url)


def test_a_new_kind_of_work_is_one_file(site, tmp_path, monkeypatch):
    (tmp_path / "shouting.py").write_text(NEW_TASK)
    monkeypatch.setattr(tasks, "__path__", [*tasks.__path__, str(tmp_path)])
    monkeypatch.delitem(sys.modules, "tictac_worker.tasks.shouting", raising=False)
    site.sql("CREATE TABLE shouted (word text)")
    job = site.client.submit_records([GAME])
    work = [jobs.Work(word, 1, 0.5) for word in (b"five", b"six")]
    assert jobs.add_chunks(site.client._database, job.job, "shouting", work) == 2
    assert site.client.status(job).state == "running"
    assert site.client.wait(job).state == "done"
    assert sorted(site.sql("SELECT * FROM shouted")) == [("FIVE",), ("SIX",)]


def test_an_unknown_kind_is_parked_with_its_name(site):
    job = site.client.submit_records([GAME])
    jobs.add_chunks(site.client._database, job.job, "os.path", [jobs.Work(b"", 2, 0.5)])
    assert "the os.path of 2 games failed 5 times: this worker has no task" in site.client.wait(job).error


@pytest.mark.parametrize("end", [Client.wait, Client.cancel, lambda client, _: client.work(burst=True)])
def test_searches_are_kept_until_their_job_ends(site, monkeypatch, end):
    monkeypatch.setattr(search_cache, "WORTH_SHARING", -1)
    client = site.client
    job = client.submit_records(BOARDS, k=4, nodes=2000, wait=False)
    process_chunk(WorkerContext(client._database, "worker", 600, bool), QUEUES)
    states.note_ends(client._database)
    assert site.sql("SELECT count(*) FROM tictac_searches") == [(1,)]
    end(client, job)
    assert site.sql("SELECT count(*) FROM tictac_searches") == [(0,)]
