"""Random games in every layout and spelling, with damage, cut into random reads and blocks."""

import gzip
import json
import random
from string import ascii_lowercase

import pytest

from tests.tictac.formats.support import Trickle, random_game, read
from tictac.formats import text as text_module

SEEDS = range(12)


def one_line(size, moves, gap, number):
    return [gap.join([size, *moves])]


def two_line(size, moves, gap, number):
    return [size, gap.join(moves)] if moves else [size]


def wrapped(size, moves, gap, number):
    width = int(float(size)) if 3 <= float(size) <= 20 else 3
    return [size, *(gap.join(moves[at : at + width]) for at in range(0, len(moves), width))]


def moves_only(size, moves, gap, number):
    return [gap.join(moves) or "none at all"]


def labelled(size, moves, gap, number):
    return [gap.join([str(number + 1), size, *moves, "Ezio"])]


def moves_column(size, moves, gap, number):
    return [f'{number},{size},"{gap.join(moves)}",seen']


def column_per_move(size, moves, gap, number):
    return [";".join([str(number), size, *moves, *[""] * (82 - len(moves))])]


def row_per_move(size, moves, gap, number):
    return [f"{number},{size},{turn},{move}" for turn, move in enumerate(moves or [""], 1)]


def json_lines(size, moves, gap, number):
    return [json.dumps({"size": size, "moves": moves})]


def json_pretty(size, moves, gap, number):
    return json.dumps({"size": size, "moves": moves}, indent=1).splitlines()


HEADERS = {
    moves_column: "id,size,moves,note",
    column_per_move: ";".join(["id", "size", *(f"move {number}" for number in range(1, 83))]),
    row_per_move: "game,size,turn,move",
}
LAYOUTS = [one_line, two_line, wrapped, moves_only, labelled, *HEADERS, json_lines, json_pretty]
ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp1252"]


def damaged(rng, size, moves, *, keep_size):
    at = rng.randrange(1, len(moves))
    kinds = [
        (size, [*moves[:at], moves[0], *moves[at + 1 :]]),
        (size, [*moves[:at], size * size + 7, *moves[at + 1 :]]),
        (size, [*moves[:at], "x", *moves[at + 1 :]]),
        (size, [*moves[:at], -4, *moves[at + 1 :]]),
        (size, []),
    ]
    return rng.choice(kinds if keep_size else [*kinds, (21, moves), (2, moves)])


def as_read(rng, text):
    """The text as some program saved it and some pipe delivered it."""
    ending = rng.choice(["\n", "\r\n", "\r"])
    data = (text.replace("\n", ending) + rng.choice(["", ending])).encode(rng.choice(ENCODINGS))
    return Trickle(gzip.compress(data) if rng.random() < 0.2 else data, rng, most=rng.choice([7, 5000]))


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("layout", LAYOUTS, ids=lambda layout: layout.__name__)
def test_undamaged_games_come_back_in_their_places(layout, seed, monkeypatch):
    rng = random.Random(f"{layout.__name__} {seed}")
    monkeypatch.setattr(text_module, "BLOCK_BYTES", rng.choice([17, 100, 1000, 1 << 18]))
    sizes = rng.sample([3, 3, 3, 4, 5, 9], 1 if layout is moves_only else rng.randint(1, 3))
    gap = rng.choice([" ", " ", "\t", ",", ";", ", ", "  ", "\xa0"])
    spelling = rng.choice(["{}", "{}", "{}.0"])
    stop_at_win, shift = rng.random() < 0.5, rng.choice([0, 0, -1])
    plain = layout not in (*HEADERS, json_lines, json_pretty)
    text = ["Résultats of the year", ""] if rng.random() < 0.3 else []
    text += [HEADERS[layout]] if layout in HEADERS else []
    expected = []
    for number in range(rng.randint(12, 40)):
        size, moves = game = random_game(rng, rng.choice(sizes), stop_at_win=stop_at_win)
        moves = [move + shift for move in moves]
        if number and expected[-1][2] and rng.random() < 0.15:
            size, moves = damaged(rng, size, moves, keep_size=layout is moves_only)
            game = None
        if rng.random() < 0.1:
            text.append("# a remark" if plain else "")
        expected.append((number + 1, len(text) + 1, game))
        size, *moves = (move if move == "x" else spelling.format(move) for move in (size, *moves))
        text += layout(size, moves, gap, number)
    options = {"size": sizes[0]} if layout is moves_only else {}
    records = read(as_read(rng, "\n".join(text)), **options)
    assert [(record.number, record.line, record.game) for record in records] == expected


@pytest.mark.parametrize("seed", SEEDS)
def test_a_stream_of_numbers_finds_its_games_again_after_damage(seed):
    rng = random.Random(seed)
    numbers, expected = [], []
    for number in range(rng.randint(6, 40)):
        size, moves = game = random_game(rng, rng.choice([3, 4, 6]))
        if number > 1 and expected[-1] and expected[-2] and rng.random() < 0.2:
            moves, game = [*moves[:4], rng.choice(["x", 77, moves[0]]), *moves[5:]], None
        numbers += [size, *moves]
        expected.append(game)
    text = rng.choice([" ", ",", "\n"]).join(map(str, numbers))
    assert [record.game for record in read(as_read(rng, text))] == expected


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("layout", [one_line, two_line, wrapped, json_lines], ids=lambda f: f.__name__)
def test_a_file_of_very_few_games(layout, seed):
    rng = random.Random(seed)
    games = [random_game(rng, rng.choice([3, 4, 5]), stop_at_win=seed % 2) for _ in range(1 + seed % 3)]
    text = [line for size, moves in games for line in layout(str(size), list(map(str, moves)), " ", 0)]
    assert [record.game for record in read("\n".join(text))] == games


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("layout", ["psq", "rec"])
def test_gomocup_games_come_back_in_their_places(layout, seed, monkeypatch):
    rng = random.Random(f"{layout} {seed}")
    monkeypatch.setattr(text_module, "BLOCK_BYTES", rng.choice([17, 1000]))
    spelling = rng.choice(
        ["{},{},31", "{}, {}, 0", *(["{},{}", "{},{},1.5", "{},{},9,0"] * (layout == "psq"))]
    )
    text, expected, base = [], [], int(layout == "psq")
    for number in range(1, rng.randint(2, 12)):
        size = 20 if layout == "rec" else rng.choice([9, 15, 20])
        game = size, rng.sample(range(1, size * size + 1), rng.randint(6, 60))
        moves = [spelling.format((move - 1) % size + base, (move - 1) // size + base) for move in game[1]]
        if rng.random() < 0.25:
            damage = [
                moves[0],
                spelling.format(size + 1, 1),
                moves[-1].replace(",", ",x", 1),
                moves[-1] + ",7",
            ]
            moves[rng.randrange(1, len(moves) - 1)], game = rng.choice(damage), None
        expected.append((number, len(text) + 1, game))
        names = ["Première", "second.zip"]
        trailer = [*names, "-1", *rng.choice([[], ["2,Freestyle1"]])]
        text += [f"Piskvorky {size}x{size}, 11:11, 0", *moves, *trailer] if layout == "psq" else names + moves
    records = read(as_read(rng, "\n".join(text)), f"games.{layout}")
    assert [(record.number, record.line, record.game) for record in records] == expected
    assert all((record.k, record.tags["program2"]) == (5, "second.zip") for record in records if record.game)
    assert all(record.tags["program1"] == "Première" for record in records if record.game)


@pytest.mark.parametrize("seed", range(40))
def test_the_users_own_columns_never_pass_for_moves(seed):
    rng = random.Random(seed)
    size, count = rng.choice([3, 3, 4, 5]), rng.choice([1, 2, 3, 15])
    games = [random_game(rng, size, stop_at_win=seed % 2) for _ in range(count)]
    own = rng.sample(["result", "player_x", "player_o", "elo1", "elo2", "duration", "first_move"], 4)
    header, rows_of = rng.choice(
        [
            (["moves"], lambda moves: [[" ".join(map(str, moves))]]),
            ([f"move{n + 1}" for n in range(size**2)], lambda moves: [(moves + [""] * size**2)[: size**2]]),
            (["turn", "position"], lambda moves: enumerate(moves, 1)),
        ]
    )
    rows = [[*own[:2], "game", "size", *header, *own[2:]]]
    for number, (_, moves) in enumerate(games, 1):
        values = [rng.randint(1, size**2) for _ in own]
        rows += [[*values[:2], number, size, *cells, *values[2:]] for cells in rows_of(moves)]
    records = read("\n".join(",".join(map(str, row)) for row in rows))
    assert [record.game for record in records] == games
    assert all(record.tags.keys() == {*own, "game"} for record in records)


def random_board(rng, size):
    cells = [0] * size**2
    for turn, cell in enumerate(rng.sample(range(size**2), rng.randint(1, size**2))):
        cells[cell] = 5 if turn % 2 else 3
    return [cells[at : at + size] for at in range(0, size**2, size)]


@pytest.mark.parametrize("size", [3, 4, 8, 13, 20])
def test_columns_named_like_squares_hold_a_board(size):
    boards = [random_board(random.Random(seed), size) for seed in range(4)]
    header = [f"{letter}{number + 1}" for letter in ascii_lowercase[:size] for number in range(size)]
    rows = [header, *([tile for row in board for tile in row] for board in boards)]
    records = read("\n".join(",".join(map(str, row)) for row in rows))
    assert [record.state.board if record.state else record.reason for record in records] == boards


BOARD_LAYOUTS = {
    "cells": lambda rows: ",".join(cell for row in rows for cell in row),
    "cells with a label": lambda rows: " ".join(cell for row in rows for cell in row) + " " + rows[0][0],
    "grid": lambda rows: "\n".join(map(" ".join, rows)) + "\n",
    "json": json.dumps,
}


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize("layout", BOARD_LAYOUTS)
def test_boards_come_back_whatever_their_tiles(layout, seed):
    rng = random.Random(f"{layout} {seed}")
    x, o, blank = rng.choice(["x o b", "X O .", "3 5 0", "1 -1 0", "1 2 0", "1 0 -1", "2 1 0"]).split()
    size = rng.choice([3, 3, 4, 5])
    boards = [random_board(rng, size) for _ in range(60)]
    spelled = [[[{3: x, 5: o, 0: blank}[tile] for tile in row] for row in board] for board in boards]
    records = read(as_read(rng, "\n".join(map(BOARD_LAYOUTS[layout], spelled))))
    assert [record.state.board if record.state else record.reason for record in records] == boards
