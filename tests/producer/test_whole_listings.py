"""A listing whose job is deleted meanwhile is whole, or ends in an error."""

import io

import pytest

from tests.support.naive import archive_text, random_games
from tictac_producer import NotFound, ResultsChanged

GAMES = random_games(100, seed=5, sizes=(4,))


def submit(client):
    return client.submit_stream(io.BytesIO(archive_text(GAMES).encode()), again=True).job


@pytest.mark.parametrize("named", [True, False])
def test_a_listing_whose_job_is_deleted_says_so(client, named):
    job = submit(client)
    reading = iter(client.games(job if named else None))
    next(reading)
    client.delete(job)
    with pytest.raises(ResultsChanged, match="job 1 was deleted"):
        list(reading)


def test_so_does_one_of_ended_jobs_when_a_job_goes_back_to_work(client):
    job = submit(client)
    reading = iter(client.games(since="2020-01-01"))
    next(reading)
    client.review(job, wait=False)
    with pytest.raises(ResultsChanged, match="went back to work"):
        list(reading)


def test_so_does_one_whose_job_came_after_its_start(client):
    submit(client)
    reading = iter(client.games())
    next(reading)
    later = submit(client)
    next(game for game in reading if game.job == later)
    client.delete(later)
    with pytest.raises(ResultsChanged, match="job 2 was deleted"):
        list(reading)


def test_a_listing_of_another_job_and_a_sorted_one_are_whole(client):
    kept, deleted = submit(client), submit(client)
    readings = [iter(client.games(kept)), iter(client.games(deleted, sort="length"))]
    firsts = [next(reading) for reading in readings]
    client.delete(deleted)
    for first, reading in zip(firsts, readings, strict=True):
        assert sorted(game.moves for game in (first, *reading)) == sorted(moves for _, moves in GAMES)


def test_a_job_that_is_deleted_before_its_listing_is_read_does_not_look_empty(client):
    job = submit(client)
    plain, in_order, positions = client.games(job), client.games(job, sort="length"), client.positions(job)
    client.delete(job)
    for read in (plain.to_arrow, in_order.to_arrow, positions.count, plain.count, lambda: plain.page(5)):
        with pytest.raises(NotFound):
            read()
