"""Input without a usable record never takes the place of stored games."""

import gzip
from pathlib import Path

import pytest

GAME = b"3 1 4 2 5 3\n"


@pytest.mark.parametrize("games", [1, 20])
@pytest.mark.parametrize(
    "spoil",
    [
        lambda good: b"3 1 1\n" * 5,
        lambda good: b"size,moves\n",
        lambda good: b"<html>Not found</html>\n",
        lambda good: gzip.compress(good)[:12],
        lambda good: good + bytes(range(256)) * 20,
        lambda good: good + bytes(4096),
    ],
    ids=["rejects", "header", "prose", "cut", "binary-appended", "zeros-appended"],
)
def test_the_good_games_stay(client, games, spoil):
    Path("log.txt").write_bytes(GAME * games)
    client.submit("log.txt")
    Path("log.txt").write_bytes(spoil(GAME * games))
    for _ in range(2):
        client.submit("log.txt", replace=True)
        assert [game.moves for game in client.games()] == [[1, 4, 2, 5, 3]] * games
