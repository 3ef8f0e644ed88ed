"""A large board that does not say how many in a line win is refused, not answered as a draw."""

import json

import pytest

from tictac import InvalidRecord, best_move
from tictac.engine.board import replay


def four_in_a_row(size):
    """X has four in the top row, and wins gomoku on sector 5."""
    rows = [[0] * size for _ in range(size)]
    rows[0][:4], rows[2][:8:2] = [3] * 4, [5] * 4
    return rows


@pytest.mark.parametrize("size", [9, 15, 20])
@pytest.mark.parametrize(
    "options", [{}, {"rules": "line"}, {"variant": "freestyle"}, {"strategy": "classic"}, {"all": True}]
)
def test_a_large_board_needs_k(size, options):
    with pytest.raises(InvalidRecord, match="--k 5") as refusal:
        best_move(four_in_a_row(size), **options)
    assert refusal.value.code == "needs_k"


@pytest.mark.parametrize(
    ("size", "options", "k"),
    [
        (8, {}, 8),
        (9, {"k": 9}, 9),
        (9, {"k": 5}, 5),
        (15, {"variant": "caro"}, 5),
        (9, {"rules": "score"}, 3),
    ],
)
def test_what_settles_k(size, options, k):
    assert best_move(four_in_a_row(size), strategy="classic", **options).k == k


def test_a_game_is_still_played_from_edge_to_edge():
    assert replay(15, [1, 2])[-1].k == 15


def test_a_submitted_board_is_a_reject_and_the_others_are_answered(client):
    boards = [{"board": four_in_a_row(9)}, {"board": four_in_a_row(9), "k": 5}]
    job = client.submit_records(boards, strategy="classic")
    assert [(reject.line, reject.code) for reject in client.rejects(job)] == [(1, "needs_k")]
    assert [(move.board, move.sector) for move in client.moves(job)] == [(2, 5)]


@pytest.mark.parametrize("format", ["csv", "jsonl", "json", "parquet"])
def test_exported_boards_read_back(laptop, tmp_path, format):
    stated = [{"k": 5}, {"k": 9}, {"variant": "exact"}, {"rules": "score"}]
    lines = [json.dumps({"board": four_in_a_row(9), "strategy": "classic"} | each) for each in stated]
    (tmp_path / "boards.jsonl").write_text("\n".join(lines))
    client = laptop.client
    first = client.submit(tmp_path / "boards.jsonl")
    laptop.run("moves", "--format", format, "--output", tmp_path / f"exported.{format}")
    second = client.submit(tmp_path / f"exported.{format}")
    before, after = (
        [(move.k, move.variant, move.rules, move.sector) for move in client.moves(job)]
        for job in (first, second)
    )
    assert after == before
    assert [k for k, *_ in after] == [5, 9, 5, 3]
