"""How games ended, which of their moves were set, and which two make a pair."""

import csv
import io
import json
import random
from collections import defaultdict

import pytest

from tests.support.naive import naive_judge
from tests.tictac.formats.support import SHARED, needs_shared, parts_of, random_game, read, summary
from tests.tictac.formats.writers import pgn_moves, sgf_moves
from tictac import InvalidRecord
from tictac.formats import writers
from tictac.formats.batching import read_batches
from tictac.formats.sniff.openings import read_openings
from tictac.records import GAMES
from tictac.records.batches import Lists, Texts

OPEN = [113, 129, 98, 99, 143]  # no line on 15×15
STATED = ("moves", "altair_name", "ezio_name", "claimed", "termination", "book", "pair")


def games_of(text, **options):
    """Each game's fields in users' terms. The scanners must give the same."""

    def decoded(field, column):
        if column is None:
            return [None] * batch.count
        return column.tolist() if isinstance(column, Texts | Lists) else map(field.decode, column.tolist())

    found = []
    for compiled in (False, True):
        batch = read_batches(parts_of(text, **options), compiled=compiled).games
        names = ("size", "k", "variant", "verdict", *STATED)
        columns = (decoded(GAMES.fields[name], batch.get(name)) for name in names)
        found.append([dict(zip(names, row, strict=True)) for row in zip(*columns, strict=True)])
    assert found[0] == found[1]
    return found[0]


def ending(text, **options):
    (game,) = games_of(text, **options)
    return game["claimed"], game["termination"], game["book"]


@pytest.mark.parametrize(
    ("root", "expected"),
    [
        ("RE[B+R]", ("Altair", "resigned")),
        ("RE[W+Resign]", ("Ezio", "resigned")),
        ("RE[B+T]", ("Altair", "time")),
        ("RE[B+F]", ("Altair", "illegal")),
        ("RE[B+]", ("Altair", None)),
        ("RE[B+1]TE[Black win by time forfeit]", ("Altair", "time")),
        ("RE[B+1]TE[Black win by opponent crash]", ("Altair", "crash")),
        ("RE[B+1]TE[Black win by opponent illegal move]", ("Altair", "illegal")),
        ("RE[W+1]TE[Black play forbidden move - double three]", ("Ezio", "forbidden")),
        ("RE[0]TE[Draw by adjudication]", ("Stale", "adjudicated")),
        ("PB[Crash]PW[Tim]RE[Crash wins]", ("Altair", None)),
        ("PB[Time Lord]PW[Tim]RE[Time Lord resigned]", ("Ezio", "resigned")),
    ],
)
def test_sgf_results(root, expected):
    assert ending(f"(;GM[4]SZ[15]{root}{sgf_moves(OPEN)})")[:2] == expected


@pytest.mark.parametrize(
    ("nodes", "expected"),
    [
        (";B[hh]C[opening move];W[ii]C[opening move];B[gg]C[120ms]", (None, None, 2)),
        ("AB[hh][gg]AW[ii];W[aa]C[book];B[bb]", (None, None, 4)),
        (";B[hh];W[ii]C[Black resigns]", (None, "resigned", None)),
        (";B[hh];W[ii]C[it is time to attack]", (None, None, None)),
        (";B[hh];W[resign]", ("Altair", "resigned", None)),
    ],
)
def test_sgf_comments_and_stones(nodes, expected):
    assert ending(f"(;GM[4]SZ[15]{nodes})") == expected


@pytest.mark.parametrize(
    ("header", "moves", "expected"),
    [
        ('[Termination "time forfeit"]', pgn_moves(OPEN), ("time", None)),
        ('[Termination "normal"]', pgn_moves(OPEN), (None, None)),
        ("", "1. h8 {book} i9{book} 2. g7 {+0.3/9 1s, White disconnects: White loses}", ("crash", 2)),
        ("", "1. h8 {White resigns here as a rule} i9 (1... a1 {book})", (None, None)),
        ("", "1. h8 resigns", ("resigned", None)),
    ],
)
def test_pgn(header, moves, expected):
    assert ending(f'[Black "ash"]\n{header}\n\n{moves} 1-0\n', size=15)[1:] == expected


@pytest.mark.parametrize(
    ("times", "end", "expected"),
    [
        ([4, 0, 1, 300, 25], 15, ("time", 3)),
        ([0, 0, 0, 0, 300], -2, ("crash", 4)),
        ([0, 0, 0, 300, 0], -1, (None, None)),  # a program that takes no time may have made the third
        ([0, 0, 0, 0, 0], -1, (None, None)),
        ([70, 0, 0, 300, 25], 0, (None, None)),
    ],
)
def test_psq(times, end, expected):
    moves = "".join(f"{at},{at % 2 + 1},{time}\n" for at, time in enumerate(times, 1))
    assert ending(f"Piskvorky 15x15, 11:11, 0\n{moves}ash\nbirch\n{end}\n")[1:] == expected


@needs_shared
def test_gomocup_games_of_one_round_have_one_book():
    """A name starts with the number of its opening, and the trailer's winner counts from the end of that."""
    openings = defaultdict(set)
    for path in (SHARED / "public/gomocup/gomocup2019results").rglob("*.psq"):
        (game,) = games_of(path.read_bytes())
        openings[path.name[0]].add(tuple(game["moves"][: game["book"]]))
        assert (path.read_text().split()[-1][0] != path.stem[-1]) == game["book"] % 2
    assert {name: [*map(len, found)] for name, found in openings.items()} == {"0": [10], "2": [5], "3": [5]}


def test_the_field_overrules_a_column_which_stays_a_tag():
    text = "size,moves,termination,book\n3,1 4 2 5 3,resigned,2\n3,1 4,Timeout,9\n3,1 4,line,a.txt\n"
    assert [(game["termination"], game["book"]) for game in games_of(text)] == [
        ("line", 2),
        ("time", 2),
        (None, None),
    ]
    assert read(text)[0].tags == {"termination": "resigned", "book": "2"}
    assert ending("size,moves,why\n3,1 4,crashed\n", column="termination=why")[1] == "crash"


@pytest.mark.parametrize("form", ["psq", "sgf", "csv", "jsonl"])
def test_exports_read_back(form):
    rows = [
        f"15,5,{' '.join(map(str, OPEN))},ash,birch,{claimed},{termination},{book}"
        for claimed in ("Altair", "Ezio", "Stale")
        for termination in ("resigned", "time", "illegal", "crash", "adjudicated", "forbidden", "")
        for book in ("", 3)
    ]
    games = games_of("\n".join(["size,k,moves,altair_name,ezio_name,claimed,termination,book", *rows]))
    assert len({game["termination"] for game in games}) == 7
    if form == "csv":
        csv.writer(table := io.StringIO()).writerows([games[0], *(game.values() for game in games)])
        text = table.getvalue()
    else:
        text = "\n".join(map(json.dumps if form == "jsonl" else getattr(writers, form), games))
    assert games_of(text) == games


def test_a_pair_is_one_opening_under_one_rule_between_two_players():
    rng, rows = random.Random(0), []
    for _ in range(600):
        size, book = rng.choice([4, 5]), rng.randrange(3)
        moves = [*rng.sample([1, 2, 3], 2), *rng.sample(range(4, 17), 3)]
        names = rng.sample(["ash", "birch", "cedar", None], 2)
        rows.append(
            {"size": size, "k": 4, "moves": moves, "black": names[0], "white": names[1], "book": book}
        )
    games = games_of("\n".join(map(json.dumps, rows)))
    keys = [
        (row["size"], tuple(row["moves"][: row["book"]]), frozenset((row["black"], row["white"])))
        if row["book"] and row["black"] and row["white"]
        else None
        for row in rows
    ]
    pairs = [game["pair"] for game in games]
    assert len(set(zip(keys, pairs, strict=True))) == len(set(keys)) == len(set(pairs)) > 40
    assert pairs[keys.index(None)] is None
    at = next(at for at, key in enumerate(keys) if key)
    alone, named = games_of("\n".join(map(json.dumps, [rows[at], rows[at] | {"pair": 7}])))
    assert (alone["pair"], named["pair"]) == (pairs[at], "7")


@pytest.mark.parametrize("base", [0, 1])
def test_a_forfeit_is_cut_before_its_illegal_move(base):
    rng, lines, expected = random.Random(base), [], []
    for _ in range(200):
        moves = random_game(rng, 3)[1][: rng.randrange(10)]
        wrong = rng.choice([*moves, 10, 77])
        lines.append(" ".join(map(str, [3, *(move - 1 + base for move in (*moves, wrong, 5))])))
        is_open = not moves or naive_judge(3, moves)[0] == "Unfinished"
        expected.append((moves, ("Altair" if len(moves) % 2 else "Ezio") if is_open else None, is_open))
    options = {"base": base, "layout": "one-line"}
    games = games_of("\n".join(lines), illegal="forfeit", **options)
    assert [(game["moves"], game["claimed"], game["termination"] == "illegal") for game in games] == expected
    assert not games_of("\n".join(lines), **options)


@pytest.mark.parametrize(
    "text",
    [
        "(;GM[4]SZ[15];B[hh];W[ii];B[ha];W[zz])",
        "Piskvorky 15x15, 11:11, 0\n8,8,0\n9,9,0\n8,1,0\n16,1,0\nash\nbirch\n-1\n",
        "size,moves\n15,h8 i9 h1 h8 a1\n",
        "size,moves\n15,h8 i9 h1 t1\n",
        "game,size,turn,move,valid\n1,15,1,h8,yes\n1,15,2,i9,yes\n1,15,3,h1,yes\n1,15,4,a1,no\n1,15,4,a2,yes\n",
        '{"size": 15, "moves": [{"cell": 113}, {"cell": 129}, {"cell": 8}, {"cell": null, "legal": false}]}',
    ],
)
def test_forfeits_in_every_spelling(text):
    (game,) = games_of(text, illegal="forfeit")
    assert (game["moves"], game["claimed"], game["termination"]) == ([113, 129, 8], "Altair", "illegal")
    assert not games_of(text)


def test_a_move_off_the_field_is_no_offset_from_the_centre():
    text = '{"size": 3, "moves": [[0, 0], [-1, 1], [1, 1]]}'
    assert summary(read(text, illegal="forfeit")) == [(3, [1])]


def test_a_bad_size_is_no_forfeit():
    assert summary(read("size,moves\n2,1 1\n3,1 x\n", illegal="forfeit")) == ["bad_size", "not_a_number"]


@pytest.mark.parametrize(
    "columns", [("agent", "mark"), ("player", "mark"), ("player", "note"), ("model", "note")]
)
def test_names_in_a_log_of_one_move_a_row(columns):
    games = [("4o-mini", "ann", "XO"), ("ann", "4o-mini", "OX"), ("bob", "ann", "XO")]
    games += [("ann", "ann", "XO")] * ("mark" in columns)
    rows = [
        f"{number},3,{move},{game[turn % 2]},{game[2][turn % 2] if 'mark' in columns else ''},{game[0]}"
        for number, game in enumerate(games)
        for turn, move in enumerate([1, 4, 2, 5, 3])
    ]
    records = read("\n".join(["game,size,move,{},{},winner".format(*columns), *rows]))
    assert [record.labels[:2] for record in records] == [game[:2] for game in games]
    assert [record.labels.claimed for record in records[:3]] == ["Altair"] * 3


@pytest.mark.parametrize(
    "text",
    [
        "0,0, 1,1, 0,-1\r\n\r\n-7,-7\r\n",
        "# two openings\nh8i9h7\na1",
        "113 129 98\n1\n",
        "15 113 129 98\n15 1\n",
        "15,113,129,98\n15,1\n",
    ],
)
def test_openings(text):
    assert read_openings(text.splitlines(), 15) == [[113, 129, 98], [1]]


@pytest.mark.parametrize(
    ("text", "problem"),
    [("h8\nh8 h8", "line 2: move 2 repeats"), ("8,0, 1,1", "line 1: .*out of range")],
)
def test_a_bad_opening_is_named(text, problem):
    with pytest.raises(InvalidRecord, match=f"book.txt.*{problem}"):
        read_openings(text.splitlines(), 15, "book.txt")


@needs_shared
def test_gomocup_openings():
    text = (SHARED / "public/gomocup-openings/openings.txt").read_text()
    offsets = [[map(int, move.split(",")) for move in line.split(", ")] for line in text.splitlines()]
    expected = [[(y + 10) * 20 + x + 11 for x, y in line] for line in offsets]
    assert read_openings(text.splitlines(), 20) == expected
    assert summary(read(text, size=20, k=5)) == [(20, moves) for moves in expected]
