"""What the readers find reaches the store, the command line and `Client`."""

import json
import random
from itertools import chain

import pandas
import pyarrow
import pytest

from tests.support.naive import naive_judge
from tests.tictac.formats.support import random_game
from tests.tictac.formats.test_gomoku import SIX
from tests.tictac.formats.writers import numbers
from tictac import best_move

LEAGUE = "size,k,rule,black,white,result,moves\n" + "".join(
    f"15,5,{rule},ash,birch,1-0,{numbers(SIX)}\n" for rule in ("freestyle", "exact", "renju", "caro")
)
SPELLED = ["..X/.X./..O", "[[0,0,3],[0,3,0],[0,0,5]]", ["..X", ".X.", "..O"], {"board": "..X.X...O"}]


def described(games):
    fields = ("size", "k", "variant", "verdict", "moves", "altair_name", "ezio_name", "claimed")
    return [[getattr(game, field) for field in fields] for game in games]


@pytest.mark.parametrize("kind", ["csv", "jsonl"])
def test_workers_parse_a_long_table(anywhere, kind):
    rng = random.Random(1)
    games = [random_game(rng, rng.choice([3, 4])) for _ in range(5000)]
    rows = [
        {"id": at, "x": f"p{at % 7}", "o": "é", "size": size, "moves": moves}
        for at, (size, moves) in enumerate(games)
    ]
    rows[77]["moves"] = [1, 1]
    lines = [
        "id,x,o,size,moves",
        *("{id},{x},{o},{size},".format(**row) + numbers(row["moves"]) for row in rows),
    ]
    anywhere.write(f"long.{kind}", "\n".join(lines if kind == "csv" else map(json.dumps, rows)))
    job = anywhere.records("submit", f"long.{kind}")[0]["job"]
    stored = [
        (game.game, game.verdict, game.altair_name, game.tags) for game in anywhere.client.verdicts(job=job)
    ]
    assert stored == [
        (at + 1, naive_judge(*game)[0], f"p{at % 7}", {"id": str(at), "x": f"p{at % 7}", "o": "é"})
        for at, game in enumerate(games)
        if at != 77
    ]
    assert [(reject.line, reject.code) for reject in anywhere.client.rejects(job=job)] == [
        (78 + (kind == "csv"), "repeated_sector")
    ]


def test_variants_are_stored_shown_and_written_back(laptop):
    laptop.write("league.csv", LEAGUE)
    laptop.run("submit", "league.csv", "--review", "--nodes", 2000)
    assert [bool(game.lost_at) for game in laptop.client.games()] == [True, False, True, True]
    games = described(laptop.client.games())
    assert [game[3] for game in games] == ["Altair", "Unfinished", "Ezio", "Altair"]
    assert {tuple(game[5:]) for game in games} == {("ash", "birch", "Altair")}
    assert "Altair's overline is forbidden" in laptop.run("show", "--game", 3).stdout
    assert [game["forbidden"] for game in laptop.records("judge", "league.csv")] == [
        None,
        None,
        "overline",
        None,
    ]
    for name in ("back.psq", "back.sgf", "back.parquet", "back.csv", "back.jsonl"):
        laptop.run("games", "--job", 1, "--output", name)
        assert described(laptop.client.games(job=laptop.client.submit(laptop.folder / name).job)) == games, (
            name
        )
    laptop.run("games", "--job", 1, "--format", "lines", "--output", "back.txt")
    again = laptop.client.submit(laptop.folder / "back.txt").job
    assert [game[:5] for game in described(laptop.client.games(job=again))] == [game[:5] for game in games]


def test_the_engine_refuses_other_variants(laptop):
    games = [
        {"size": 4, "k": 3, "variant": variant, "moves": [1, 16, 2, 15, 9]}
        for variant in ("exact", "freestyle", "caro")
    ]
    assert {
        mistake.game
        for mistake in laptop.client.mistakes(job=laptop.client.submit_records(games, review=True).job)
    } == {1, 2, 3}
    assert laptop.client.best_move(SPELLED[0], variant="exact").variant == "exact"


def test_reading_options_and_the_count_of_lines(laptop):
    text = "# Übung\nwer,n,zug,ok\nŁukasz,3,1 4 2 5 3,ja\n\nAnna,3,1,nein\n"
    (laptop.folder / "a.csv").write_bytes(text.encode("cp1250"))
    options = ["--column", "moves=zug", "--only", "ok=ja", "--encoding", "cp1250", "--variant", "exact"]
    (preview,) = laptop.records("submit", "a.csv", "--dry-run", *options)
    assert preview["lines"] == {"title or header": 2, "in records": 1, "blank": 1, "left out by --only": 1}
    laptop.run("submit", "a.csv", *options)
    assert [(game.variant, game.verdict, game.tags["wer"]) for game in laptop.client.verdicts()] == [
        ("exact", "Altair", "Łukasz")
    ]


@pytest.mark.parametrize("encoding", ["cp1251", "utf-8", "utf-16"])
def test_only_an_encoding_that_is_a_guess_gets_a_warning(laptop, encoding):
    (laptop.folder / "a.csv").write_bytes("black,white,size,moves\nИван,Пётр,3,1 4 2 5 3\n".encode(encoding))
    warned = "read as cp1251; if names look wrong, give --encoding" in laptop.run("submit", "a.csv").stderr
    assert warned == (encoding == "cp1251")


def test_data_frames(laptop):
    columns = {
        "size": [3, 3],
        "black": ["ash", None],
        "white": ["birch", "ash"],
        "moves": [[1, 4, 2, 5, 3], [5, 9]],
    }
    wide = {
        "size": [3, 3],
        **{f"move{at + 1}": [move, [5, 9, None, None, None][at]] for at, move in enumerate([1, 4, 2, 5, 3])},
    }
    mixed = columns | {"moves": ["1 4 2 5 3", [5, 9]]}
    for frame in chain(map(pandas.DataFrame, (columns, wide, mixed)), [pyarrow.table(columns)]):
        games = list(laptop.client.games(job=laptop.client.submit_records(frame).job))
        assert [(game.line, game.moves) for game in games] == [(1, [1, 4, 2, 5, 3]), (2, [5, 9])]
    assert [game.altair_name for game in games] == ["ash", None]


def test_a_board_may_be_spelled_in_any_way_everywhere(laptop):
    assert {best_move(board).sector for board in SPELLED} == {7}
    assert {move.sector for move in laptop.client.best_moves(SPELLED)} == {7}
    assert (
        best_move("c1c3b2", size=3).sector
        == best_move([[0, 0, 1], [0, 1, 0], [0, 0, 2]], tiles="1,2,0").sector
        == 7
    )
    four = "a1a3b1c3c1e3d1"  # Ezio must block at e1
    (printed,) = laptop.records("move", four, "--strategy", "classic")
    stored = laptop.client.best_move(four, strategy="classic")
    assert (printed["size"], printed["k"], printed["player"], printed["sector"], stored.sector) == (
        15,
        5,
        "O",
        5,
        5,
    )
