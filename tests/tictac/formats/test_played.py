"""Boards with the move that was played on them, and positions that are written as their moves."""

import json
import random
import re

import pytest

from tests.tictac.formats.support import SHARED, cautions, needs_shared, parts_of, read, summary
from tictac.formats.batching import read_batches
from tictac.formats.sniff.values import parse_board
from tictac.options import Options

BOARD = [[0, 0, 3], [0, 3, 0], [0, 0, 5]]


def played(text, **options):
    return read_batches(parts_of(text, **options)).boards["played"].tolist()


def as_lines(records):
    return "\n".join(map(json.dumps, records))


def test_every_spelling_of_a_played_move():
    spellings = [7, "7", 7.0, "a3", [2, 0], "2,0", "(2, 0)", {"row": 2, "col": 0}, {"x": 0, "y": 2}]
    others = [None, "", 5, 10, -1, "d1", [3, 0], "I pass", "1 2 3", 10**20]
    text = as_lines([{"board": BOARD}, *({"board": BOARD, "played": each} for each in spellings + others)])
    assert played(text) == [0, *[7] * len(spellings), 0, 0, 5, *[-1] * 7]
    assert read(text)[1].tags == {"played": "7"}
    assert "played" not in read_batches(parts_of(json.dumps(BOARD))).boards


def test_columns():
    assert played("board,played\n..X/.X./..O,7\n..X/.X./..O,\n") == [7, 0]
    assert played("board,played_row,played_col\n..X/.X./..O,2,0\n") == [7]
    assert played("board,action\n..X/.X./..O,6\n", column="played=action", base=0) == [7]


@pytest.mark.parametrize("base", [0, 1])
@pytest.mark.parametrize("as_pairs", [False, True])
def test_the_base_shows_in_the_moves_that_land_on_blanks(base, as_pairs):
    rng, records, sectors = random.Random(0), [], []
    for _ in range(100):
        *taken, free = rng.sample(range(9), 5)
        tiles = [(3, 5)[taken.index(at) % 2] if at in taken else 0 for at in range(9)]
        sectors.append((at := free if rng.random() < 0.9 else taken[0]) + 1)
        records.append({"board": tiles, "played": [at // 3 + base, at % 3 + base] if as_pairs else at + base})
    assert played(as_lines(records)) == sectors


def test_a_base_in_doubt_is_asked_for():
    assert summary(read(as_lines([{"board": BOARD, "played": 3}] * 10))) == ["needs_base"]
    assert played(as_lines([{"board": BOARD, "played": 3}] * 10), base=1) == [3] * 10
    assert ["--base 0" in note for note in cautions(as_lines([{"board": BOARD, "played": 3}]))] == [True]


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ('{"board": "h8i9g10", "played": "g9"}', {}),
        ('{"board": ["h8", "i9", "g10"], "played": 127}', {}),
        ('{"moves": "h8i9g10", "played": "g9"}', {}),
        ('{"size": 15, "k": 5, "moves": [113, 129, 142], "played": 127}', {}),
        ("position,played\nh8 i9 g10,g9", {}),
        ("board,played\n113 129 142,127", {"size": 15, "k": 5, "column": "board=board"}),
        ("h8i9g10,g9,0", {"size": 15, "k": 5}),
        ("7,h8i9g10,g9", {"column": ("board=column2", "played=column3")}),
    ],
)
def test_a_position_written_as_its_moves(text, options):
    (record,) = read(text, **options)
    assert record.state == parse_board("h8i9g10", Options())
    assert (record.state.player, record.state.k, record.said.played) == ("O", 5, 127)


def test_the_empty_position_and_an_illegal_one():
    empty, _, illegal = read("size,moves,played\n3,,5\n3,5 1,9\n3,5 5,1\n")
    assert (empty.state.board, empty.state.player, illegal.code) == ([[0] * 3] * 3, "X", "repeated_sector")


@pytest.mark.parametrize(("moves", "value"), [("1 4 2", "2026-01-02"), ("1 4 2", "yes"), ("1 4 2 5 3", 5)])
def test_games_may_have_another_column_called_played(moves, value):
    assert read(f"size,moves,played\n3,{moves},{value}\n")[0].game


@needs_shared
def test_samples_of_c_gomoku_cli():
    path = SHARED / "public/c-gomoku-cli/samples.csv"
    records = read(path, size=15, k=5)
    assert len(records) == 40
    for record, line in zip(records, path.read_text().splitlines(), strict=True):
        *moves, last = [(int(row) - 1) * 15 + ord(col) - 96 for col, row in re.findall(r"([a-o])(\d+)", line)]
        tiles = {at: tile for at, tile in enumerate(sum(record.state.board, []), 1) if tile}  # noqa: RUF017
        assert tiles == {sector: (3, 5)[turn % 2] for turn, sector in enumerate(moves)}
        assert (record.said.played, record.state.player) == (last, "XO"[len(moves) % 2])
