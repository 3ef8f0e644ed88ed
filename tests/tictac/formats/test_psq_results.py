"""Who played a `.psq` game, and who is said to have won it."""

import json
import re

import pytest

from tests.tictac.formats.support import SHARED, needs_shared, read, summary
from tests.tictac.formats.writers import places
from tictac.formats import writers

FIVE = [1, 16, 2, 17, 3, 18, 4, 19, 5]
SIX = [1, 31, 2, 33, 3, 35, 5, 37, 6, 39, 4]  # Altair's last move makes six in a row


def psq(moves, *ending, opening=0, names=("ash", "birch")):
    lines = (f"{x + 1},{y + 1},{0 if turn < opening else 31}" for turn, (y, x) in enumerate(places(moves)))
    return "\n".join(["Piskvorky 15x15, 11:11, 0", *lines, *names, *map(str, ending), ""])


@pytest.mark.parametrize("opening", range(10))
@pytest.mark.parametrize("end_code", [-1, 0, 15, -2, 1, 2, 400])
def test_programs_are_listed_by_colour_whatever_the_times_and_the_end_code(opening, end_code):
    records = read(psq(FIVE, end_code, opening=opening) * 2)
    assert [(record.game, record.labels) for record in records] == [((15, FIVE), ("ash", "birch", None))] * 2


@pytest.mark.parametrize("names", [("7", "2048"), ("ash", "0"), ("pbrain-piskvork.exe", "Smith, J")])
def test_a_name_is_no_end_code_and_no_header(names):
    (game,) = read(psq(FIVE[:5], 15, names=names), "0x1-5(1).psq")
    assert game.labels == (*names, "Altair")


def test_a_move_that_lost_its_commas_is_no_end_code():
    for text in (psq(FIVE, 0), psq(FIVE, names=())):
        assert summary(read(text.replace("2,2,31", "2231"))) == ["not_a_number"]
    assert summary(read(psq(FIVE, 0).replace("5,1,31", "5131"))) == ["not_a_number"]


def test_moves_without_a_header_spare_the_game_above():
    assert summary(read(psq(FIVE, 0) + psq(SIX, 0).partition("\n")[2])) == [(15, FIVE), "no_size"]


@pytest.mark.parametrize(
    ("text", "name", "claimed"),
    [
        # Gomocup's judge: the file's name gives the colour, and the trailer counts from after the opening.
        (psq(FIVE, -1, "2,Freestyle1", opening=3), "0_3_4_1.psq", "Altair"),
        (psq(FIVE, -1, "1,Freestyle1", opening=3), "0_3_4_2.psq", "Ezio"),
        (psq(FIVE[:5], -1, "2,Renju", opening=5), "0_3_4_1.psq", "Altair"),
        (psq(FIVE, -1, "2,Freestyle1", opening=3), "renamed.psq", "Altair"),
        (psq(FIVE, -1, "1,Freestyle1", opening=4), "renamed.psq", "Altair"),
        (psq(FIVE[:8], -1, "1,Renju", opening=3), "renamed.psq", "Ezio"),
        (psq(FIVE[:7], -1, "2,Renju", opening=4), "first-move-took-no-time.psq", "Altair"),
        (psq(SIX, -1, "2,Renju"), "foul.psq", "Ezio"),
        (psq(FIVE[:7], -1, "0,Renju", opening=3), "renamed.psq", "Stale"),
        (psq(FIVE[:5], -1, "2,Renju", opening=5), "opening-or-export.psq", None),
        (psq(FIVE[:4], -1, "1,Renju", opening=4), "export.psq", "Altair"),
        (psq(FIVE, -1, "2,Freestyle", opening=9), "disputed-export.psq", "Ezio"),
        # Piskvork's tournaments
        (psq(FIVE[:5], -1, opening=5), "cup/0x11-5(1).psq", "Altair"),
        (psq(FIVE[:6], 15, opening=3), "12x3-6(2).PSQ", "Ezio"),
        (psq(FIVE[:6], -2), "2x3-6(1).psq", "Ezio"),
        (psq(FIVE, -1), "2x3-9(1).psq", None),
        (psq(SIX, -1), "renju/2x3-11(1).psq", None),
        (psq(FIVE[:5], 0), "ended-by-another-rule/2x3-5(1).psq", None),
        (psq(FIVE[:5]), "cut-short/2x3-9(1).psq", None),
        (psq(FIVE[:5], -1), "saved-by-hand.psq", None),
    ],
    ids=lambda value: value if value and "\n" not in value else "",
)
def test_what_a_record_claims(text, name, claimed):
    assert [game.labels for game in read(text, name)] == [("ash", "birch", claimed)]


def test_the_variant_that_the_user_gives_says_whether_a_game_just_stops():
    text, name = psq(SIX, -1), "2x3-11(1).psq"
    assert [read(text, name, variant=each)[0].labels.claimed for each in ("renju", "exact")] == [
        None,
        "Altair",
    ]


@pytest.mark.parametrize("name", ["0x1-5(1).psq", "0_1_2_1.psq"])
def test_the_name_of_a_file_of_several_games_claims_nothing(name):
    assert [game.labels.claimed for game in read(psq(FIVE[:5], -1) * 2, name)] == [None, None]


@pytest.mark.parametrize("length", [1, 4, 5, 9])
@pytest.mark.parametrize("claimed", ["Altair", "Ezio", "Stale"])
def test_an_exported_claim_is_read_back(length, claimed):
    game = {"size": 15, "k": 5, "variant": "renju", "moves": FIVE[:length], "claimed": claimed}
    (record,) = read(writers.psq(game | {"altair_name": "ash", "ezio_name": "7"}))
    assert (record.game[1], record.variant, record.labels) == (FIVE[:length], "renju", ("ash", "7", claimed))


@needs_shared
@pytest.mark.parametrize("kind", ["odd-opening", "instant-first-stone", "end-code", "forfeits"])
def test_sample_archives(kind):
    cases = map(json.loads, (SHARED / "inputs/expected.jsonl").read_text().splitlines())
    case = next(case for case in cases if case["file"] == f"psq-{kind}.zip")
    records = read(SHARED / "inputs" / case["file"])
    assert [record.verdict for record in records] == case["verdicts"]
    altair, ezio, claimed = map(list, zip(*(record.labels for record in records), strict=True))
    assert (altair, ezio, claimed) == (case["altair_names"], case["ezio_names"], case.get("claimed", claimed))


def public(path):
    (record,) = read((SHARED / "public" / path).read_bytes(), str(path))
    return record


@needs_shared
@pytest.mark.parametrize(
    ("path", "altair", "ezio", "verdict", "claimed"),
    [
        ("gomocup-rules/Renju/0_0_11_2.psq", "PELA17", "KATAGOMO21.R", "Ezio", "Ezio"),
        ("gomocup-rules/Renju/0_10_11_2.psq", "PELA17", "XL", "Ezio", "Ezio"),
        ("gomocup-rules/Standard1/0_10_0_1.psq", "KATAGOMO21.S", "SLOWRENJU20", "Altair", "Altair"),
        ("gomocup-rules/Standard1/0_2_5_0.psq", "YIXIN18", "EMBRYO22", "Stale", "Stale"),
        ("piskvork/colours/freestyle4/0x8-13(1).psq", "YiXin2011", "mushroom", "Altair", None),
        ("piskvork/colours/freestyle4/0x8-17(1).psq", "YiXin2011", "mushroom", "Altair", None),
        ("piskvork/colours/freestyle4/0x8-19(1).psq", "YiXin2011", "mushroom", "Altair", None),
        ("piskvork/end-code/1x0-16(2).psq", "pisq7", "renjusolver", "Ezio", None),
        (
            "piskvork/forfeits/fastgame_H6timeouts/0x11-5(1).psq",
            "sWINe11",
            "Pecuchet",
            "Unfinished",
            "Altair",
        ),
        ("piskvork/forfeits/fastgame_H6timeouts/2x10-10(1).psq", "renju", "amoeba10", "Unfinished", "Ezio"),
        ("piskvork/forfeits/fastgame_H6timeouts/2x14-10(1).psq", "renju", "QMENTAT6", "Unfinished", "Ezio"),
        ("piskvork/forfeits/fastgame_H6timeouts/25x0-10(1).psq", "mushroom", "sWINe11", "Ezio", None),
    ],
)
def test_public_games(path, altair, ezio, verdict, claimed):
    record = public(path)
    assert altair in record.labels.altair_name
    assert ezio in record.labels.ezio_name
    assert (record.verdict, record.labels.claimed) == (verdict, claimed)


@needs_shared
def test_gomocup_games_claim_their_winner_under_any_file_name():
    stated = (SHARED / "public/gomocup/SOURCE.txt").read_text()
    games = re.findall(r"^(gomocup2019\S+), \d+, (\w+),", stated, re.MULTILINE)
    assert len(games) == 14
    for path, winner in games:
        text = (SHARED / "public/gomocup" / path).read_text()
        expected = (*text.splitlines()[-4:-2], winner)
        assert [read(text, name)[0].labels for name in (path, "renamed.psq")] == [expected] * 2
