"""Gomocup records, SGF, RIF and PGN, and the variants that records name."""

import json
import random
import re

import pytest

from tests.tictac.formats.support import SHARED, needs_shared, read, summary
from tests.tictac.formats.writers import (
    RIF_LISTS,
    gomoku_game,
    numbers,
    pgn_moves,
    places,
    sgf_moves,
    squares,
)
from tictac import Variant, judge
from tictac.formats import writers

FIVE = [1, 16, 2, 17, 3, 18, 4, 19, 5]
SIX = [1, 31, 2, 33, 3, 35, 5, 37, 6, 39, 4]  # Altair's last move makes six in a row
VERDICTS_OF_SIX = {"freestyle": "Altair", "exact": "Unfinished", "renju": "Ezio", "caro": "Altair"}


def psq(moves, *trailer, opening=0):
    lines = (f"{x + 1},{y + 1},{0 if turn < opening else 31}" for turn, (y, x) in enumerate(places(moves)))
    return "\n".join(["Piskvorky 15x15, 11:11, 0", *lines, "ash", "birch", "-1", *trailer])


def rif(game, *lists):
    return "\n".join([*RIF_LISTS[:2], *lists, *RIF_LISTS[2:], game, "</games></database>"])


def rif_game(moves, rule=1, result=1):
    opening = f'<game id="9" rule="{rule}" black="2" white="1" bresult="{result}">'
    return f"{opening}<move>{' '.join(squares(moves))}</move></game>"


@pytest.mark.parametrize(
    ("text", "name", "variant"),
    [
        (psq(SIX), "final/a.psq", "freestyle"),
        (psq(SIX, "1,Standard2"), "a.psq", "exact"),
        (psq(SIX), "2019/STANDARD1/a.psq", "exact"),
        (psq(SIX), "renju/a.psq", "renju"),
        (psq(SIX, "1,Fastgame"), "renju/a.psq", "freestyle"),
        (psq(SIX, "1,Caro"), "a.psq", "caro"),
        (f"(;GM[4]SZ[15]RU[1]{sgf_moves(SIX)})", "a", "exact"),
        (f"(;GM[4]RU[Renju]{sgf_moves(SIX)})", "a", "renju"),
        (rif(rif_game(SIX, 2), '<rule id="2" name="Soosyrv-8" category="1"/>'), "a", "renju"),
        (rif(rif_game(SIX, 2), '<rule id="2" name="Gomoku - Swap 2" category="2"/>'), "a", "exact"),
        (f'[GameType "61,15"]\n[Variant "caro"]\n{pgn_moves(SIX)}', "a", "caro"),
        (f"size,rule,moves\n15,Renju,{numbers(SIX)}", "a", "renju"),
        (json.dumps({"size": 15, "variant": "exact", "moves": SIX}), "a", "exact"),
        (f"15 {numbers(SIX)} k=5 variant=renju", "a", "renju"),
    ],
    ids=lambda value: value[:20],
)
def test_a_record_names_its_variant_unless_the_user_does(text, name, variant):
    (game,) = read(text, name)
    assert (game.game, game.k, game.variant, game.verdict) == (
        (15, SIX),
        5,
        variant,
        VERDICTS_OF_SIX[variant],
    )
    assert [game.verdict for game in read(text, name, variant="exact")] == ["Unfinished"]


@pytest.mark.parametrize(
    "text",
    [
        f"(;GM[4]RU[9]{sgf_moves(SIX)})",
        rif(rif_game(SIX, 7)),
        f"size,k,variant,moves\n15,5,pente,{numbers(SIX)}",
    ],
    ids=["sgf", "rif", "table"],
)
def test_an_unknown_rule_is_a_reject_that_names_the_option(text):
    assert ["--variant" in record.reason for record in read(text)] == [True]
    assert summary(read(text, variant="exact")) == [(15, SIX)]


@pytest.mark.parametrize(
    ("text", "name", "labels"),
    [
        (f"(;GM[4]PB[a\\]sh]PW[birch]RE[W+R]{sgf_moves(FIVE[:4])})", "a", ("a]sh", "birch", "Ezio")),
        ("(;GM[4]PB[ash]PW[birch]RE[W+];W[hh];B[ii])", "a", ("birch", "ash", "Altair")),
        ("(;GM[4];B[hh];W[ii];B[resign])", "a", (None, None, "Ezio")),
        ('[Size "15"]\n1. h8 h9 1/2', "a", (None, None, "Stale")),
        ("(;GM[4]PB[a]PW[b]RE[B+];B[hh];W[ii])", "a", ("a", "b", "Altair")),
        ("(;GM[4]RE[0];B[hh])", "a", (None, None, "Stale")),
        (rif(rif_game(FIVE, result=0.5)), "a", ("Birch Tree", "Ash Tree", "Stale")),
        (
            '[Black "ash"]\n[White "birch"]\n[Size "15"]\n1. h8 h7 2. g7 white 3. -- f7 0-1',
            "a",
            ("ash", "birch", "Ezio"),
        ),
        (
            '[Black "ash"]\n[White "birch"]\n[Size "15"]\n1. h8 h7 2. g7 black 3. f7 0-1',
            "a",
            ("birch", "ash", "Altair"),
        ),
    ],
    ids=lambda value: str(value)[:20],
)
def test_names_and_claims_go_by_who_laid_the_first_stone(text, name, labels):
    assert [game.labels for game in read(text, name)] == [labels]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("(;GM[4]SZ[9]C[(;B\\[aa\\])];B[ba](;W[ab](;B[cc])(;B[dd]))(;W[ee]))", [(9, [2, 10, 21])]),
        ("(;GM[4]SZ[9]AB[aa][ba]AW[ab];W[bb];B[];W[tt])", [(9, [1, 10, 2, 11])]),
        ("(;GM[4]SZ[9];B[aa];W[];B[ba])", ["out_of_turn"]),
        (
            "(;GM[4]SZ[9];B[aa];B[ba])(;GM[4]SZ[9];B[aj])(;GM[4]SZ[9:8];B[aa])",
            ["out_of_turn", "sector_out_of_range", "bad_size"],
        ),
        ("(;GM[4]SZ[9];B[aa];W[bb\n(;GM[4]SZ[9];B[ca])(;GM[4];B[aa]", ["corrupt", (9, [3]), "truncated"]),
        ("(;GM[1]SZ[19]KM[6.5];B[pd])(;SZ[19]KM[6.5];B[pd])", ["unsupported"] * 2),
        ("(;GM[4]" + "(;C[]" * 100_000 + ")" * 100_001 + "\n(;GM[4];B[aa])", ["too_deep", (15, [1])]),
        ("(;GM[4];B[ba]C[" + "x" * (3 << 20) + "])\n(;GM[4];B[aa])", ["corrupt", (15, [1])]),
        ('[Size "9"]\n\n1. a1 {best; or (b2)} b1 (1... c1 2. d1) 2. c1! $1 ; so\nd1 *', [(9, [1, 2, 3, 4])]),
        ('[Size "9"]\n1. a1 2. c1 d1\n[Size "9"]\n1. e4 e5 2. Nf3', ["missing_move", "not_a_number"]),
        ("(;GM[4]SZ[9];B[aa]C[as in (;GM[4\\]SZ[9\\])];W[ba];B[pass])", [(9, [1, 2])]),
        (
            '[Size "9"]\n1. a1 2. b1 3. c1 0-0\n[Size "9"]\n1. a1 2. b1 4. c1',
            [(9, [1, 2, 3]), "missing_move"],
        ),
        ('[Size "9"]\n[FEN "9/9/9/9/4x4/9/9/9/9 o"]\n1. a1 b1', ["unsupported"]),
        ("size,moves\n9,a1 b1 resign", [(9, [1, 2])]),
        ('[Black "ash"]\n\n1. h8 i9 1-0', ["needs_size"]),
        ("Ash\nBirch\n0,0,5\n1,0,5\n0,1,5\n19,19,5\n2,0,5", [(20, [1, 2, 21, 400, 3])]),
        ("h8 i9\nh8 i9 j10", ["needs_size"]),
    ],
    ids=lambda value: str(value)[:30],
)
def test_records(text, expected):
    assert summary(read(text)) == expected


@pytest.mark.parametrize(
    ("declared", "written", "name"),
    [
        ("Shift_JIS", "cp932", "表①"),
        ("ISO-8859-2", "iso8859-2", "Dvořák"),
        ("GB2312", "utf-8", "黑方"),
        ("hex", "utf-8", "é"),
    ],
)
def test_a_declared_encoding_counts_unless_the_bytes_belie_it(declared, written, name):
    sgf = f"(;GM[4]CA[{declared}]PB[{name}]PW[birch];B[hh])"
    game = f'<game rule="1" black="{name}" white="birch" bresult="1"><move>h8</move></game>'
    xml = f'<?xml version="1.0" encoding="{declared}"?>\n' + rif(game).partition("\n")[2]
    assert [record.labels[0] for text in (sgf, xml) for record in read(text.encode(written))] == [name] * 2


def test_a_declaration_of_utf8_that_the_bytes_belie_asks_for_the_encoding():
    data = "(;GM[4]CA[UTF-8]PB[Ольга Смирнова]PW[birch];B[hh])".encode("cp1251")
    assert "--encoding" in read(data)[0].reason
    assert read(data, encoding="cp1251")[0].labels[0] == "Ольга Смирнова"


def test_a_first_line_of_two_squares_is_a_game():
    assert summary(read("h8 i9\nh8i9j10\nH8, I9", size=15)) == [
        (15, [113, 129]),
        (15, [113, 129, 145]),
        (15, [113, 129]),
    ]


def test_an_unclosed_xml_comment_does_not_reach_into_the_next():
    game = '<game bresult="1"><move>h8 i9</move></game>\n'
    text = f"<database><!-- a\n{game}<!-- {game} -->{game}</database>"
    assert [record.line for record in read(text)] == [2, 4]


def test_sgf_games_without_a_header_outlast_their_damaged_neighbours():
    records = read("(;B[aa]\n(;B[ba])\n(;B[ca]\n(;B[da)\n(;B[ea])\n")
    assert [record.game for record in records] == [None, (15, [2]), None, None, (15, [5])]


def test_a_rif_game_may_lack_a_player():
    text = rif(rif_game(FIVE).replace(' black="2"', ""), '<player id="" name="Nobody"/>')
    assert summary(read(text)) == [(15, FIVE)]


def test_xml_entities_are_never_expanded(tmp_path):
    (secret := tmp_path / "secret").write_text("a1")
    game = '<game rule="1" bresult="1"><move>&a;</move></game>'
    for entity in ('"a1"', f'SYSTEM "{secret.as_uri()}"', f'"{"&b;" * 1000}"'):
        text = rif(game).replace("<database>", f"<!DOCTYPE database [<!ENTITY a {entity}>]><database>")
        assert summary(read(text)) == ["unsupported"]
    assert summary(read(rif(game + rif_game(FIVE)))) == ["corrupt", (15, FIVE)]


def test_deep_xml_and_long_lists_of_other_things_do_no_harm():
    deep = rif_game(FIVE).replace("</game>", "<a>" * 100_000 + "</a>" * 100_000 + "</game>")
    assert summary(read(rif(deep + rif_game(SIX), '<city id="1" name="Tartu"/>\n' * 100_000))) == [
        (15, FIVE),
        (15, SIX),
    ]


@pytest.mark.parametrize("write", [writers.psq, writers.sgf])
def test_written_games_are_read_back(write):
    rng = random.Random(1)
    names = [None, "ash", "Пётр", "a]b\\c", "(;GM[4]", "Smith, J", "#1"]
    games = [(15, gomoku_game(rng), 5, variant) for variant in Variant for _ in range(8)]
    games += [(3, [1, 4, 2, 5, 3], 3, "freestyle"), (20, [400, 1], 20, "freestyle"), (7, [1, 2], 4, "exact")]
    labels = [(rng.choice(names), rng.choice(names), rng.choice(["Altair", "Ezio", "Stale"])) for _ in games]
    fields = ("size", "moves", "k", "variant", "altair_name", "ezio_name", "claimed")
    text = "".join(
        write(dict(zip(fields, game + said, strict=True))) for game, said in zip(games, labels, strict=True)
    )
    records = read(text)
    assert [(*record.game, record.k, record.variant) for record in records] == games
    assert [record.labels for record in records] == labels


@needs_shared
def test_gomocup_leagues():
    folder = SHARED / "public/gomocup-rules"
    stated = re.findall(r"^(\S+), (\d+), (\w+), (\w+)$", (folder / "SOURCE.txt").read_text(), re.MULTILINE)
    assert len(stated) == 5
    for path, length, verdict, decided_at in stated:
        (record,) = read((folder / path).read_bytes())
        game = judge(*record.game, record.k, record.variant)
        assert (game.length, game.verdict, str(game.decided_at).lower()) == (int(length), verdict, decided_at)
        assert (record.variant, record.labels.claimed) == ("renju" if "Renju" in path else "exact", verdict)


@needs_shared
@pytest.mark.parametrize(
    ("number", "length", "renju", "freestyle", "claimed"),
    [
        (5111, 19, "Ezio", "Unfinished", "Ezio"),
        (101, 45, *["Altair"] * 3),
        (102, 31, *["Altair"] * 3),
        (2284, 32, "Unfinished", "Unfinished", "Ezio"),
    ],
)
def test_renju_tournament_games_in_gbk(number, length, renju, freestyle, claimed):
    path = SHARED / f"public/renju-sgf/game-{number}.sgf"
    (game,), (plain,) = read(path, variant="renju"), read(path)
    assert (len(game.game[1]), game.verdict, plain.verdict) == (length, renju, freestyle)
    assert game.labels == ("黑方", "白方", claimed)


@needs_shared
def test_openings_as_joined_squares():
    path = SHARED / "public/letter-lines/pos_freestyle_20x20.txt"
    assert summary(read(path)) == ["needs_size"]
    assert [(len(game.game[1]), game.verdict) for game in read(path, size=20, k=5)] == [
        (n, "Unfinished") for n in (4, 5, 5, 18)
    ]
