"""What a release has stored opens, whole, in this version. Each release with a new format adds its dump."""

import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

SOURCE = """{"size": 3, "moves": [3, 1, 5, 7, 9, 4], "id": "a"}
{"size": 3, "moves": [5, 5]}
{"board": [[0, 0, 3], [0, 3, 0], [0, 0, 5]], "id": "b"}
"""


@pytest.mark.parametrize(
    "dump", sorted(Path(__file__).with_name("released").glob("*.sql")), ids=lambda path: path.stem
)
def test_a_done_job_is_read_and_a_waiting_one_is_finished(dump, laptop):
    """The dump holds SOURCE twice, as mixed.jsonl with --review: job 1 is done, and job 2 was detached."""
    with closing(sqlite3.connect(laptop.folder / "tictac.db")) as connection:
        connection.executescript(dump.read_text())
    client = laptop.client
    assert [job.state for job in client.jobs()] == ["done", "queued"]
    assert client.submit(laptop.write("mixed.jsonl", SOURCE), review=True).job == 2
    for job in (1, 2):
        game, board = client.show(job, game=1), client.show(job, game=3)
        assert (game.verdict, game.moves, game.tags) == ("Ezio", [3, 1, 5, 7, 9, 4], {"id": "a"})
        assert [mistake.move for mistake in game.mistakes] == [2, 3, 5]
        assert (board.sector, board.outcome, board.tags) == (7, "draw", {"id": "b"})
        assert [(reject.line, reject.code) for reject in client.rejects(job)] == [(2, "repeated_sector")]
