"""A rule that a record does not state, or denies, must not overrule its result."""

import json
import random

import pytest

from tests.support.naive import naive_judge
from tests.tictac.formats.support import read
from tests.tictac.formats.writers import numbers, pgn_moves, sgf_moves
from tictac import judge

OVERLINE = [1, 31, 2, 33, 3, 35, 5, 37, 6, 39, 4]
FIVE = [1, 31, 2, 33, 3, 35, 4, 37, 5]
SCORES = {"Altair": "1-0", "Ezio": "0-1"}


def written(kind, games):
    if kind == "sgf":
        return "".join(f"(;GM[4]PB[a]PW[b]RE[{'BW'[won == 'Ezio']}+]{sgf_moves(m)})\n" for m, won in games)
    if kind == "pgn":
        return "".join(f'[Black "a"]\n[Size "15"]\n{pgn_moves(m)} {SCORES[won]}\n\n' for m, won in games)
    rows = (f"a,b,15,5,{'ab'[won == 'Ezio']},{numbers(m)}\n" for m, won in games)
    return "black,white,size,k,winner,moves\n" + "".join(rows)


@pytest.fixture(scope="module")
def labelled(shared):
    games = map(json.loads, (shared / "truth" / "variants.jsonl").read_text().splitlines())
    return [game for game in games if game["verdict"] in SCORES]


def of_variant(labelled, variant):
    return [(game["moves"], game["verdict"]) for game in labelled if game["variant"] == variant]


@pytest.mark.parametrize("kind", ["sgf", "pgn", "csv"])
@pytest.mark.parametrize("count", [1, 3])
def test_overlines_that_lose_ask_for_renju(kind, count):
    text = written(kind, [(OVERLINE, "Ezio")] * count)
    [refusal] = read(text)
    assert (refusal.code, "--variant renju" in refusal.reason) == ("needs_variant", True)
    for variant, verdict in (("renju", "Ezio"), ("freestyle", "Altair")):
        found = [(game.verdict, game.labels.altair_name) for game in read(text, variant=variant)]
        assert found == [(verdict, "a")] * count


@pytest.mark.parametrize("variant", ["exact", "renju", "caro"])
def test_the_refusal_names_the_variant_that_was_played(labelled, variant):
    [refusal] = read(written("sgf", of_variant(labelled, variant)[:60]))
    assert f"give --variant {variant}," in refusal.reason


@pytest.mark.parametrize("kind", ["sgf", "csv"])
@pytest.mark.parametrize("start", range(3))
def test_a_few_fouls_among_many_games_are_found(kind, start):
    games = [(FIVE, "Altair")] * 900
    games[600 + start :: 105] = [(OVERLINE, "Ezio")] * 3
    assert [record.code for record in read(written(kind, games))] == ["needs_variant"]


def test_games_that_stop_at_a_double_three_ask_for_renju(labelled):
    fouls = [(game["moves"], "Ezio") for game in labelled if game["why"] == "double-three"]
    unfinished = [game for game in fouls if naive_judge(15, game[0], 5)[0] == "Unfinished"][:2]
    assert [record.code for record in read(written("sgf", unfinished))] == ["needs_variant"]


@pytest.mark.parametrize("seed", range(5))
def test_stray_wrong_labels_refuse_no_file(labelled, seed):
    chance = random.Random(seed)
    games = chance.sample(of_variant(labelled, "freestyle"), 40)
    games[:3] = [(moves, "Altair" if won == "Ezio" else "Ezio") for moves, won in games[:3]]
    assert [game.labels for game in read(written("csv", games))] == [("a", "b", won) for _, won in games]


@pytest.mark.parametrize(
    ("rule", "variant"),
    [
        *((rule, "freestyle") for rule in ("freestyle", "no renju", "non-renju", "nonrenju", "Not Renju")),
        *(
            (rule, "freestyle")
            for rule in ("renju: false", "renju=no", "renju rules off", "no_renju", "非连珠")
        ),
        ("gomoku without renju restrictions", "freestyle"),
        *(
            (rule, "freestyle")
            for rule in ("kein Renju", "sans renju", "Renju: nein", "без рэндзю", "連珠なし")
        ),
        ("Renju ohne Swap", "renju"),
        ("Renju aus Japan", "renju"),
        ("neither renju nor caro", "freestyle"),
        ("standard (no renju)", "exact"),
        ("renju, no swap", "renju"),
        ("renju: no swap", "renju"),
        ("renju without time limit", "renju"),
        ("renju offline", "renju"),
    ],
)
def test_a_stated_rule_is_taken_at_its_word(rule, variant):
    [game] = read(f"(;GM[4]RU[{rule}]RE[W+]{sgf_moves(OVERLINE)})")
    assert game.variant == variant


def test_a_flag_states_the_rule():
    record = {"size": 15, "k": 5, "moves": OVERLINE, "winner": "white", "renju": False}
    assert [game.variant for game in read(json.dumps(record))] == ["freestyle"]
    assert [game.variant for game in read(json.dumps(record | {"allow_overline": False}))] == ["exact"]


def set_up(rule, black, white, moves=""):
    points = ("".join(sgf_moves([stone])[2:] for stone in stones) for stones in (black, white))
    return "(;GM[4]RU[{}]AB{}AW{}{})".format(rule, *points, moves)


def test_set_up_stones_make_no_foul(labelled):
    """A position that was reached without a foul, written row by row as editors do."""
    fouls_in_that_order = 0
    for moves, verdict in of_variant(labelled, "renju")[:40]:
        count = (len(moves) - 1) // 2 * 2
        black, white = sorted(moves[:count:2]), sorted(moves[1:count:2])
        in_turn = [stone for pair in zip(black, white, strict=True) for stone in pair]
        fouls_in_that_order += bool(judge(15, in_turn, variant="renju").forbidden)
        [game] = read(set_up("Renju", black, white, sgf_moves(moves[count:])))
        result = judge(*game.game, variant="renju")
        assert (result.verdict, result.decided_at) == (verdict, len(moves))
        assert (sorted(game.game[1][:count:2]), sorted(game.game[1][1:count:2])) == (black, white)
    assert fouls_in_that_order > 3


def test_a_set_up_run_of_six_is_no_five():
    [game] = read(set_up("Standard", range(1, 7), range(31, 43, 2)))
    assert game.verdict == "Unfinished"


def test_a_set_up_five_wins():
    [game] = read(set_up("Renju", range(1, 6), range(31, 39, 2)))
    assert game.verdict == "Altair"
