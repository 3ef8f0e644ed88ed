"""A board's side to move may be a colour, and a drawing may name its rows."""

import json

import pytest

from tests.tictac.formats.support import read, summary

LEVEL, X_AHEAD = "X../XO./.O.", "X../XO./..."


def players(text, **options):
    return [record.state.player for record in read(text, **options)]


@pytest.mark.parametrize(
    "words",
    [
        ("black", "white"),
        ("Black", "WHITE"),
        ("B", "W"),
        ("X", "O"),
        ("first", "Second player"),
        ("Altair", "2nd"),
    ],
)
@pytest.mark.parametrize("name", ["side", "player", "turn", "to_move", "next", "color", "Colour to play"])
def test_a_field_names_the_side(name, words):
    objects = "".join(json.dumps({name: word, "board": LEVEL}) + "\n" for word in words)
    table = f"{name},board\n" + "".join(f"{word},{LEVEL}\n" for word in words)
    header = ",".join(f"c{at}" for at in range(9))
    cells = f"{header},{name}\n" + "".join(f"{','.join(LEVEL.replace('/', ''))},{word}\n" for word in words)
    assert players(objects) == players(table) == players(cells) == ["X", "O"]


@pytest.mark.parametrize(
    "caption",
    [
        "White to move",
        "Puzzle 3: white to play",
        "White's turn",
        "side: white",
        "to_move = White",
        "Turn: W",
        "side=second",
        "Player 2 to move",
    ],
)
def test_a_caption_names_the_side(caption):
    drawn = LEVEL.replace("/", "\n")
    assert players(f"{caption}\n{drawn}\n") == players(f"{drawn}\n{caption}\n") == ["O"]


@pytest.mark.parametrize("text", [f"{LEVEL} white", f"{LEVEL},white", f'{{"board": "{LEVEL} w"}}'])
def test_the_side_follows_the_board(text):
    assert players(text) == ["O"]


def test_x_is_the_second_where_o_began():
    assert players("side,board\nsecond,O../.../...\nsecond,X../.../...\n") == ["X", "O"]


def test_a_name_is_no_side():
    assert players(f"side,board\nWhitely,{LEVEL}\nBob,{LEVEL}\n") == [None, None]


def test_the_marks_show_that_white_is_x():
    rows = [f"white,{LEVEL}", f"black,{X_AHEAD}"] * 2
    assert players("\n".join(["side,board", *rows])) == ["X", "O", "X", "O"]


@pytest.mark.parametrize(("tiles", "expected"), [("b,w,.", "O"), ("w,b,.", "X")])
def test_a_colour_is_that_of_the_tiles(tiles, expected):
    assert players('{"side": "white", "board": "b../bw./.w."}', tiles=tiles) == [expected]


@pytest.mark.parametrize("names", ["01234", "12345", "ABCDE", ["1:", "2:", "3:", "4:", "5:"]])
@pytest.mark.parametrize("ruler", [True, False])
@pytest.mark.parametrize(
    "rows", [["OX ", "  O", "OXX"], [" X ", "  O", "   "], ["X   O", *[" XO  ", "     "] * 2]]
)
def test_no_bar_parts_a_row_from_its_name(rows, ruler, names):
    size = len(rows)
    drawn = [f"{name}   {' | '.join(row)}\n" for name, row in zip(names, rows, strict=False)]
    header = "    " + "   ".join(name[0] for name in names[:size]) + "\n"
    text = header * ruler + f"   {'+'.join(['---'] * size)}\n".join(drawn)
    board = [[{"X": 3, "O": 5, " ": 0}[cell] for cell in row] for row in rows]
    assert summary(read(text)) == summary(read(json.dumps({"board": text}))) == [board]
    assert summary(read(f"{text}\n{text}")) == [board, board]


def test_tiles_that_count_up_are_no_names():
    assert summary(read("0 | 1 | 2\n1 | 0 | 0\n2 | 0 | 0\n", tiles="1,2,0")) == [
        [[0, 3, 5], [3, 0, 0], [5, 0, 0]]
    ]
