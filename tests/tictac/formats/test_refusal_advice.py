"""A refusal names the options that read the file, and with them it is read."""

import json
import re
import shlex

import pytest

from tests.tictac.formats.support import read, summary

GAMES = [[1, 4, 2, 5, 3], [3, 1, 5, 7, 9, 4], [5, 9, 3, 7, 8, 2, 4, 6, 1]]
SIZED = [(3, moves) for moves in GAMES]
OPENINGS = [[5, 1, 9], [3, 7, 2], [4, 8, 1], [6, 2, 5], [7, 3, 9], [8, 4, 6]]
BOARD = [[0, 0, 3], [0, 3, 0], [0, 0, 5]]


def spaced(numbers):
    return " ".join(map(str, numbers))


def lines(rows, header=None):
    return "".join(f"{row}\n" for row in [*filter(None, [header]), *rows])


def log(header, row):
    played = ((n, turn, move) for n, moves in enumerate(GAMES, 1) for turn, move in enumerate(moves, 1))
    return lines((row(*each) for each in played), header)


def objects(key, move):
    return lines(json.dumps({"size": 3, key: list(map(move, moves))}) for moves in GAMES)


def options_of(arguments):
    options, words = {}, shlex.split(arguments)
    for name, value in zip(words[::2], words[1::2], strict=True):
        if name in ("--column", "--only"):
            options.setdefault(name[2:], []).append(value)
        else:
            options[name[2:]] = int(value) if value.isdigit() else value
    return options


NINE_BOARDS = lines(
    "".join("xo"[at == row] if at in (row, (row + 1) % 9) else "." for at in range(9)) for row in range(9)
)
NINE_ROWS = [[{"x": 3, "o": 5, ".": 0}[cell] for cell in row] for row in NINE_BOARDS.split()]

# The text, the options given, those that follow the advice, and the records that they give
CASES = {
    "moves alone": (lines(map(spaced, GAMES[:2] * 3)), "", "--size 3", SIZED[:2] * 3),
    "openings alone": (lines(map(spaced, OPENINGS)), "", "--size 3", [(3, moves) for moves in OPENINGS]),
    "openings after their sizes": (
        lines(map(spaced, OPENINGS)),
        "",
        "--layout one-line",
        [(size, moves) for size, *moves in OPENINGS],
    ),
    "a size": ("3 5 1 2 4 8", "--size 3", "--layout one-line", [(3, [5, 1, 2, 4, 8])]),
    "a first move": ("3 5 1 2 4 8", "--size 3", "--layout moves", [(3, [3, 5, 1, 2, 4, 8])]),
    "first moves that look like counts": (
        "5 2 7 8\n5 3 1 9 12\n5 4 11 6 20 2\n",
        "",
        "--layout one-line",
        [(5, [2, 7, 8]), (5, [3, 1, 9, 12]), (5, [4, 11, 6, 20, 2])],
    ),
    "games of one move": (
        "5\n1\n9\n2\n3\n",
        "--size 3",
        "--layout moves",
        [(3, [m]) for m in (5, 1, 9, 2, 3)],
    ),
    "a log without a header": (
        log(None, lambda n, turn, move: f"{n},{turn},{move}"),
        "",
        "--column game=column1 --column sector=column3",
        SIZED,
    ),
    "a log under unknown names": (
        log("peli,ruutu", lambda n, turn, move: f"{n},{move}"),
        "",
        "--column game=peli --column sector=ruutu",
        SIZED,
    ),
    "a JSON log under unknown names": (
        log(None, lambda n, turn, move: json.dumps({"peli": n, "ruutu": move})),
        "",
        "--column game=peli --column sector=ruutu",
        SIZED,
    ),
    "a log whose moves are numbered under `move`": (
        log("game,move,ruutu", lambda n, turn, move: f"{n},{turn},{move}"),
        "",
        "--column sector=ruutu",
        SIZED,
    ),
    "a log whose times fall": (
        "game,size,ts,cell\na,3,1700000003,9\na,3,1700000002,1\na,3,1700000001,5\n",
        "",
        "--column turn=ts",
        [(3, [5, 1, 9])],
    ),
    "short games under an unknown name": (
        "koko,siirrot\n3,5 1\n3,9 2\n",
        "--size 3",
        "--column moves=siirrot",
        [(3, [5, 1]), (3, [9, 2])],
    ),
    "openings in unknown columns": (
        "aa,bb,cc,dd\n3,5,1,9\n3,3,7,2\n",
        "",
        "--layout one-line",
        [(3, [5, 1, 9]), (3, [3, 7, 2])],
    ),
    "two columns of games": (
        lines((f"{spaced(moves)},{spaced(moves[::-1])}" for moves in GAMES), "eka,toka"),
        "",
        "--column moves=eka",
        SIZED,
    ),
    "a starter that is a flag": (
        "size,moves,began\n3,1 4 2 5 3,0\n",
        "--column first=began",
        "--column x_first=began",
        SIZED[:1],
    ),
    "games deep in a report": (
        json.dumps(
            {"size": 3, "matches": [{"index": n, "siirrot": moves} for n, moves in enumerate(GAMES * 2)]}
        ),
        "",
        "--column moves=siirrot",
        SIZED * 2,
    ),
    "moves with an unknown key": (
        objects("moves", lambda m: {"ruutu": m}),
        "",
        "--column sector=ruutu",
        SIZED,
    ),
    "moves with two unknown keys": (
        objects("moves", lambda move: {"rivi": (move - 1) // 3, "sarake": (move - 1) % 3}),
        "",
        "--column row=rivi --column col=sarake",
        SIZED,
    ),
    "no size": ('{"moves": [5, 1]}', "", "--size 3", [(3, [5, 1])]),
    "no k": (
        lines(
            f"15 {n} {n + 15} {n + 1} {n + 16} {n + 2} {n + 17} {n + 3} {n + 18} {n + 4}" for n in (1, 2, 3)
        ),
        "",
        "--k 5",
        [(15, [n + step for step in (0, 15, 1, 16, 2, 17, 3, 18, 4)]) for n in (1, 2, 3)],
    ),
    "an unknown rule": ('{"size": 15, "rule": 77, "moves": [1, 2]}', "", "--variant exact", [(15, [1, 2])]),
    "another game": ("(;GM[1]SZ[15];B[aa];W[ba])", "", "--k 5", [(15, [1, 2])]),
    "a starter under an unknown name": (
        "size,aloitti,moves,winner\n" + "3,X,1 4 2 5 3,X\n3,O,1 4 2 5 3,O\n" * 2,
        "",
        "--column first=aloitti",
        SIZED[:1] * 4,
    ),
    "no base": ('{"size": 3, "moves": [[1, 1], [2, 2]]}', "", "--base 0", [(3, [5, 9])]),
    "other tiles": ("[[0, 0, 1], [0, 1, 0], [0, 0, -1]]", "", "--tiles 1,-1,0", [BOARD]),
    "zeros for noughts": ("..X/.X./..0", "", "--tiles X,0,.", [BOARD]),
    "one large board": (NINE_BOARDS, "", "--layout grid", [NINE_ROWS]),
    "nine small boards": (NINE_BOARDS, "", "--layout cells", [[r[:3], r[3:6], r[6:]] for r in NINE_ROWS]),
}


@pytest.mark.parametrize(("text", "given", "advised", "expected"), CASES.values(), ids=CASES)
def test_following_the_advice_reads_the_file(text, given, advised, expected):
    (reason,) = {record.reason for record in read(text, **options_of(given))}
    for option in re.findall(r"--layout \S+|--column \w+=|--\w+", advised):
        assert option in reason
    assert summary(read(text, **options_of(given) | options_of(advised))) == expected


def tried(moves, played, refused):
    """The moves, with an attempt on a taken sector and one off the field."""
    for turn, move in enumerate(moves):
        side = {"player": "XO"[turn % 2]}
        if turn in (2, 4) and moves != GAMES[1]:
            yield {**side, "cell": moves[0] if turn == 2 else 10, **refused[turn // 4 % len(refused)]}
        yield {**side, "cell": move, **played[(move == moves[-1]) % len(played)]}


def as_objects(games):
    return lines(json.dumps({"size": 3, "moves": moves}) for moves in games)


def as_named_lists(games):
    return json.dumps({"size": 3} | {f"round-{n}": moves for n, moves in enumerate(games)}, indent=1)


def as_json_log(games):
    return lines(
        json.dumps({"game": n, "size": 3, **move}) for n, moves in enumerate(games) for move in moves
    )


def as_table(games):
    rows = [{"game": n, "size": 3, **move} for n, moves in enumerate(games) for move in moves]
    header = list(dict.fromkeys(name for row in rows for name in row))
    return lines((",".join(str(row.get(name, "")) for name in header) for row in rows), ",".join(header))


FLAGS = {
    "a truth value": ([{"valid": True}], [{"valid": False}]),
    "on attempts alone": ([{}], [{"illegal": True}]),
    "an error or none": ([{"error": None}], [{"error": "taken"}, {"error": "off the field"}]),
    "several words": ([{"Move Status": "Went on"}, {"Move Status": "Ended"}], [{"Move Status": "Refused"}]),
}


@pytest.mark.parametrize("flags", FLAGS.values(), ids=FLAGS)
@pytest.mark.parametrize("write", [as_objects, as_named_lists, as_json_log, as_table])
def test_flagged_attempts_ask_for_only(write, flags):
    text = write([list(tried(moves, *flags)) for moves in GAMES])
    (refusal,) = read(text)
    advised = refusal.reason[refusal.reason.index("--only") :]
    assert summary(read(text, **options_of(advised))) == SIZED


@pytest.mark.parametrize("write", [as_objects, as_json_log, as_table])
def test_a_field_that_flags_nothing_is_not_advised(write):
    games = [*GAMES, [5, 1, 5, 9]]
    records = read(write([[{"cell": m, "fast": bool(at % 3 == 2)} for at, m in enumerate(g)] for g in games]))
    assert summary(records) == [*SIZED, "repeated_sector"]


@pytest.mark.parametrize("name", ["", "=", "a=b"])
@pytest.mark.parametrize("write", [as_objects, as_json_log])
def test_a_flag_that_only_cannot_name_leaves_the_other_games(write, name):
    text = write([list(tried(moves, [{name: 1}], [{name: 0}])) for moves in GAMES])
    assert summary(read(text)) == ["out_of_turn", SIZED[1], "out_of_turn"]
