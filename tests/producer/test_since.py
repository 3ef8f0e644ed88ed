"""Exports by `--since` miss nothing, and the view `jobs` says what `Client` does."""

import time
from datetime import UTC, datetime

import pytest

from tictac_producer import InvalidOption

GAME = {"size": 3, "moves": [1, 4, 2, 5, 3]}


def moment():
    time.sleep(0.005)  # SQLite's clock counts milliseconds
    now = datetime.now(UTC)
    time.sleep(0.005)
    return now


def exported(client, since):
    return sorted({row.job for row in client.games(since=since)})


def test_a_job_that_ends_after_a_later_one_is_in_the_next_export(client):
    start = moment()
    slow, quick = client.submit_records([GAME] * 20, wait=False), client.submit_records([GAME])
    assert (slow.finished_at, exported(client, start)) == (None, [2])
    first_night = moment()
    assert client.games(since=first_night).explain_empty()[0].startswith("no games in any job match --since")
    slow = client.wait(slow)
    assert start < quick.finished_at < first_night < slow.finished_at == client.status(slow).finished_at
    assert exported(client, first_night.isoformat()) == exported(client, slow.finished_at) == [1]
    assert (
        [row.games for row in client.stats(since=first_night)]
        == [client.games(since=first_night).count()]
        == [20]
    )
    second_night = moment()
    client.review(quick)
    assert (exported(client, second_night), exported(client, "2020-01-01")) == ([2], [1, 2])
    with pytest.raises(InvalidOption, match="must be a time"):
        client.games(since="yesterday")


def test_a_job_whose_end_nobody_has_noted_is_in_every_export(client, deploy, database_url):
    client.submit_records([GAME])
    deploy(database_url).sql("UPDATE tictac_jobs SET finished_at = NULL")
    assert exported(client, moment()) == [1]


def test_the_view_of_jobs(client, deploy, database_url):
    client.submit_records([GAME, {"size": 3, "moves": [1, 1]}], name="done")
    client.submit_records([GAME], wait=False)
    client.cancel(client.submit_records([GAME], wait=False))
    rows = deploy(database_url).sql(
        "SELECT job, name, state, verdicts, rejects, finished_at FROM jobs ORDER BY job"
    )
    assert [row[:5] for row in rows] == [
        (each.job, each.name, state, each.verdicts, each.rejects)
        for each, state in zip(client.jobs(), ("done", "queued", "cancelled"), strict=True)
    ]
    ended = datetime.fromisoformat(str(rows[0][5]))
    assert ended.replace(tzinfo=ended.tzinfo or UTC).timestamp() == pytest.approx(
        client.status(1).finished_at.timestamp(), abs=0.002
    )
    assert rows[1][5] is None
