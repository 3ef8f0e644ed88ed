"""Sample inputs and other people's data sets, against the results that come with them."""

import json
import re
from collections import Counter

import pytest

from tests.tictac.formats.support import SHARED, naive_judge, needs_shared, read
from tictac import InvalidRecord

pytestmark = needs_shared

PUBLIC = SHARED / "public"
EXPECTED = SHARED / "inputs" / "expected.jsonl"
CASES = [json.loads(line) for line in EXPECTED.read_text().splitlines()] if EXPECTED.exists() else []


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["file"])
def test_sample_input(case):
    args = case.get("args", [])
    options = {
        name[2:]: int(value) if value.isdigit() else value
        for name, value in zip(args[::2], args[1::2], strict=True)
    }
    records = read(SHARED / "inputs" / case["file"], **options)
    games, sectors, rejects = [], [], []
    for record in records:
        try:
            if record.code:
                rejects.append(record)
            elif record.game:
                games.append(record)
            else:
                sectors.append(record.answer().sector)
        except InvalidRecord as error:
            rejects.append(record._replace(reason=error.reason))
    if "or_refusal_naming" in case and rejects and not (games or sectors):
        assert all(case["or_refusal_naming"] in reject.reason for reject in rejects)
        return
    labels = [game.labels or (None, None, None) for game in games]
    found = {
        "verdicts": [game.verdict for game in games],
        "altair_names": [said[0] for said in labels],
        "ezio_names": [said[1] for said in labels],
        "claimed": [said[2] for said in labels],
        "sectors": sectors,
        "reject_lines": [reject.line for reject in rejects],
        "rejects": len(rejects),
    }
    expected = {"verdicts": [], "sectors": [], "rejects": len(case.get("reject_lines", []))}
    expected |= {key: case[key] for key in case.keys() - {"file", "args", "or_refusal_naming"}}
    assert {key: found[key] for key in expected} == expected


@pytest.mark.parametrize("name", ["stale", "ezio", "altair"])
def test_classic(name):
    assert [record.verdict for record in read(PUBLIC / "classic" / f"{name}.txt")] == [name.title()]


def test_log_with_a_column_for_each_move():
    records = read(PUBLIC / "game-logs" / "Tic tac initial results.csv")
    assert Counter(record.verdict for record in records) == {"Unfinished": 2410, "Altair": 12, None: 14}
    stated = re.search(r"\(lines ([\d ]+),", (PUBLIC / "game-logs" / "SOURCE.txt").read_text())[1]
    assert [record.line for record in records if record.code] == list(map(int, stated.split()))
    assert Counter(r.tags["CLASS"] for r in records if r.verdict == "Altair") == {"loss": 10, "win": 2}


def test_log_with_a_row_for_each_move():
    records = read(PUBLIC / "game-logs" / "tictactoe-data.csv")
    assert Counter(record.verdict for record in records) == {"Altair": 124, "Ezio": 69, "Stale": 27}
    assert {tuple(record.tags) for record in records} == {("game_id", "player_x_id", "player_o_id")}


def test_gomocup():
    folder = PUBLIC / "gomocup"
    stated = re.findall(r"^(\S+), (\d+), (\w+), (\w+)$", (folder / "SOURCE.txt").read_text(), re.MULTILINE)
    assert len(stated) == 25
    for path, length, verdict, decided_at in stated:
        (record,) = read((folder / path).read_bytes())
        assert (record.game[0], record.k, len(record.game[1])) == (20, 5, int(length))
        assert naive_judge(*record.game, 5) == (verdict, None if decided_at == "none" else int(decided_at))
        assert {"program1", "program2"} <= set(record.tags)


@pytest.mark.parametrize("name", ["tictac_single.txt", "tictac_multi.txt"])
def test_boards_of_ones_and_minus_ones(name):
    path = PUBLIC / "optimal-moves" / name
    rows = [line.split() for line in path.read_text().splitlines()]
    records = read(path, player="O")
    tiles = {"1": 3, "-1": 5, "0": 0}
    assert [[tile for row in r.state.board for tile in row] for r in records] == [
        [tiles[cell] for cell in row[:9]] for row in rows
    ]
    assert [list(record.tags.values()) for record in records] == [row[9:] for row in rows]
    assert {record.state.player for record in records} == {"O"}


@pytest.mark.parametrize("name", ["tic-tac-toe.data", "tic-tac-toe.csv"])
def test_uci_endgames(name):
    records = read(PUBLIC / "uci-endgame" / name)
    winners = [record.answer().winner for record in records]
    assert Counter(winners) == {"X": 626, "O": 316, None: 16}
    labels = [next(iter(record.tags.values())) in ("positive", "true") for record in records]
    assert labels == [winner == "X" for winner in winners]
