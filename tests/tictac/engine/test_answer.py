"""What `best_move` makes of its arguments."""

import dataclasses

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tictac import InvalidOption, InvalidRecord, TictacError, Variant
from tictac.engine.answer import Answer, answer_board
from tictac.engine.board_state import BoardState
from tictac.engine.cost import board_seconds, review_seconds

EMPTY = [[0] * 3] * 3


def best_move(board, player=None, *, all=None, seconds=None, **options):
    """The engine by itself, with no reader before it."""
    return answer_board(BoardState(board, player, **options), all=all, seconds=seconds)


junk = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(st.text(max_size=2), inner, max_size=4),
    max_leaves=12,
)
tiles = st.sampled_from([0, 0, 0, 3, 5, 30, 50, 100])
boards = st.integers(3, 5).flatmap(
    lambda size: st.lists(st.lists(tiles, min_size=size, max_size=size), min_size=size, max_size=size)
)


@pytest.mark.parametrize(
    ("board", "options", "code", "words"),
    [
        (None, {}, "not_a_board", "None"),
        ("xo.", {}, "not_a_board", "array of rows"),
        ([0] * 9, {}, "not_a_board", "row 0"),
        ([], {}, "bad_size", "too small"),
        ([[0] * 2] * 2, {}, "bad_size", "2×2"),
        ([[0] * 21] * 21, {}, "bad_size", "too large"),
        ([[0] * 4] * 3, {}, "not_square", "3 rows of 4"),
        ([[0] * 3, [0] * 3, [0] * 2], {}, "ragged", "row 2 has 2"),
        ([[0] * 3, [0, 0, 7], [0] * 3], {}, "unknown_tile", "7 at row 1, col 2"),
        ([[0] * 3, [0] * 3, [False, 0, 0]], {}, "unknown_tile", "False at row 2, col 0"),
        ([[0] * 3, [0] * 3, [0, 10**5000, 0]], {}, "unknown_tile", "row 2, col 1"),
        ([[3] * 3, [5] * 3, [0] * 3], {}, "impossible", "X on sectors 1, 2, 3 and O on 4, 5, 6"),
        ([[3, 3, 0], [0] * 3, [0] * 3], {}, "player_needed", "X has 2 marks and O has 0"),
        (EMPTY, {"player": "Z"}, "unknown_player", "'Z'"),
        (EMPTY, {"k": 4}, "bad_k", "k is 4"),
        ([[0] * 4] * 4, {"variant": "renju"}, "bad_k", "4×4 is too small"),
        ([[0] * 6] * 6, {"variant": "renju", "k": 4}, "bad_k", "renju is played with k = 5"),
        ([[0] * 3, [0, 30, 0], [0] * 3], {"rules": "line"}, "spent_tile", "row 1, col 1"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_board_says_what_is_wrong_and_where(board, options, code, words):
    with pytest.raises(InvalidRecord, match=words) as refusal:
        best_move(board, **options)
    assert refusal.value.code == code


@pytest.mark.parametrize(
    "options",
    [
        {"k": 2},
        {"k": "3"},
        {"nodes": 0},
        {"seed": -1},
        {"rules": "renju"},
        {"strategy": "luck"},
        {"rules": "line", "strategy": "windows"},
        {"variant": "pente"},
        {"variant": "caro", "rules": "score"},
        {"all": True, "strategy": "classic"},
        {"all": "yes"},
        {"seconds": 0},
        {"seconds": float("nan")},
        {"seconds": "1"},
    ],
)
def test_a_bad_option_is_named(options):
    with pytest.raises(InvalidOption) as refusal:
        best_move(EMPTY, **options)
    assert refusal.value.option == next(iter(options))


@settings(max_examples=150, deadline=None, derandomize=True)
@given(
    board=junk | boards | st.lists(st.lists(junk | tiles, min_size=3, max_size=3), min_size=3, max_size=3),
    options=st.dictionaries(st.sampled_from(BoardState._fields[1:]), junk, max_size=2),
)
def test_junk_gets_an_answer_or_a_one_line_reason_and_always_a_cost(board, options):
    options = {"nodes": 100, **options}
    assert 0 < board_seconds(BoardState(board, **options)) < float("inf")
    assert 0 < review_seconds(board, options.get("k"), options["nodes"]) < float("inf")
    try:
        answer = best_move(board, **options)
    except TictacError as error:
        assert len(str(error).splitlines()) == 1
    else:
        assert answer.status != "move" or board[answer.row][answer.col] == 0


@pytest.mark.parametrize("dtype", [np.int8, np.uint64, np.float32])
def test_numpy_arrays_are_boards(dtype):
    board = np.array([[0, 0, 3], [0, 3, 0], [0, 0, 5]], dtype)
    assert best_move(board).sector == best_move(list(board)).sector == 7


@pytest.mark.parametrize(
    ("top_row", "player"),
    [
        ([0, 0, 0, 0], "X"),
        ([3, 0, 0, 100], "O"),
        ([5, 0, 0, 0], "X"),
        ([30, 30, 30, 5], None),
        ([30, 3, 5, 0], "O"),
    ],
)
def test_the_side_with_fewer_marks_moves_and_spent_ones_count(top_row, player):
    board = [top_row, *[[0] * 4] * 3]
    if player:
        assert best_move(board, strategy="classic").player == player
    else:
        with pytest.raises(InvalidRecord, match="X has 3 marks and O has 1"):
            best_move(board)


@pytest.mark.parametrize(
    ("board", "expected"),
    [
        ([[3, 3, 3], [5, 5, 0], [0, 0, 0]], ("O", "game_over", "X", "loss")),
        ([[3, 3, 3], [0, 0, 0], [0, 0, 0]], (None, "game_over", "X", None)),
        ([[3, 5, 3], [3, 5, 5], [5, 3, 3]], ("O", "draw", None, "draw")),
        ([[100] * 3] * 3, ("X", "draw", None, "draw")),
    ],
)
def test_a_finished_board_has_no_tile(board, expected):
    answer = best_move(board)
    assert (answer.player, answer.status, answer.winner, answer.outcome) == expected
    assert answer.row is answer.col is answer.sector is answer.score is None


@pytest.mark.parametrize(
    ("row", "over"),
    [
        ([3, 3, 3, 3, 3, 3, 0], ["freestyle", "caro"]),
        ([5, 3, 3, 3, 3, 3, 5], ["freestyle", "exact", "renju"]),
        ([5, 5, 5, 5, 5, 5, 0], ["freestyle", "renju", "caro"]),
        ([100, 3, 3, 3, 3, 3, 5], ["freestyle", "exact", "renju", "caro"]),
    ],
)
def test_the_variant_says_which_runs_on_a_board_have_won(row, over):
    answers = [best_move([row, *[[0] * 7] * 6], "X", k=5, variant=each, nodes=1) for each in Variant]
    assert [answer.variant for answer in answers if answer.status == "game_over"] == over


def test_an_answer_is_a_dataclass():
    answer = best_move([[0, 0, 3], [0, 3, 0], [0, 0, 5]], all=True)
    assert (answer.sector, answer.outcome, answer.best, answer.estimate) == (7, "draw", [7], 50)
    assert Answer(**answer.as_dict()) == answer != dataclasses.replace(answer, estimate=49)


def test_k_is_three_under_score_whatever_is_asked():
    answer = best_move([[0] * 4] * 4, k=5, strategy="windows")
    assert (answer.size, answer.k, answer.rules) == (4, 3, "score")


def test_costs_follow_the_work():
    def seconds(size, **options):
        return board_seconds(BoardState([[0] * size] * size, **options))

    assert seconds(3) < seconds(20, strategy="classic") < seconds(20, k=5) < seconds(20, k=5, nodes=10**8)
    assert seconds(4) < 0.001 < seconds(4, rules="score")
    assert seconds(3, nodes=10**12) == seconds(3) < 0.001
    assert review_seconds(3, None, None) < review_seconds(15, 5, 1000) < review_seconds(15, 5, None)
