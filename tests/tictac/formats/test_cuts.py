"""An unusual line costs only itself: the games around it reach the workers unread, and mean the same."""

import json
import random

import pytest

from tests.tictac.formats import writers
from tests.tictac.formats.support import batched, parts_of, read
from tictac.formats import text as text_module
from tictac.formats.entries import ENTRIES

_rng = random.Random(1)
GAMES = [writers.gomoku_game(_rng) for _ in range(120)]
HEADER = "id,size,moves,note\n"


def spaced(moves):
    return " ".join(map(str, moves))


# What stands above the games, how one is written, and what may stand between them
FILES = {
    "one-line": ("", lambda n, moves: f"15 {spaced(moves)}\n", ["# round 2\n", " \n", "-----\n"]),
    "titled": ("Round 1\n", lambda n, moves: f"15 {spaced(moves)}\n", ["Round 7\n"]),
    "two-line": ("", lambda n, moves: f"15\n{spaced(moves)}\n", ["# round 2\n", "// x\n"]),
    "moves": ("", lambda n, moves: f"{spaced(moves)}\n", ["# 1 2 3\n"]),
    "squares": ("", lambda n, moves: "".join(writers.squares(moves)) + "\n", ["# h8\n", "=====\n"]),
    "names": ("", lambda n, moves: f"Пётр,李明,15,{spaced(moves)}\n", ["# round 2\n"]),
    "csv": (HEADER, lambda n, moves: f"{n},15,{spaced(moves)},ok\n", [HEADER, ",,,\n", "Total,7,,\n"]),
    "notes": (HEADER, lambda n, moves: f'{n},15,{spaced(moves)},"a\n\n""b"""\n', ["# x\n"]),
    "markdown": ("|id|size|moves|\n|-|-|-|\n", lambda n, moves: f"|{n}|15|{spaced(moves)}|\n", []),
    "jsonl": ("", lambda n, moves: json.dumps({"size": 15, "moves": moves}) + "\n", ["// x\n"]),
}


def games_in(parts, compiled):
    return [fields for kind, fields in batched(parts, compiled=compiled) if kind == "games"]


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("name", FILES)
def test_games_between_unusual_lines_are_left_to_the_workers(name, seed, monkeypatch):
    rng, (text, write, unusual) = random.Random(seed), FILES[name]
    monkeypatch.setattr(text_module, "BLOCK_BYTES", 1 << 18 if name == "two-line" else 700 << seed)
    lines = []
    for number, moves in enumerate(GAMES, 1):
        lines.append(text.count("\n") + 1)
        text += write(number, moves) + rng.choice([*unusual, "\n", "\n\n"]) * (rng.random() < 0.3)
    parts = parts_of(text, k=5, **({"size": 15} if name in ("moves", "squares") else {}))
    assert [segment.dialect for _, segment in parts].count(ENTRIES) == 0
    assert len(parts) == 1
    games = games_in(parts, compiled=True)
    assert [(game["line"], game["moves"]) for game in games] == list(zip(lines, GAMES, strict=True))
    assert games == games_in(parts, compiled=False)
    if name == "notes":
        assert {game["tags"]["note"] for game in games} == {'a\n\n"b"'}


@pytest.mark.parametrize("kind", ["csv", "jsonl", "sgf"])
def test_the_games_that_only_wants_are_numbered_in_turn_and_left_to_the_workers(kind):
    write = {
        "csv": lambda note, moves: f"1,15,{spaced(moves)},{note}\n",
        "jsonl": lambda note, moves: json.dumps({"size": 15, "moves": moves, "note": note}) + "\n",
        "sgf": lambda note, moves: f"(;GM[4]SZ[15]NOTE[{note}]{writers.sgf_moves(moves)})\n",
    }[kind]
    text = HEADER * (kind == "csv") + "".join(write("abc"[at % 3], moves) for at, moves in enumerate(GAMES))
    [(_, segment)] = parts = parts_of(text, k=5, only="note=b")
    assert segment.dialect != ENTRIES
    found = [(game["record"], game["moves"]) for game in games_in(parts, compiled=True)]
    assert found == list(enumerate(GAMES[1::3], 1))


def test_a_size_before_a_run_of_games_on_one_line_keeps_its_moves():
    text = "3 1 4 2 5 3\n" * 20 + "3\n\n5 1 9 2 4 3\n" + "3 1 4 2 5 3\n" * 20
    won = [(3, [1, 4, 2, 5, 3])] * 20
    assert [record.game for record in read(text)] == [*won, (3, [5, 1, 9, 2, 4, 3]), *won]


@pytest.mark.parametrize("count", [3, 40, 1200])
@pytest.mark.parametrize("form", ["g{},3,{}", "G{} 3 {}", "r{};3;{}"])
def test_an_id_that_looks_like_a_square_is_a_tag(form, count):
    games = [[1, 4, 2, 5, 3], [5, 1, 9, 2, 4, 3], [1, 2, 5, 3, 9]]
    records = read("".join(form.format(at + 1, spaced(games[at % 3])) + "\n" for at in range(count)))
    assert [record.game for record in records] == [(3, games[at % 3]) for at in range(count)]
    assert [record.tags for record in records] == [{"column1": f"{form[0]}{at + 1}"} for at in range(count)]


def test_a_key_after_a_list_of_lists_is_not_lost_in_compiled_code():
    rows = [{"size": 3, "moves": [1, 4, 2, 5, 3], "note": [[1, 2]]}] * 5
    rows.insert(2, rows[0] | {"note": [[1], 2], "more": [[3]]})
    parts = parts_of("\n".join(map(json.dumps, rows)))
    assert games_in(parts, compiled=True)[2]["tags"] == {"note": "[[1], 2]", "more": "[[3]]"}


@pytest.mark.parametrize("side", "XOxb")
def test_a_first_move_with_its_side_is_no_id(side):
    text = f"{side}1 4 2 5 3\n{side}5 1 9 2 4 3\n{side}1 2 5 3 9\n"
    assert [record.code for record in read(text, size=3)] == ["not_a_number"] * 3


@pytest.mark.parametrize("comment", ["", " # x"])
def test_a_line_with_its_own_size_among_squares_keeps_it(comment):
    records = read("a1 a2 b1 b2 c1\n" * 3 + f"3 1 4 2 5 3{comment}\n", size=3)
    assert [record.game for record in records] == [(3, [1, 4, 2, 5, 3])] * 4


@pytest.mark.parametrize("count", [3, 120])
@pytest.mark.parametrize(("form", "gap"), [("g{},{}", ""), ("G{};{}", " "), ("m{},15,{}", "")])
def test_ids_that_count_up_before_squares_are_no_first_moves(form, gap, count):
    lines = (form.format(at, gap.join(writers.squares(moves))) for at, moves in enumerate(GAMES[:count], 1))
    parts = parts_of("\n".join(lines), size=15, k=5)
    for compiled in (True, False):
        assert [game["moves"] for game in games_in(parts, compiled)] == GAMES[:count]
