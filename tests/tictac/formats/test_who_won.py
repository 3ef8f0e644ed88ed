"""Results in words, and files in which White began: the point must go to the player who won."""

import json
import random

import pytest

from tests.support.naive import naive_judge
from tests.tictac.formats.support import batched, cautions, parts_of, read
from tests.tictac.formats.writers import numbers, pgn_moves, sgf_moves

PLAYERS = ["Leo", "Max", "Bob", "Bob Jr", "Andrew", "O'Neil", "White", "bot-1", "张三"]
WINS = [
    "{w}",
    "won by {w}",
    "Won by {w} (resignation)",
    "won on time by {w}",
    "{w} wins",
    "{w} won by forfeit",
    "{w} wins, {l} resigned",
    "{w} wins: {l} made an illegal move",
    "{w} beat {l}",
    "{l} was beaten by {w}",
    "{l} lost",
    "{l} lost to {w}",
    "{l} resigned",
    "{l} ran out of time",
    "won by {l}'s resignation",
    "lost by {l}",
    "loser: {l}, winner: {w}",
    "The winner is {w}!",
    "Game over - {w} has won",
    "{w} by resignation",
    "{w}胜",
]


def claimed(result, black="ann", white="eve"):
    [game] = read(
        json.dumps({"size": 3, "moves": [1, 2, 3], "black": black, "white": white, "result": result})
    )
    return game.labels.claimed


@pytest.mark.parametrize("form", WINS)
def test_a_result_in_words_goes_to_the_player_or_side_that_it_names(form):
    for one, other in zip(PLAYERS, PLAYERS[1:] + PLAYERS[:1], strict=True):
        assert claimed(form.format(w=one, l=other), one, other) == "Altair"
        assert claimed(form.format(w=one.upper(), l=other), other, one) == "Ezio"
    for one, other in (("Black", "White"), ("X", "O"), ("player 1", "Player2")):
        assert claimed(form.format(w=one, l=other)) == "Altair"
        assert claimed(form.format(w=other, l=one)) == "Ezio"


@pytest.mark.parametrize(
    ("claim", "results"),
    [
        (
            "Altair",
            ["X_WON", "BlackWins", "B+R", "1 - 0", "1-0 (time)", "黑胜", "first player wins", "PlayerX"],
        ),
        ("Ezio", ["player2_win", "White+Resign", "0–1", "白方胜", "winner=o", "Ezio wins", "w"]),
        ("Stale", ["draw", "Drawn by agreement", "It's a tie!", "cat's game", "½-½", "和棋", "1/2"]),
        (
            None,
            ["won by resignation", "won by Leo", "won by Max", "won by O'Neil", "Malcolm X wins", "nobody"],
        ),
        (None, ["won w/o", "X to move", "no win for X", "ann did not win", "neither ann nor eve won"]),
        (None, ["no draw", "draw offered", "resigned", "1:05", "1-0-2", "by" * 40 + "z", "by " * 5000 + "z"]),
    ],
)
def test_other_results(claim, results):
    assert {result: claimed(result) for result in results} == dict.fromkeys(results, claim)


def games(count=12):
    """The player who began, the other, the moves, and which of the two won."""
    chance, found = random.Random(count), []
    while len(found) < count:
        moves = chance.sample(range(1, 10), 9)
        verdict, decided_at = naive_judge(3, moves)
        if decided_at:
            found.append((*chance.sample(["Leo", "Max", "Bob", "Ann"], 2), moves[:decided_at], verdict))
    return found


def archive(kind, columns, beginner, result, count=12):
    """`beginner` is the column of the player who began. `result` is given the winner's column and name."""
    rows = []
    for first, second, moves, verdict in games(count):
        row = {column: first if column == beginner else second for column in columns}
        winner = next(column for column in columns if (column == beginner) == (verdict == "Altair"))
        rows.append(row | {"result": result(winner, row[winner]), "size": 3, "moves": moves})
    if kind == "jsonl":
        return "".join(json.dumps(row) + "\n" for row in rows)
    if kind == "csv":
        lines = [",".join(map(str, (row | {"moves": numbers(row["moves"])}).values())) for row in rows]
        return "\n".join([",".join(rows[0]), *lines, ""])
    headers = (
        "".join(f'[{name.title()} "{row[name]}"]\n' for name in row if name != "moves") for row in rows
    )
    squares = (
        pgn_moves([(move - 1) // 3 * 15 + (move - 1) % 3 + 1 for move in row["moves"]]) for row in rows
    )
    return "".join(f"{above}\n{below}\n\n" for above, below in zip(headers, squares, strict=True))


def truth(count=12):
    return [(first, second, verdict) for first, second, _, verdict in games(count)]


RESULTS = {
    "name": lambda column, name: name,
    "words": lambda column, name: f"won by {name}",
    "colour": lambda column, name: column,
    "1-0 for White": lambda column, name: "1-0" if column == "white" else "0-1",
    "1-0 for Black": lambda column, name: "1-0" if column == "black" else "0-1",
    "1 for White": lambda column, name: 1 if column == "white" else 2,
}
CHESS, GOMOKU = ("white", "black"), ("black", "white")


@pytest.mark.parametrize("kind", ["csv", "jsonl", "pgn"])
@pytest.mark.parametrize(
    ("columns", "beginner", "result"),
    [
        *((order, side, result) for order in (CHESS, GOMOKU) for side in CHESS for result in [*RESULTS][:3]),
        (CHESS, "white", "1-0 for White"),
        (CHESS, "black", "1-0 for White"),
        (GOMOKU, "black", "1-0 for Black"),
    ],
)
def test_finished_games_show_which_colour_began(kind, columns, beginner, result):
    assert [game.labels for game in read(archive(kind, columns, beginner, RESULTS[result]))] == truth()


@pytest.mark.parametrize("kind", ["csv", "pgn"])
@pytest.mark.parametrize(
    ("columns", "beginner", "result"),
    [
        (GOMOKU, "black", "1-0 for White"),
        (GOMOKU, "white", "1-0 for Black"),
        (GOMOKU, "black", "1 for White"),
        (CHESS, "white", "1 for White"),
    ],
)
def test_where_two_readings_fit_the_refusal_names_the_option(kind, columns, beginner, result):
    text = archive(kind, columns, beginner, RESULTS[result])
    [refusal] = read(text)
    assert f"--column altair_name={beginner}" in refusal.reason.lower()


@pytest.mark.parametrize("result", RESULTS)
@pytest.mark.parametrize("columns", [CHESS, GOMOKU])
@pytest.mark.parametrize(("beginner", "other"), [CHESS, GOMOKU])
def test_one_option_says_who_began(columns, beginner, other, result):
    text = archive("csv", columns, beginner, RESULTS[result])
    for option in (f"altair_name={beginner}", f"ezio_name={other}"):
        assert [game.labels for game in read(text, column=option)] == truth()


@pytest.mark.parametrize(
    ("header", "winner"),
    [("white,black", "white"), ("player_o,player_x", "O"), ("white_engine,black_engine", "White wins")],
)
def test_the_option_decides_what_a_side_means_without_any_finished_game(header, winner):
    text = f"{header},winner,size,moves\nann,bob,{winner},3,1 2 3\n"
    [game] = read(text, column=f"altair_name={header.split(',')[0]}")
    assert game.labels == ("ann", "bob", "Altair")


def test_the_option_moves_each_colours_moves_with_its_name():
    text = "size,white,black,white_moves,black_moves,winner\n3,ann,bob,1 2 3,4 5,white\n"
    for options in ({}, {"column": "altair_name=white"}):
        [game] = read(text, **options)
        assert (game.game[1], game.labels) == ([1, 4, 2, 5, 3], ("ann", "bob", "Altair"))


def test_a_score_is_for_white_in_a_chess_style_file_of_resigned_games():
    [game] = read('[White "ann"]\n[Black "bob"]\n[Size "15"]\n\n1. h8 h9 2. i9 1-0')
    assert game.labels == ("ann", "bob", "Altair")


def test_a_score_is_for_white_in_a_chess_style_table_of_forfeits():
    text = "white,black,result,size,moves\nann,bob,1-0,3,\nann,bob,0-1,3,\n"
    found = [game.labels for game in read(text, column="moves=moves")]
    assert found == [("ann", "bob", "Altair"), ("ann", "bob", "Ezio")]


def test_a_stated_starter_is_kept_and_the_score_is_still_whites():
    rows = ["ann,bob,black,0-1,3,1 4 2 5 3", "ann,bob,white,0-1,3,1 2 3", "ann,bob,bob,1-0,3,1 2 3"]
    found = [game.labels for game in read("\n".join(["white,black,first,result,size,moves", *rows]))]
    assert found == [("bob", "ann", "Altair"), ("ann", "bob", "Ezio"), ("bob", "ann", "Ezio")]


def test_without_names_white_may_begin_too():
    text = "size,moves,winner\n3,1 4 2 5 3,white\n3,3 1 5 7 9 4,black\n3,1 2 3,white\n"
    assert [game.labels.claimed for game in read(text)] == ["Altair", "Ezio", "Altair"]


def test_pgn_files_of_both_styles_may_be_joined():
    text = archive("pgn", CHESS, "white", RESULTS["1-0 for White"])
    text += archive("pgn", GOMOKU, "black", RESULTS["1-0 for Black"])
    assert [game.labels for game in read(text)] == truth() * 2


def test_wrong_labels_do_not_change_who_began():
    text = archive("csv", GOMOKU, "black", RESULTS["colour"]) + "a,b,white,3,1 4 2 5 3\n" * 3
    assert [game.labels for game in read(text)] == truth() + [("a", "b", "Ezio")] * 3
    won = sgf_moves([1, 16, 2, 17, 3, 18, 4, 19, 5])
    assert {game.labels for game in read(f"(;GM[4]PW[b]PB[a]RE[W+]{won})" * 3)} == {("a", "b", "Ezio")}


def test_white_first_without_results_is_warned_of():
    assert [
        "--column altair_name=white" in note for note in cautions("white,black,size,moves\na,b,3,1 2 3")
    ] == [True]


@pytest.mark.parametrize("kind", ["csv", "jsonl"])
@pytest.mark.parametrize("column", [(), ("altair_name=white",)])
@pytest.mark.parametrize("result", [*RESULTS][:4])
def test_the_compiled_reader_agrees(kind, column, result):
    text = archive(kind, CHESS, "white", RESULTS[result], 400).encode()
    compiled = batched(parts := parts_of(text, column=column), compiled=True)
    assert compiled == batched(parts, compiled=False)
    assert [(row["altair_name"], row["ezio_name"]) for _, row in compiled] == [
        each[:2] for each in truth(400)
    ]
