"""Each scanner gives what the format's own reader does, and takes all the usual records."""

import csv
import io
import json
import random

import pytest

from tests.tictac.formats import writers
from tests.tictac.formats.support import batched, parts_of, random_game
from tictac.formats import scanners

NAMES = ["ash", "Mean", "Пётр", "birch, jr", 'the "rock"', " padded ", "?", "", "X", "a\\b", "007", "😀", "1"]
ODD = [
    None,
    "",
    "x",
    1.5,
    2.0,
    -1,
    True,
    [1],
    {"a": 1},
    "\0",
    "\ud800",
    "9" * 40,
    "3x3",
    " 3",
    "5,1 2,2",
    "ash",
]
EXTRAS = {
    "id": lambda rng, game: rng.randrange(10**6),
    "black": lambda rng, game: rng.choice(NAMES),
    "white": lambda rng, game: rng.choice(NAMES),
    "first": lambda rng, game: rng.choice(["X", "O", game.get("white"), ""]),
    "o_first": lambda rng, game: rng.choice([True, False, None, 1]),
    "winner": lambda rng, game: rng.choice(["X", "O", "draw", "1-0", 1, 2, None, game.get("black")]),
    "k": lambda rng, game: rng.choice([3, 3, 4, 5, None]),
    "variant": lambda rng, game: rng.choice(["exact", "caro", "freestyle", "renju", "blitz", None]),
    "seconds": lambda rng, game: rng.random(),
}
ENDINGS = {
    "termination": lambda rng, game: rng.choice(["time", "normal", "ash resigned", None, game.get("black")]),
    "book": lambda rng, game: rng.choice([0, 2, 3, 30, "a.txt", None]),
    "pair": lambda rng, game: rng.choice([rng.randrange(99), None, "?"]),
}
SPELLINGS = {
    "spaces": lambda size, moves: " ".join(map(str, moves)),
    "dashes": lambda size, moves: "-".join(map(str, moves)),
    "list": lambda size, moves: moves,
    "from 0": lambda size, moves: [move - 1 for move in moves],
    "squares": lambda size, moves: "".join(
        f"{chr(97 + (move - 1) % size)}{(move - 1) // size + 1}" for move in moves
    ),
    "columns": lambda size, moves: moves,
    "pairs": lambda size, moves: [list(divmod(move - 1, size)) for move in moves],
    "tuples": lambda size, moves: str([divmod(move - 1, size) for move in moves]),
    "commas": lambda size, moves: " ".join(
        f"{(move - 1) // size + 1},{(move - 1) % size + 1}" for move in moves
    ),
}


def archive(rng, kind, spelling, damage):
    extras = (
        [name for name in EXTRAS if rng.random() < 0.6] if damage else ["id", "black", "white", "seconds"]
    )
    sizes, has_size = rng.choice([[3], [5], [3, 4, 5]]), rng.random() < 0.8 or not damage
    games, apart = [], random.Random(str(extras))
    endings = [name for name in ENDINGS if apart.random() < 0.5]
    for _ in range(400):
        size, moves = random_game(rng, rng.choice(sizes if has_size else sizes[:1]), stop_at_win=True)
        game = {"size": size} if has_size else {}
        if rng.random() < damage:
            moves[rng.randrange(len(moves))] = rng.choice([moves[0], 0, 99])
        if spelling == "columns":
            game |= {f"move{at + 1}": move for at, move in enumerate((moves + [None] * 25)[:25])}
        else:
            game["moves"] = SPELLINGS[spelling](size, moves)
        for name in extras:
            game[name] = EXTRAS[name](rng, game)
        game |= {rng.choice(list(game)): rng.choice(ODD)} if rng.random() < damage else {}
        games.append(game | {name: ENDINGS[name](apart, game) for name in endings})
    if kind == "jsonl":
        lines = [json.dumps(game, ensure_ascii=rng.random() < 0.5) for game in games]
    else:
        quoting = rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]) if damage else csv.QUOTE_MINIMAL
        writer = csv.writer(text := io.StringIO(), delimiter=rng.choice(",;\t"), quoting=quoting)
        writer.writerows([games[0], *(game.values() for game in games)])
        lines = text.getvalue().splitlines()
    for at in range(1, len(lines)):
        if rng.random() < damage:
            cut = rng.randrange(2, len(lines[at]))
            lines[at] = lines[at][:cut] + rng.choice([*",; ]}\\0.", '""']) + lines[at][cut:]
    return ("\n".join(lines) + "\n").encode(errors="replace")


GOMOKU = ("squares", "labelled squares", "named squares", "sgf", "rif", "pgn", "psq")
RESULTS = {
    "labelled squares": ("1-0", "0-1", "draw"),
    "named squares": ("1-0", "0-1", "draw"),
    "sgf": ("B+", "W+R", "B+Time", "0", "?", "", "ash"),
    "rif": ("1", "0", "0.5", ""),
    "pgn": ("1-0", "0-1", "1/2-1/2", "*"),
    "psq": ("-1", "0", "15", "-1\n1,Renju", "-1\n2,Standard1", "-1\n0,Freestyle"),
}


def gomoku_archive(rng, kind, damage):
    """Games with assorted names, rules and results. Damage changes a character or a whole header."""
    records = []
    for number in range(150):
        moves = writers.gomoku_game(rng)
        moves = moves[: rng.choice([None, None, -1, -2])]
        black, white = rng.sample(NAMES if damage else ["ash", "birch", "Пётр", "cedar 2"], 2)
        result, rule = rng.choice(RESULTS.get(kind, "-")), rng.choice(["Renju", "Standard", "Freestyle"])
        squares, time = writers.squares(moves), rng.choice([0, 31])
        if kind == "sgf":
            headers = ["GM[4]", "SZ[15]", f"RU[{rule}]", f"PB[{black}]", f"PW[{white}]", f"RE[{result}]"]
            headers += [rng.choice(["AB[aa]", "K[4]", "PB[x]", "KM[6]"])] * (rng.random() < damage)
            played = writers.sgf_moves(moves).replace("]", rng.choice(["]", "]BL[3]\n", "] C[ok]"]))
            played = played.replace(";W[", "C[opening move];W[", rng.randrange(3) * ("C[" not in played))
            played += rng.choice(["", "", "C[White resigns]"]) * ("C[ok]" not in played)
            record = f"(;{''.join(rng.sample(headers, len(headers)))}GN[{number}]\n{played})"
        elif kind == "rif":
            ids = f'black="{rng.randrange(4)}" white="{rng.randrange(1, 3)}"'
            info = rng.choice(["", "<info></info>", "<info>a note</info>", "<info/>"])
            record = (
                f'<game id="{number}" rule="1" {ids} bresult="{result}">\n<move>{" ".join(squares)}</move>'
            )
            record += f"\n{info}</game>"
        elif kind == "pgn":
            record = f'[Black "{black}"]\n[White "{white}"]\n[Rule "{rule}"]\n[Result "{result}"]\n\n'
            record += f"{writers.pgn_moves(moves)} {result}\n"
        elif kind == "psq":
            book, places = rng.randrange(6), enumerate(writers.places(moves))
            played = (f"{x + 1},{y + 1},{time * (at >= book)}" for at, (y, x) in places)
            record = "\n".join(["Piskvorky 15x15, 11:11, 0", *played, black, white, result])
        elif kind == "named squares":
            record = f"game{number},{black if damage else f'bot{number % 70}'},2026-01-{number % 28 + 1:02},"
            record += f"{''.join(squares)},{result}"
        else:
            record = "".join(squares) if kind == "squares" else f"ash,birch,{' '.join(squares)},{result}"
        if number > 5 and rng.random() < 4 * damage:
            at = rng.randrange(len(record))
            record = record[:at] + rng.choice([*',; ]\\0.ut"<&()\t\n', ""]) + record[at + rng.randrange(2) :]
        records.append(record)
    above, below = (writers.RIF_LISTS, ["</games></database>"]) if kind == "rif" else ((), ())
    return "\n".join([*above, *records, *below, ""]).encode()


def gomoku_parts(text, kind):
    return parts_of(text, **({"size": 15, "k": 5, "variant": "exact"} if "squares" in kind else {"size": 15}))


def scanned_count(parts):
    found = (scanners.scan(segment.text, len(segment.lines), segment.dialect) for _, segment in parts)
    return sum(games.count for games in found if games)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("spelling", SPELLINGS)
@pytest.mark.parametrize("kind", ["csv", "jsonl"])
def test_rows_are_scanned_as_they_are_read(kind, spelling, seed):
    parts = parts_of(archive(random.Random(f"{kind} {spelling} {seed}"), kind, spelling, damage=0.05))
    expected = batched(parts, compiled=False)
    assert len(expected) == 400
    assert batched(parts, compiled=True) == expected


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("kind", GOMOKU)
def test_gomoku_records_are_scanned_as_they_are_read(kind, seed):
    parts = gomoku_parts(gomoku_archive(random.Random(f"{kind} {seed}"), kind, damage=0.05), kind)
    expected = batched(parts, compiled=False)
    assert len(expected) >= 145
    assert batched(parts, compiled=True) == expected


@pytest.mark.parametrize(
    ("kind", "spelling"),
    [*(("csv", each) for each in SPELLINGS), *(("jsonl", each) for each in ("list", "squares", "pairs"))],
)
def test_every_clean_row_is_scanned(kind, spelling):
    assert scanned_count(parts_of(archive(random.Random(1), kind, spelling, damage=0))) == 400


@pytest.mark.parametrize("kind", GOMOKU)
def test_every_clean_gomoku_record_is_scanned(kind):
    parts = gomoku_parts(gomoku_archive(random.Random(1), kind, damage=0), kind)
    assert scanned_count(parts) == 150
    assert batched(parts, compiled=True) == batched(parts, compiled=False)


@pytest.mark.parametrize("nobody", ["None", "-", "null"])
def test_a_name_that_may_mean_nobody_is_no_example_for_other_rows(nobody):
    rows = [f"Ann,{nobody},{nobody},3,1 4 2 5 3", *["Ann,Bob,Bob,3,1 4 2 5 3"] * 20]
    games = batched(parts_of("\n".join(["x_name,o_name,first,size,moves", *rows])), compiled=True)
    assert [game["altair_name"] for _, game in games[1:]] == ["Bob"] * 20


@pytest.mark.parametrize("value", ['"a\\ufdd0"', '"a\ufdd0"', '["a\\ufdd0"]'])
def test_undecoded_bytes_reject_their_row_also_where_json_escapes_their_mark(value):
    rows = [f'{{"size": 3, "moves": [1, 4, 2, 5, 3], "note": {each}}}' for each in ['"a"', value, '"a"']]
    parts = parts_of("\n".join(rows))
    found = batched(parts, compiled=True)
    assert [kind for kind, _ in found] == ["games", "games", "rejects"]
    assert found == batched(parts, compiled=False)
