"""Reviews that an earlier release stored, or left waiting."""

import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from tests.db.test_released import DUMPS


@pytest.fixture
def client(laptop):
    with closing(sqlite3.connect(laptop.folder / "tictac.db")) as connection:
        for dump in (DUMPS / "0002.sql", Path(__file__).with_name("released_reviews.sql")):
            connection.executescript(dump.read_text(encoding="utf-8"))
    return laptop.client


def test_a_stored_review_shows_what_it_did_in_the_release(client):
    game = client.show(6, game=1)
    assert (game.lost_at, game.holds_out, game.continuation) == (16, 112, [116, 112, 117])
    assert [(each.move, each.played, each.winning) for each in game.missed_wins] == [(9, 61, 5)]
    assert [move for move, verdict in enumerate(game.outcomes) if verdict] == [8, 16, 17, 18, 19]
    assert [
        (row.game, row.move, row.kind, row.player, row.better, row.size) for row in client.mistakes(6)
    ] == [
        (1, 9, "missed_win", "ash", 5, 15),
        (1, 16, "losing", "Zoë", 112, 15),
        (2, 2, "proven", "ash", 5, 3),
        (2, 3, "proven", "Zoë", 7, 3),
        (2, 5, "proven", "Zoë", 4, 3),
    ]
    assert client.status(6).mistakes == 5


@pytest.mark.parametrize(("job", "nodes"), [(6, 30_000), (7, 2000)], ids=["stored", "waiting"])
def test_it_is_done_again_once_and_with_no_smaller_budget(client, caplog, job, nodes):
    assert client.wait(job).mistakes >= 5
    client.review(job, nodes=1000)
    resigned = client.show(job, game=3)
    assert (resigned.review_nodes, resigned.mistakes[-1].kind) == (nodes, "losing")
    assert resigned.altair_accuracy > resigned.ezio_accuracy
    assert "have a review already" not in caplog.text
    client.review(job, nodes=1000)
    assert "3 of 3 games have a review already" in caplog.text
