"""What a release has stored opens, whole, in this version. Each release with a new format adds its dump."""

import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from tests.db.released.write_0002 import MIXED, REPEATS

DUMPS = Path(__file__).with_name("released")
TABLE_GAMES = [
    ([1, 4, 2, 5, 3], "Altair", "ash", "Zoë", "Altair"),
    ([3, 1, 5, 7, 9, 4], "Ezio", "Zoë", "ash", "Ezio"),
    ([5, 1], "Unfinished", "ash", "birch", "Ezio"),
]


def restored(site, schema):
    with closing(sqlite3.connect(site.folder / "tictac.db")) as connection:
        connection.executescript((DUMPS / f"{schema}.sql").read_text(encoding="utf-8"))
    return site.client


@pytest.mark.parametrize("schema", sorted(path.stem for path in DUMPS.glob("*.sql")))
def test_a_done_job_is_read_and_a_waiting_one_is_finished(schema, laptop):
    """The dump holds MIXED twice, as mixed.jsonl with --review: job 1 is done, and job 2 was detached."""
    client = restored(laptop, schema)
    assert [job.state for job in client.jobs()][:2] == ["done", "queued"]
    assert client.submit(laptop.write("mixed.jsonl", MIXED), review=True).job == 2
    for job in (1, 2):
        game, board = client.show(job, game=1), client.show(job, game=3)
        assert (game.verdict, game.moves, game.tags) == ("Ezio", [3, 1, 5, 7, 9, 4], {"id": "a"})
        assert [mistake.move for mistake in game.mistakes] == [2, 3, 5]
        assert (board.sector, board.outcome, board.tags) == (7, "draw", {"id": "b"})
        assert [(reject.line, reject.code) for reject in client.rejects(job)] == [(2, "repeated_sector")]


@pytest.mark.parametrize(
    ("job", "tables"),
    [(3, {"labelled.csv": 1}), (4, {"labelled.csv": 1, "rows.csv": REPEATS, "rows.jsonl": REPEATS})],
    ids=["done", "queued"],
)
def test_every_kind_of_record_of_schema_0002(job, tables, laptop):
    client = restored(laptop, "0002")
    assert client.wait(job).state == "done"

    def games(file, *fields):
        return [
            tuple(getattr(game, name) for name in fields) for game in client.games(job, file=f"all/{file}")
        ]

    def rejects(file):
        return [(reject.line, reject.code) for reject in client.rejects(job, file=f"all/{file}")]

    assert games("plain.txt", "game", "k", "verdict", "decided_at") == [
        (1, 3, "Stale", None),
        (2, 3, "Ezio", 6),
        (4, 3, "Altair", 5),
    ]
    assert rejects("plain.txt") == [(3, "repeated_sector")]
    assert games("from-zero.txt", "moves", "verdict") == [
        ([1, 4, 2, 5, 3], "Altair"),
        ([3, 1, 5, 7, 9, 4], "Ezio"),
        ([1, 5, 2, 3, 4, 7], "Ezio"),
    ]
    for file, repeats in tables.items():
        assert games(file, "moves", "verdict", "altair_name", "ezio_name", "claimed") == TABLE_GAMES * repeats
        tags = {"black": "Zoë", "white": "ash", "winner": "ash", "event": "spring"}
        assert games(file, "tags")[-2] == (tags,)
        last_lines = range(4 + file.endswith("csv"), 4 * repeats + 2, 4)
        assert rejects(file) == [(line, "repeated_sector") for line in last_lines]
    assert [(board.sector, board.tags) for board in client.moves(job)] == [(7, {"id": "b"})]
    assert [line for line, _ in rejects("boards.jsonl")] == [2]
    assert rejects("empty.txt") == [(None, "empty")]
    assert games("psq/*", "variant", "verdict", "length") == [
        ("exact", "Altair", 9),
        ("freestyle", "Unfinished", 5),
        ("freestyle", "Altair", 9),
    ]
    assert games("psq/*", "altair_name", "ezio_name", "claimed") == [
        ("alder.zip", "bryony.zip", claimed) for claimed in ("Altair", "Altair", None)
    ]


def test_a_queued_review_of_schema_0002(laptop):
    client = restored(laptop, "0002")
    assert not list(client.mistakes(5))
    assert client.wait(5).state == "done"
    assert [mistake.move for mistake in client.mistakes(5)] == [2, 3, 5]
