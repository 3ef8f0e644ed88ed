"""The same behaviour embedded, through Celery on fakeredis, and through Celery on Redis and PostgreSQL."""

import json
import random
import zipfile

import pytest

from tests.support.naive import archive_text, every_3x3_game
from tictac import best_move
from tictac_producer import InvalidRecord

CLASSIC = ["3 5 9 3 7 8 2 4 6 1", "3 3 1 5 7 9 4 6 8 2", "3 3 1 6 9 5 7 4 8 2"]
MUST_BLOCK = [[0, 0, 3], [0, 3, 0], [0, 0, 5]]


def test_the_classic_games_in_both_forms(anywhere):
    anywhere.write("classic/one-line.txt", "\n".join(CLASSIC))
    anywhere.write("classic/two-line.txt", "\n".join(game.replace(" ", "\n", 1) for game in CLASSIC))
    [job] = anywhere.records("submit", "classic")
    assert (job["state"], job["files"], job["verdicts"], job["rejects"]) == ("done", 2, 6, 0)
    found = anywhere.records("verdicts", "--job", job["job"])
    assert [(row["verdict"], row["decided_at"]) for row in found] == [
        ("Stale", None),
        ("Ezio", 6),
        ("Altair", 7),
    ] * 2
    assert [row["line"] for row in found] == [1, 2, 3, 1, 3, 5]


def test_every_3x3_game_in_one_archive(anywhere):
    with zipfile.ZipFile(anywhere.folder / "all.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("day1/games.txt", archive_text((3, moves) for moves in every_3x3_game()))
    job = anywhere.client.submit(anywhere.folder / "all.zip").job
    [stats] = anywhere.client.stats(job, by="file")
    assert (stats.file, stats.altair, stats.ezio, stats.stale) == (
        "all.zip/day1/games.txt",
        131_184,
        77_904,
        46_080,
    )
    counted = anywhere.sql(f"SELECT verdict, count(*) FROM verdicts WHERE job = {job} GROUP BY 1 ORDER BY 1")
    assert counted == [("Altair", 131_184), ("Ezio", 77_904), ("Stale", 46_080)]


def test_a_bad_record_is_one_reject_and_nothing_else_is_lost(anywhere):
    anywhere.write("bad.txt", f"{CLASSIC[0]}\n\n3 1 2 2\n{CLASSIC[1]}\n")
    submitted = anywhere.run("submit", "bad.txt", "--format", "json")
    job = json.loads(submitted.stdout)["job"]
    assert "bad.txt, line 3: move 3 repeats sector 2" in submitted.stderr
    assert [(row.file, row.line, row.code) for row in anywhere.client.rejects(job)] == [
        ("bad.txt", 3, "repeated_sector")
    ]
    assert [(row.game, row.line, row.verdict) for row in anywhere.client.verdicts(job)] == [
        (1, 1, "Stale"),
        (3, 4, "Ezio"),
    ]


def test_boards_get_the_engines_answers(anywhere):
    chance = random.Random(5)
    boards = []
    for size in (3, 4, 5, 9) * 40:
        tiles = chance.sample([3, 5, 3, 5, 100, *[0] * (size * size - 5)], size * size)
        boards.append([tiles[start : start + size] for start in range(0, len(tiles), size)])
    found = anywhere.client.best_moves(boards, k=3, nodes=2000)
    expected = [best_move(board, k=3, nodes=2000).as_dict() for board in boards]
    assert [{name: getattr(move, name) for name in expected[0]} for move in found] == expected


def test_one_board_is_interactive(anywhere):
    move = anywhere.client.best_move(MUST_BLOCK)
    assert (move.player, move.row, move.col, move.sector, move.outcome) == ("O", 2, 0, 7, "draw")
    assert anywhere.sql(f"SELECT queue FROM tictac_chunks WHERE job = {move.job}") == [("interactive",)]
    with pytest.raises(InvalidRecord, match="ragged"):
        anywhere.client.best_move([[0, 0, 0], [0], [0, 0, 0]])


def test_the_views_hold_the_clients_records(anywhere):
    records = [
        {"size": 3, "moves": [3, 1, 5, 7, 9, 4], "id": "é\t\\"},
        {"board": MUST_BLOCK, "label": "a\\b"},
        {"size": 3, "moves": [5, 5]},
        [[3, 3, 3], [5, 5, 0], [0, 0, 0]],
    ]
    job = anywhere.client.submit_records(records, review=True).job
    for view in ("verdicts", "moves", "mistakes", "rejects"):
        expected = [record.as_dict() for record in getattr(anywhere.client, view)(job)]
        if view == "rejects":  # `option` is worked out from the reason, and is in no view
            assert [row.pop("option") for row in expected] == [None]
        rows = anywhere.sql(f"SELECT {', '.join(expected[0])} FROM {view} WHERE job = {job} ORDER BY 3, 4")
        found = [dict(zip(expected[0], row, strict=True)) for row in rows]
        parsed = [
            row
            | {
                name: json.loads(row[name])
                for name in ("tags", "tiles", "continuation")
                if isinstance(row.get(name), str)
            }
            for row in found
        ]
        assert parsed == expected
    assert [row.tags for row in anywhere.client.verdicts(job)] == [{"id": "é\t\\"}]
    # Ezio's corner loses to 5, but Altair's 5 lets that go, and his 9 fails to block.
    assert [(row.move, row.side) for row in anywhere.client.mistakes(job)] == [
        (2, "Ezio"),
        (3, "Altair"),
        (5, "Altair"),
    ]


def test_equal_games_on_stdin_are_separate_simulations(anywhere):
    first, second = (anywhere.records("submit", "-", stdin=CLASSIC[1])[0] for _ in range(2))
    assert (first["verdicts"], second["verdicts"], second["job"]) == (1, 1, first["job"] + 1)


def test_detach_then_wait_then_delete(anywhere):
    path = anywhere.write("detached.txt", "\n".join(CLASSIC))
    job = anywhere.client.submit(path, wait=False, review=True).job
    assert anywhere.records("wait", job)[0]["verdicts"] == 3
    anywhere.run("delete", job)
    for table in (
        "chunks",
        "inputs",
        "sources",
        "files",
        "tallies",
        "progress",
        "game_blocks",
        "mistake_blocks",
    ):
        assert anywhere.sql(f"SELECT count(*) FROM tictac_{table} WHERE job = {job}") == [(0,)]
    assert anywhere.client.submit(path, review=True).job == job + 1


def test_a_board_that_asks_for_more_than_max_nodes_is_a_reject(anywhere):
    boards = [{"board": MUST_BLOCK, "nodes": nodes} for nodes in (100, 101)]
    job = anywhere.client.submit_records(boards, max_nodes=100)
    assert (job.moves, [(row.line, row.code) for row in anywhere.client.rejects(job.job)]) == (
        1,
        [(2, "bad_option")],
    )
