"""Who began, who won and in which order: what is not understood must never turn into a wrong answer."""

import io
import json
import random

import pytest

from tests.support.naive import naive_judge
from tests.tictac.formats.support import cautions, read
from tictac_producer import Client


def won_games(count):
    chance = random.Random(count)
    for _ in range(count):
        moves = chance.sample(range(1, 10), 9)
        verdict, decided_at = naive_judge(3, moves)
        yield moves[:decided_at], verdict


@pytest.mark.parametrize("by_side", [True, False])
@pytest.mark.parametrize("codes", ["1 -1 0", "1 2 0", "0 1 2", "W L D", "A B D", "B W D"])
def test_coded_results_are_right_where_the_sides_take_turns_to_begin(codes, by_side):
    rows = ["size,player_x,player_o,first,moves,winner"]
    for number, (moves, verdict) in enumerate(won_games(300)):
        order = ["Ezio", "Altair", "Stale"] if number % 2 and by_side else ["Altair", "Ezio", "Stale"]
        rows.append(
            f"3,a1,b1,{'XO'[number % 2]},{' '.join(map(str, moves))},{codes.split()[order.index(verdict)]}"
        )
    records = read("\n".join(rows))
    assert [record.labels.claimed for record in records] == [verdict for _, verdict in won_games(300)]


@pytest.mark.parametrize("count", [1, 20_000])
def test_a_starter_is_known_in_any_letter_case(tmp_path, count):
    rows = "size,player1,player2,starter,moves,winner\n" + "3,ann,bob,Bob,1 4 2 5 3,BOB\n" * count
    with Client(f"sqlite:///{tmp_path}/tictac.db", "") as client:
        client.submit_stream(io.BytesIO(rows.encode()))
        assert [row.value for row in client.stats(by=["altair_name", "claimed"])] == [("bob", "Altair")]


def test_a_starter_of_0_or_1_gives_no_names_until_it_is_explained():
    text = "size,player1,player2,starter,moves\n3,ann,bob,0,1 4 2 5 3\n3,ann,bob,1,1 4 2 5 3\n"
    assert [game.labels for game in read(text)] == [None, None]
    assert "o_first=NAME" in read(text, column=("first=starter",))[0].reason
    assert [game.labels[0] for game in read(text, column=("o_first=starter",))] == ["ann", "bob"]


@pytest.mark.parametrize(
    "time", ["10:00:0{}", "1/2/2024 10:00:0{}", "02.01.2024 10:00:0{}", "170000000{}000"]
)
def test_a_log_whose_times_fall_is_refused_with_the_option_that_reads_it(time):
    rows = [f"1,{time.format(5 - at)},{cell}\n" for at, cell in enumerate([4, 9, 7, 5, 1, 3])]
    text = "game,time,cell\n" + "".join(rows)
    assert "--column turn=NAME" in read(text, size=3)[0].reason
    assert [game.game[1] for game in read(text, size=3, column=("turn=time",))] == [[3, 1, 5, 7, 9, 4]]


def test_games_whose_numbers_start_again_stay_apart():
    games = list(won_games(6))
    rows = [
        f"{n % 2},{turn},{cell}\n" for n, (moves, _) in enumerate(games) for turn, cell in enumerate(moves, 1)
    ]
    assert [game.game[1] for game in read("game,turn,cell\n" + "".join(rows), size=3)] == [
        m for m, _ in games
    ]


def test_gomoku_without_k_is_noticed_among_small_games():
    fives = [f"15,{' '.join(str(n + step) for i in range(5) for step in (i, i + 30))}" for n in range(1, 11)]
    small = [f"3,{' '.join(map(str, moves))}" for moves, _ in won_games(30)]
    text = "\n".join(["size,moves", *small, *(line.rpartition(" ")[0] for line in fives)])
    assert [record.code for record in read(text)] == ["needs_k"]


def test_one_game_over_several_lines_is_not_many_games():
    [record] = read("1. h8 i9\n2. h9 i10\n3. h10 i11\n4. h11 i12\n5. h12\n", size=15, k=5)
    assert "each game on one line" in record.reason


@pytest.mark.parametrize(
    ("rule", "variant"),
    [("exactly five", "exact"), ("no overline", "exact"), ("连珠", "renju"), ("Ultimate Cup", "freestyle")],
)
def test_rules_in_other_words(rule, variant):
    [game] = read(f"size,k,rule,moves\n15,5,{rule},h8 i9\n")
    assert (game.variant, game.code) == (variant, None)


@pytest.mark.parametrize(
    ("rule", "variant"),
    [
        ({"rules": {"name": "renju"}}, "renju"),
        ({"mode": "Caro"}, "caro"),
        ({"mode": "standard"}, "freestyle"),
        ({"renju": True}, "renju"),
        ({"renju": False}, "freestyle"),
        ({"allow_overline": False}, "exact"),
    ],
)
def test_rules_under_other_keys(rule, variant):
    [game] = read(json.dumps({"size": 15, "k": 5, "moves": "h8 i9", **rule}))
    assert game.variant == variant


@pytest.mark.parametrize("count", [1, 2000])
def test_one_name_alone_is_kept(tmp_path, count):
    rows = "size,me,moves,winner\n" + "3,ann,1 4 2 5 3,ann\n" * count
    with Client(f"sqlite:///{tmp_path}/tictac.db", "") as client:
        client.submit_stream(io.BytesIO(rows.encode()), column="altair_name=me")
        assert {(v.altair_name, v.ezio_name, v.claimed) for v in client.verdicts()} == {
            ("ann", None, "Altair")
        }


def matches(*columns):
    """Games in which X and O take turns to begin, as the column `anzug` says."""
    rows = ["size,player_x,player_o,anzug,moves" + "".join(f",{column}" for column in columns)]
    for number, (moves, verdict) in enumerate(won_games(20)):
        winner = "draw" if verdict == "Stale" else "XO"[(number + (verdict == "Ezio")) % 2]
        rows.append(f"3,ann,bob,{'XO'[number % 2]},{' '.join(map(str, moves))}" + f",{winner}" * len(columns))
    return "\n".join(rows)


def test_a_starter_of_unknown_name_is_refused_where_the_results_prove_it():
    assert ["--column first=anzug" in record.reason for record in read(matches("winner"))] == [True]
    games = read(matches("winner"), column="first=anzug")
    assert [game.labels.claimed for game in games] == [verdict for _, verdict in won_games(20)]


def test_a_starter_of_unknown_name_is_warned_of_where_nothing_tells():
    assert ["--column first=anzug" in note for note in cautions(matches())] == [True]
    assert not cautions(matches(), column="first=anzug")


def test_a_side_that_the_results_show_to_be_no_starter_is_a_tag():
    text = "size,human,moves,winner\n3,O,1 4 2 5 3,X\n3,O,3 1 5 7 9 4,O\n3,X,1 4 2 5 3,X"
    assert [game.labels.claimed for game in read(text)] == ["Altair", "Ezio", "Altair"]
    assert not cautions(text)


def test_players_with_marks_are_named_by_them():
    players = [{"name": "ann", "mark": "O"}, {"name": "bob", "mark": "X"}]
    [game] = read(json.dumps({"size": 3, "moves": [1, 4, 2, 5, 3], "players": players, "winner": "bob"}))
    assert game.labels == ("bob", "ann", "Altair")


@pytest.mark.parametrize("order", [1, -1])
def test_a_log_claims_what_its_last_move_does(order):
    rows = [
        f"1,{turn},{cell},{'X wins' if cell == 3 else 'ongoing'}" for turn, cell in enumerate([1, 4, 2, 5, 3])
    ]
    [game] = read("\n".join(["game,turn,cell,result", *rows[::order]]), size=3)
    assert (game.labels.claimed, game.tags["result"]) == ("Altair", "X wins")


def test_every_row_of_a_short_file_counts_towards_its_codes():
    rows = [f"3,{moves},{code},{'long ' * 30}" for moves, code in (("1 4 2 5 3", 1), ("3 1 5 7 9 4", 2))]
    games = read("\n".join(["size,moves,winner,note", *rows]))
    assert [game.labels.claimed for game in games] == ["Altair", "Ezio"]


def test_a_rare_code_for_the_winner_is_understood():
    text = "size,moves,winner\n" + "3,1 4 2 5 3,1\n" * 30 + "3,3 1 5 7 9 4,-1\n"
    assert [game.labels.claimed for game in read(text)] == ["Altair"] * 30 + ["Ezio"]
