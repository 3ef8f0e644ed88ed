"""Boards that come as one piece of text or as Python values."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.tictac.formats.support import summary, values_read
from tictac import InvalidOption, InvalidRecord, best_move
from tictac.formats.sniff import check_options
from tictac.formats.sniff.values import parse_board
from tictac.options import Options

BOARD = [[0, 0, 3], [0, 3, 0], [0, 0, 5]]


@pytest.mark.parametrize(
    "text",
    [
        "[[0,0,3],[0,3,0],[0,0,5]]",
        "'[[0,0,3],[0,3,0],[0,0,5]]'",
        '"[[0,0,3],[0,3,0],[0,0,5]]"',
        "[[0,0,3,],[0,3.0,0],[0,0,5],] // O to play",
        "[[None, '', 'X'], [' ', 'x', ''], ['', '', 'o']]",
        "[[_,_,X],[_,X,_],[_,_,O]]",
        "[[0 0 3]\n [0 3 0]\n [0 0 5]]",
        '{"Board": "..X/.X./..O"}',
        "..X/.X./..O",
        "--x|-x-|--o",
        "..X .X. ..O",
        "..X.X...O",
        "  X/ X /  O",
        ". . X\n. X .\n. . O\n",
        "0,0,3;0,3,0;0,0,5",
        "0 0 3 0 3 0 0 0 5",
    ],
)
def test_spellings_of_one_board(text):
    assert parse_board(text, Options()).board == BOARD


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("", "not_a_board"),
        ("hello", "not_a_board"),
        ("[1, 2]", "not_a_board"),
        ('{"player": "X"}', "not_a_board"),
        ("[[0,0,3],", "bad_json"),
        ("[" * 100_000, "too_deep"),
        ("[[1,0,0],[0,-1,0],[0,0,0]]", "needs_tiles"),
        ("X0./.X./...", "needs_tiles"),
    ],
    ids=lambda value: value[:20],
)
def test_what_is_no_board_is_refused(text, code):
    with pytest.raises(InvalidRecord) as raised:
        parse_board(text, Options())
    assert raised.value.code == code


def test_bad_tiles_and_shapes_pass_for_the_engine_to_name():
    assert parse_board([[0, 7, "z"], [3, None], [True, 5, 0]], Options()).board == [
        [0, 7, "z"],
        [3, 0],
        ["true", 5, 0],
    ]


def test_given_tiles_also_name_the_player_and_admit_no_others():
    options = Options(tiles="1,-1,0")
    state = parse_board({"board": [[0, 0, 1], [0, 1, 0], [0, 0, -1]], "player": -1}, options)
    assert (state.board, state.player) == (BOARD, "O")
    with pytest.raises(InvalidRecord, match="'3' is none of"):
        parse_board([[0, 0, 3], [0, 1, 0], [0, 0, -1]], options)


@given(
    st.recursive(st.none() | st.integers(-1, 9) | st.text("xo./h8 [],", max_size=12), st.lists, max_leaves=12)
)
def test_best_move_gives_any_value_an_answer_or_a_reason(board):
    try:
        assert best_move(board, strategy="classic").size >= 3
    except InvalidRecord as error:
        assert len(error.reason.splitlines()) == 1


def test_each_value_is_one_record():
    values = [
        np.array(BOARD),
        tuple(map(tuple, BOARD)),
        None,
        [BOARD, BOARD],
        {"size": 3, "moves": (5,)},
        "x",
    ]
    records = values_read(iter(values))
    assert [record.line for record in records] == [1, 2, 3, 4, 5, 6]
    assert summary(records) == [BOARD, BOARD, "not_a_board", "not_a_board", (3, [5]), "not_a_board"]


@pytest.mark.parametrize("options", [{"layout": "sideways"}, {"tiles": "1,0"}, {"tiles": "x,X,b"}])
def test_unusable_options(options):
    with pytest.raises(InvalidOption, match=next(iter(options))):
        check_options(Options(**options))
