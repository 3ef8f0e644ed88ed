"""Games beside their final boards, under names, within reports, and as R writes them."""

import json

import pytest

from tests.tictac.formats.support import read, summary

GAMES = [[1, 4, 2, 5, 3], [3, 1, 5, 7, 9, 4], [5, 9, 3, 7, 8, 2, 4, 6, 1]]
SIZED = [(3, moves) for moves in GAMES]
SPELLINGS = {
    "sectors": lambda moves: moves,
    "pairs": lambda moves: [divmod(move - 1, 3) for move in moves],
    "objects": lambda moves: [
        {"player": 1 + at % 2, "row": (move - 1) // 3, "column": (move - 1) % 3}
        for at, move in enumerate(moves)
    ],
}
spellings = pytest.mark.parametrize("spell", SPELLINGS.values(), ids=SPELLINGS)


def board_after(moves):
    cells = ["XO"[moves.index(sector) % 2] if sector in moves else "." for sector in range(1, 10)]
    return [cells[:3], cells[3:6], cells[6:]]


@spellings
@pytest.mark.parametrize("board", ["board", "final_board"])
@pytest.mark.parametrize("size", [{}, {"size": 3}])
def test_a_game_whose_moves_are_counted_under_moves(spell, board, size):
    for games in (GAMES, GAMES[:1], [[5, 1, 9, 3]]):  # the last was given up
        records = [
            {**size, "winner": "O", "moves": len(m), "log": spell(m), board: board_after(m)} for m in games
        ]
        assert summary(read(json.dumps(records))) == [(3, moves) for moves in games]


def test_a_table_whose_moves_are_counted_under_moves():
    rows = (f"{len(m)},{'-'.join(map(str, m))},{'/'.join(map(''.join, board_after(m)))}" for m in GAMES)
    assert summary(read("\n".join(["moves,log,board", *rows]))) == SIZED


@pytest.mark.parametrize("more", [{"moves": 3, "solution": [7, 4, 6], "result": "X"}, {"log": [5, 1, 9, 3]}])
def test_a_puzzle_stays_a_board(more):
    text = json.dumps({"size": 3, "board": board_after([5, 1, 9, 3]), **more})
    assert summary(read(text)) == [[[5, 0, 5], [0, 3, 0], [0, 0, 3]]]


@spellings
@pytest.mark.parametrize("indent", [None, 1])
@pytest.mark.parametrize(
    "keys", [["r0", "r1", "r2", "r3"], ["heat", "quarter", "semi", "final"], list("abcd")]
)
def test_games_under_names(spell, indent, keys):
    text = json.dumps(dict(zip(keys, map(spell, [*GAMES, [5, 1, 9, 3]]), strict=True)), indent=indent)
    records = read(text, size=3)
    assert summary(records) == [*SIZED, (3, [5, 1, 9, 3])]
    assert [record.tags["key"] for record in records] == keys


@spellings
def test_a_list_of_moves_on_each_line(spell):
    assert summary(read("\n".join(json.dumps(spell(moves)) for moves in GAMES), size=3)) == SIZED


@pytest.mark.parametrize("path", ["log", "outcome.log"])
def test_the_moves_beside_a_board_by_their_key_or_path(path):
    outcome = {"moves": 5, "log": GAMES[0], "final_board": board_after(GAMES[0])}
    text = json.dumps({"setup": {"size": 3}, "outcome": outcome})
    assert summary(read(text, column=[f"moves={path}"])) == SIZED[:1]


@pytest.mark.parametrize("indent", [None, 1])
@pytest.mark.parametrize(
    "wrap",
    [
        lambda games: games,
        lambda games: [{"games": games}],
        lambda games: dict(zip("abc", games, strict=True)),
    ],
)
def test_games_in_a_report_under_a_given_key(indent, wrap):
    table = [{"position": place, "bot": f"bot {place}"} for place in range(1, 7)]
    report = {"board_size": 3, "table": table, "matches": wrap([{"played": moves} for moves in GAMES])}
    assert summary(read(json.dumps(report, indent=indent), column=["moves=played"])) == SIZED


@pytest.mark.parametrize("times", [1, 400])
@pytest.mark.parametrize(
    ("header", "row"), [('"size","moves"\n', '3,"{}"\n'), ("", '3,"{}"\n'), ("", "3 {}\n"), ("", "3\n{}\n")]
)
def test_vectors_as_r_prints_them(header, row, times):
    games = {
        "c(1, 4, 2, 5, 3)": GAMES[0],
        "1:7": [1, 2, 3, 4, 5, 6, 7],
        "c(3L, 1L, 5L, 7L, 9L, 4L)": GAMES[1],
        "9:3": [9, 8, 7, 6, 5, 4, 3],
        "c(1:3, 5, 4, 8)": [1, 2, 3, 5, 4, 8],
    }
    text = header + "".join(map(row.format, games)) * times
    assert summary(read(text)) == [(3, moves) for moves in games.values()] * times


@pytest.mark.parametrize("header", ["size,moves\n", ""])
def test_colons_may_part_the_moves(header):
    assert summary(read(f"{header}3,1:4:2:5:3\n3,1:7\n3,3:1:5:7:9:4\n")) == [SIZED[0], (3, [1, 7]), SIZED[1]]


def test_a_range_longer_than_any_game_is_a_reject():
    assert summary(read("size,moves\n3,1:7\n3,1:999\n3,5 1\n"))[1:] == ["not_a_number", (3, [5, 1])]


def test_a_label_may_be_none():
    rows = (
        f"{winner},3,{','.join(map(str, m))}\n"
        for winner, m in zip(["ann", "bob", "None"], GAMES, strict=True)
    )
    assert summary(read("".join(rows))) == SIZED
