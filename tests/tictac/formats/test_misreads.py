"""Files that are easily read as other games than they hold: each is right, or refused with its option."""

import json
import random

import pytest

from tests.tictac.formats.support import cautions, random_game, read, summary
from tests.tictac.formats.test_kinds import BOARD, A, B, C, move_rows
from tests.tictac.formats.writers import SIZE, gomoku_game, numbers, squares
from tictac import InvalidOption, best_move
from tictac.formats.sniff import check_options
from tictac.options import Options


@pytest.mark.parametrize("template", ["15 {}", "15\n{}", "game,15,{},seen", '{{"size": 15, "moves": "{}"}}'])
def test_gomoku_without_k_is_refused_or_warned_of(template):
    rng = random.Random(1)
    games = [gomoku_game(rng) for _ in range(9)]
    text = "\n".join(template.format(numbers(moves)) for moves in games)
    (refusal,) = read(text)
    assert (refusal.code, "--k 5" in refusal.reason) == ("needs_k", True)
    assert summary(read(text, k=5)) == summary(read(text, k=15)) == [(SIZE, moves) for moves in games]
    assert ["--k 5" in note for note in cautions(template.format(numbers(games[0])) * 1)] == [True] * (
        template[0] != "g"
    )
    assert not cautions(text, k=5)


def test_games_that_stop_early_are_warned_of():
    assert ["stop before" in note for note in cautions("3 1 2\n3 5 9 3\n3 4 7 1\n3 1 4 2 5 3\n")] == [True]


@pytest.mark.parametrize("rows", [1, 2, 9])
def test_any_number_of_labels_may_follow_a_game(rows):
    assert summary(read("3,1 4 2 5 3,red,blue,eu,ranked,blitz,ios,human\n" * rows)) == [A] * rows


@pytest.mark.parametrize("name", ["Mean", "sum", "Total", "average"])
@pytest.mark.parametrize("rows", [1, 1000])
def test_a_player_may_be_called_anything(name, rows):
    text = "black,white,size,moves\n" + f"{name},ash,3,1 4 2 5 3\n{name},7,3,5\n{name},ash,3,\n" * rows
    assert summary(read(text)) == [A, (3, [5]), "no_moves"] * rows
    spilled = "name,size,m1,m2,m3,m4,m5\n" + f"{name},3,1,4,2,5,3\n{name},3,1,4,,,\n" * rows
    assert summary(read(spilled)) == [A, (3, [1, 4])] * rows


@pytest.mark.parametrize("seed", range(30))
def test_one_mistyped_zero_shifts_no_game(seed):
    rng = random.Random(seed)
    games = [
        random_game(rng, 3, stop_at_win=True)[1][: rng.choice([4, 9, 9])]
        for _ in range(rng.choice([2, 3, 5, 20]))
    ]
    typed, harmed = [list(moves) for moves in games], rng.randrange(len(games))
    typed[harmed][rng.randrange(len(typed[harmed]))] = 0
    found = summary(read("\n".join(numbers([3, *moves]) for moves in typed)))
    assert found in (
        ["needs_base"],
        [(3, moves) if at != harmed else "sector_out_of_range" for at, moves in enumerate(games)],
    )


def test_falling_times_alone_do_not_reverse_a_log():
    text = "game,size,timestamp,move\n" + "".join(
        f"1,3,2026-01-05T10:00:0{9 - at},{move}\n" for at, move in enumerate(A[1])
    )
    (refusal,) = read(text)
    assert "--column turn=" in refusal.reason
    assert summary(read(text, column="turn=timestamp")) == [(3, A[1][::-1])]


def test_a_log_that_is_read_from_its_end_says_so():
    rng = random.Random(1)
    games = [random_game(rng, 3, stop_at_win=True) for _ in range(20)]
    text = "game,move\n" + "".join(
        f"{n},{move}\n" for n, (_, moves) in enumerate(games) for move in moves[::-1]
    )
    assert summary(read(text)) == games
    assert ["last row" in note for note in cautions(text)] == [True]


@pytest.mark.parametrize(
    "text",
    [
        "width,height,moves\n4,3,1 2 3",
        "rows,cols,moves\n3,4,1 2 3",
        '{"size": [4, 3], "moves": [1, 2]}',
        '{"board": {"width": 4, "height": 3}, "moves": [1, 2]}',
        "size,moves\n4x3,1 2 3",
        '{"size": {"rows": 3, "columns": 4}, "moves": [1, 2]}',
        '{"m": 4, "n": 3, "k": 3, "moves": [1, 2]}',
    ],
)
def test_a_field_that_is_not_square_is_a_reject(text):
    assert summary(read(text)) == ["bad_size"]


@pytest.mark.parametrize(
    "column", ["player", "Turn", "PlayerTurn", "whose_turn", "to move", "next", "current"]
)
def test_a_column_says_whose_turn_it_is(column):
    records = read(f"board,{column}\nX.O......,O\nX.O......,X")
    assert [record.state.player for record in records] == ["O", "X"]


@pytest.mark.parametrize(
    "text",
    [
        "board,turn\nX.O......,2\nX.O......,1",
        "board,x_to_move\nX.O......,false\nX.O......,TRUE",
        "board,first\nX.O......,O\nX.OO.....,O",
        "board,last_player\nX.O......,X\nX.O......,O",
        '{"board": "X.O......", "xIsNext": false}\n{"board": "X.O......", "xIsNext": true}',
        "X.O\n...\n...\nO to move\n\nX.O\n...\n...\nX to move",
        "X.O/.../... o\nX.O/.../... x",
        '{"board": "X.O...... O"}\n{"board": "X.O/.../... X"}',
        "Turn: O\nX.O\n...\n...\nTurn: X\nX.O\n...\n...",
        "O to play\n3 | X | . | O |\n2 | . | . | . |\n1 | . | . | . |\n    a   b   c\n\nX.O\n...\n...",
    ],
)
def test_other_ways_to_say_whose_turn_it_is(text):
    assert [record.answer().player for record in read(text)] == ["O", "X"]


@pytest.mark.parametrize(
    "template",
    [
        "15 {moves} {score}",
        "ash,birch,15,{moves},{score}",
        "15,{squares},{score}",
        '{{"size": 15, "moves": "{moves} {score}"}}',
    ],
)
def test_a_score_after_the_moves_is_no_move(template):
    rng = random.Random(1)
    games = [gomoku_game(rng) for _ in range(6)]
    scores = ["1-0" if len(moves) % 2 else "0-1" for moves in games]
    lines = (
        template.format(moves=numbers(moves), squares="".join(squares(moves)), score=score)
        for moves, score in zip(games, scores, strict=True)
    )
    assert summary(read("\n".join(lines), k=5)) == [(SIZE, moves) for moves in games]


def test_lines_may_number_their_moves():
    assert summary(read("1. h8 i9 2. j10\n1. h8 i9", size=15)) == [(15, [113, 129, 145]), (15, [113, 129])]


@pytest.mark.parametrize(
    "text",
    [
        "x,o,x_starts,size,moves,winner\nash,birch,false,3,1 4 2 5 3,O",
        "x_player,o_player,first,size,moves,winner\nash,birch,O,3,1 4 2 5 3,O",
        "player1,player2,starter,size,moves,winner\nash,birch,birch,3,1 4 2 5 3,birch",
        "x_name,o_name,size,moves,result\nash,birch,3,O1 X4 O2 X5 O3,0-1",
        "player_x,player_o,size,first,x_moves,o_moves,winner\nash,birch,3,O,4 5,1 2 3,O wins",
        "game,size,x_player,o_player,mark,cell,winner\n"
        + "\n".join(f"1,3,ash,birch,{'OX'[at % 2]},{move},O" for at, move in enumerate(A[1])),
        '{"n":3,"players":{"x":"ash","o":"birch"},"first":"O","moves":[1,4,2,5,3],"winner":"o"}',
        "white,black,size,moves,result\nash,birch,3,1 4 2 5 3,black",
    ],
)
def test_altair_is_whoever_began(text):
    (game,) = read(text)
    assert (game.game, game.labels) == (A, ("birch", "ash", "Altair"))
    assert "birch" in str(game.tags)


@pytest.mark.parametrize("options", [{}, {"tiles": "1,-1,0"}])
@pytest.mark.parametrize("sides", ["xo", "xob"])
def test_one_hot_boards(sides, options):
    flags = [int(tile == {"x": 3, "o": 5, "b": 0}[side]) for row in BOARD for tile in row for side in sides]
    rows = (numbers(flags, ",") + "\n") * 3
    header = ",".join(f"c{cell}_{side}" for cell in range(9) for side in sides)
    assert summary(read(f"{header}\n{rows}", **options)) == [BOARD] * 3
    assert {bool(record.code) for record in read(rows, **options)} == {True}


@pytest.mark.parametrize("name", ["f{}", "a rather long name for feature number {} of the game"])
def test_a_header_may_be_of_any_width(name):
    header = [*map(name.format, range(2500)), "size", "moves"]
    rows = [[*["0.5"] * 2500, size, numbers(moves)] for size, moves in (A, B, C)]
    assert summary(read("\n".join(numbers(row, ",") for row in [header, *rows]))) == [A, B, C]


@pytest.mark.parametrize(
    ("encoding", "names"),
    [
        ("cp1251", ("Иван", "Пётр")),
        ("cp1251", ("Ольга Смирнова", "Алексей")),
        ("cp1252", ("José", "Müller")),
        ("utf-16", ("Иван", "黑方")),
        ("utf-8", ("肝侗掂奋", "Tofe 👨 ✅")),
    ],
)
@pytest.mark.parametrize("rows", [1, 3, 50])
def test_names_keep_their_letters(encoding, names, rows):
    text = "black,white,size,moves\n" + "{},{},3,1 4 2 5 3\n".format(*names) * rows
    assert {record.labels[:2] for record in read(text.encode(encoding))} == {names}


def test_one_sides_moves_alone_are_no_game():
    (refusal,) = read("size,x_moves\n3,3 8 2 4 5\n3,9 6 2 3")
    assert "--column ezio_moves" in refusal.reason


def test_an_encoding_that_is_given_is_used():
    text = "black,white,size,moves\nDvořák,Łukasz,3,1 4 2 5 3\n"
    assert read(text.encode("cp1250"), encoding="cp1250")[0].labels[:2] == ("Dvořák", "Łukasz")


@pytest.mark.parametrize(
    ("text", "column"),
    [
        ("a,b,c\n3,1 4 2 5 3,9 8 7 6", ["size=a", "moves=b"]),
        ("moves,real,n,side\n9 8 7,1 4 2 5 3,5,3", ["size=side", "moves=real"]),
        (json.dumps({"a": {"b": 3, "c": [1, 4, 2, 5, 3]}}), {"size": "a.b", "moves": "a.c"}),
        ("9 8 7 6,3,1 4 2 5 3", ["size=column2", "moves=column3"]),
        (
            "n,g,t,m\n" + "\n".join(f"3,7,{at},{A[1][at]}" for at in (4, 0, 2, 1, 3)),
            ["game=g", "turn=t", "sector=m"],
        ),
    ],
)
def test_column_says_what_holds_a_field(text, column):
    assert summary(read(text, column=column)) == [A]


@pytest.mark.parametrize("options", [{"column": "moves=plays"}, {"only": "status=ok"}])
def test_a_name_that_the_file_lacks_is_refused(options):
    for text in ("size,moves\n3,1 4 2 5 3", '{"size": 3, "moves": [1, 4]}'):
        (refusal,) = read(text, **options)
        assert f"--{next(iter(options))}" in refusal.reason


def test_only_passes_over_rows_and_moves():
    assert summary(read("size,moves,kind\n3,1 4 2 5 3,rated\n3,1 2,test", only="kind=Rated")) == [A]
    tried = [{"cell": 1, "ok": True}, {"cell": 1, "ok": False}, {"cell": 4, "ok": True}]
    assert summary(read(json.dumps({"size": 3, "moves": tried}), only="ok=true")) == [(3, [1, 4])]
    log = move_rows("game,turn,move,ok", "{g},{t},{m},no\n{g},{t},{m},yes")
    assert summary(read(log, only="ok=yes")) == [A, B, C]


def test_a_column_that_numbers_the_moves_is_not_taken_for_them():
    text = move_rows("game,move,where", "{g},{t},{m}")
    assert ["--column sector=" in refusal.reason for refusal in read(text)] == [True]
    assert summary(read(text, column="sector=where")) == [A, B, C]


def test_a_game_keeps_its_rows_when_its_id_is_typed_in_full_width():
    assert summary(read(move_rows("game,cell", "{g},{m}").replace("2,9", "２,9"))) == [A, B, C]


def test_labels_of_varying_length_do_not_eat_moves():
    text = "3 1 4 2 5 3 X wins\n3 3 1 5 7 9 4 O wins\n3 5 9 3 7 8 2 4 6 1 Draw\n3 1 4 q 5 3 X wins"
    assert summary(read(text)) == [A, C, B, "not_a_number"]


def test_a_damaged_first_row_is_no_header():
    rows = [f"2026-01-05,won,{moves}" for moves in ("lost it", *(numbers(m) for _, m in (A, B, C)))]
    assert summary(read("\n".join(rows))) == ["not_a_number", A, B, C]


def test_other_lists_beside_the_games_are_passed_over():
    document = {"size": 3, "players": [{"name": "ash"}] * 3, "games": [{"moves": A[1]}, {"moves": C[1]}]}
    assert summary(read(json.dumps(document, indent=1))) == [A, C]


@pytest.mark.parametrize(
    "text",
    [
        'size,moves\n="3",="1-4-2-5-3"',
        'size,moves\n3,="1,4,2,5,3"',
        'size;moves\n"=""3""";"=""1-4-2-5-3"""',
        '3,="1-4-2-5-3"',
        "size;m1;m2;m3;m4;m5\n3,0;1,0;4,0;2,0;5,0;3,0",
        "size;m1;m2;m3;m4;m5;m6\n3;1;4;2;5;3,0;",
        "3;1;4;2;5;3,0",
        "game;size;move\n" + "".join(f"1;3;{move},0\n" for move in A[1]),
    ],
)
def test_formulas_and_decimal_commas_of_spreadsheets(text):
    assert summary(read(text)) == [A]


def test_pairs_in_the_first_column_are_no_decimals():
    assert summary(read("size;m1;m2;m3\n3;1,0;2,0;0,0")) == [(3, [4, 7, 1])]


def test_moves_with_their_final_board_are_a_game():
    won = {"moves": A[1], "board": ["XXX", "OO.", "..."]}
    assert summary(read(json.dumps(won))) == [A]
    assert best_move(won).winner == "X"


@pytest.mark.parametrize("moves", [[3, 9, 5], [1, 2, 4, 6, 7, 8]], ids=["history", "free sectors"])
@pytest.mark.parametrize("more", [{}, {"status": "in_progress"}, {"winner": None}, {"label": 5}])
def test_a_position_with_moves_is_a_board(moves, more):
    assert summary(read(json.dumps({"board": BOARD, "moves": moves, **more}))) == [BOARD]


@pytest.mark.parametrize("at", [0, 2])
@pytest.mark.parametrize("odd", [{"cel": 9}, {"event": "undo"}])
def test_a_row_without_a_move_among_unnumbered_moves_is_a_reject(odd, at):
    rows = [{"cell": move} for move in (1, 4, 5, 2, 6, 3)]
    rows.insert(at, odd)
    text = "\n".join(json.dumps({"game": 1, "size": 3, **row}) for row in rows)
    assert summary(read(text)) == ["missing_move"]


@pytest.mark.parametrize(
    ("triples", "expected"),
    [
        ([[1, 1, 0], [0, 0, 1], [0, 1, 0], [0, 2, 1], [1, 2, 0], [1, 0, 1]], (3, [5, 1, 2, 3, 6, 4])),
        ([[1, 0, 0], [2, 1, 1], [1, 0, 1], [2, 2, 0]], (3, [1, 5, 2, 7])),
        ([[0, 0, 1], [1, 0, 2], [0, 1, 1], [1, 1, 2], [0, 2, 1]], "not_a_number"),
    ],
    ids=["last", "first", "either"],
)
def test_a_move_s_numbered_side_is_at_the_one_end_that_takes_turns(triples, expected):
    assert summary(read(json.dumps({"size": 3, "moves": triples}))) == [expected]


def test_several_columns_may_name_a_game():
    text = "day,table,size,move\n1,1,3,1\n2,1,3,5\n1,2,3,9\n1,1,3,2"
    assert summary(read(text, column=["game=day", "game=table"])) == [(3, [1, 2]), (3, [5]), (3, [9])]
    with pytest.raises(InvalidOption, match="twice"):
        check_options(Options(column=("size=day", "size=table")))


def test_a_column_of_unknown_name_says_whose_turn_it_is_only_if_the_marks_agree():
    def players(*sides):
        boards = ["X........"] * 5 + ["XO......."] * 2
        rows = (f"{board},{side}" for board, side in zip(boards, sides, strict=True))
        return [record.state.player for record in read("\n".join(["board,dran", *rows]))][-2:]

    assert players(*"OOOOO", "O", "X") == ["O", "X"]
    assert players(*"OOXOO", "O", "X") == [None, None]


@pytest.mark.parametrize(
    "header", ["| | a | b | c |\n|:-:|:-:|:-:|:-:|\n", "| | **A** | **B** | **C** |\n|---|---|---|---|\n", ""]
)
def test_a_board_as_a_markdown_table(header):
    rows = ["| | | X |", "| | X | |", "| | | O |"]
    labelled = "\n".join(f"| **{number}** {row}" for number, row in enumerate(rows, 1))
    text = header + labelled if header else "\n".join(["| | | |", "|---|---|---|", *rows])
    assert [(record.state.board, record.tags) for record in read(text)] == [(BOARD, None)]
    assert best_move(text).sector == 7


def test_a_board_may_name_its_rules_or_its_variant_in_an_object():
    text = "\n".join(json.dumps({"board": BOARD, "rules": {"name": name}}) for name in ("score", "exact"))
    assert [(r.state.rules, r.state.variant) for r in read(text)] == [("score", None), (None, "exact")]


def test_a_log_without_a_header_is_refused_with_the_columns_that_read_it():
    text = move_rows("", "{g},{t},{m}").strip()
    assert ["--column game=column1" in refusal.reason for refusal in read(text, size=3)] == [True]
    assert summary(read(text, size=3, column=["game=column1", "sector=column3"])) == [A, B, C]


def test_a_quoted_count_of_moves_is_no_move():
    assert summary(read('{"size": 3, "moves": "5", "history": [1, 4, 2, 5, 3]}')) == [(3, [1, 4, 2, 5, 3])]


@pytest.mark.parametrize("earlier", [0, 700])
def test_an_attempt_that_was_turned_down_is_not_played_though_it_is_legal(earlier):
    def game(last):
        moves = [{"cell": cell, "valid": cell != 3 or last} for cell in (1, 4, 2, 5, 3)]
        return json.dumps({"size": 3, "moves": moves}) + "\n"

    text = game(True) * earlier + game(False)
    assert "--only valid=true" in read(text)[-1].reason
    assert read(text, only="valid=true")[-1].game == (3, [1, 4, 2, 5])


def test_pgn_games_that_run_together_are_not_taken_for_one():
    text = '[Round "1"]\n[Black "a"]\n[Result "1-0"]\n\n[Black "b"]\n[Result "0-1"]\n\n1. h8 i9 0-1\n'
    assert summary(read(text, size=15)) == ["corrupt"]


def test_a_pgn_comment_may_hold_lines_that_look_like_a_new_game():
    text = '[Black "a"]\n\n1. h8 {as in\n[1], which ended 1-0\n1. h8 j9} i9 *\n'
    assert summary(read(text, size=15)) == [(15, [113, 129])]


def test_a_file_that_is_cut_inside_a_character_keeps_its_other_names():
    rows = "size,moves,black_name\n" + "3,1 4 2 5 3,José\n" * 3
    assert [record.labels and record.labels[0] for record in read(rows.encode()[:-2])] == [
        "José",
        "José",
        None,
    ]


@pytest.mark.parametrize("ids", [range(1, 1100), range(900, 1500)])
@pytest.mark.parametrize("line", ["{},3,1,4,2,5,3", "{},3,1,4,2,5,3,win", "{} 3 a1a2b1b2c1 win"])
def test_ids_may_grow_past_three_digits(ids, line):
    records = read("\n".join(map(line.format, ids)))
    assert [(each.game, next(iter(each.tags.values()))) for each in records] == [
        ((3, [1, 4, 2, 5, 3]), str(at)) for at in ids
    ]
