import time
from contextlib import closing

import pytest

from tictac.chunks.codec import unpack
from tictac.engine.stopping import Stop
from tictac_db.bootstrap import open_database
from tictac_db.queue import leases
from tictac_db.results.storing import ChunkRows, store
from tictac_producer import QUEUES, Client
from tictac_worker.computing import compute

GAME = {"size": 3, "moves": [1, 4, 2, 5, 3]}


@pytest.fixture
def client(database_url, monkeypatch):
    monkeypatch.setenv("TICTAC_CHUNK_RECORDS", "1")
    with Client(database_url) as client:
        yield client


@pytest.fixture
def database(database_url):
    """Its leases lapse at once, and its failed chunks are due at once."""
    with closing(open_database(database_url, lease_seconds=-1)) as database:
        yield database


def claim(database, token="token"):
    return leases.claim_next(database, token, "worker", QUEUES)


def results_of(database, held):
    payload, options = leases.load(database, held)
    return ChunkRows(held.job, held.number, compute(unpack(payload), options, Stop()))


def test_a_board_goes_first_and_jobs_take_turns(client, database):
    client.submit_records([GAME] * 4, wait=False)
    taken = [claim(database)]
    client.submit_records([GAME] * 2, wait=False)
    client.submit_records([[[0] * 3] * 3], wait=False)
    while held := claim(database):
        taken.append(held)
        time.sleep(0.002)  # SQLite's clock, by which turns are taken, counts milliseconds
    assert [(held.job, held.number) for held in taken] == [
        (1, 1),
        (3, 1),
        (2, 1),
        (1, 2),
        (2, 2),
        (1, 3),
        (1, 4),
    ]


def test_a_worker_that_wakes_late_changes_nothing(client, database):
    job = client.submit_records([GAME], wait=False).job
    late = claim(database, "late")
    results = results_of(database, late)
    assert leases.recover(database, lapsed_too=False) == []
    assert len(leases.recover(database, lapsed_too=True)) == 1
    rightful = claim(database, "rightful")

    def try_everything():
        assert not leases.renew(database, late)
        assert not leases.fail(database, late, "late")
        assert not leases.release(database, late.token)
        with pytest.raises(leases.ClaimLost):
            store(database, late, results)

    try_everything()
    assert (client.status(job).state, list(client.verdicts(job))) == ("running", [])
    store(database, rightful, results)
    try_everything()
    assert len(list(client.verdicts(job))) == client.status(job).verdicts == 1


def test_rows_written_under_a_claim_that_is_lost_meanwhile_are_rolled_back(client, database, monkeypatch):
    job = client.submit_records([GAME], wait=False).job
    held = claim(database)
    results = results_of(database, held)
    client.cancel(job)
    monkeypatch.setattr(leases, "confirm", lambda *_: None)
    with pytest.raises(leases.ClaimLost):
        store(database, held, results)
    with database.read() as connection:
        assert connection.exec_driver_sql("SELECT count(*) FROM verdicts").scalar() == 0


def test_a_job_goes_through_its_states(client, database):
    job = client.submit_records([GAME], name="one game", wait=False).job
    assert client.status(job).state == "queued"
    for _ in range(2 * leases.MAX_ATTEMPTS):  # handing back costs no attempt
        claim(database)
        assert client.status(job).state == "running"
        leases.release(database, "token")
    for _ in range(leases.MAX_ATTEMPTS):
        assert leases.fail(database, claim(database), "it broke")
    assert claim(database) is None
    failed = client.status(job)
    assert (failed.state, failed.error) == ("failed", "one game record 1 to 1 failed 5 times: it broke")
    assert client.retry(job).state == "queued"
    assert client.cancel(job).state == "cancelled"
    assert claim(database) is None
    assert client.retry(job).state == "queued"
    assert (client.wait(job).state, client.cancel(job).state) == ("done", "done")
