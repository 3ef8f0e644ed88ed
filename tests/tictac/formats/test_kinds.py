"""Small files of every kind, as different people and programs write them."""

import json

import pytest

from tests.tictac.formats.support import read, summary

A = (3, [1, 4, 2, 5, 3])
B = (3, [5, 9, 3, 7, 8, 2, 4, 6, 1])
C = (3, [3, 1, 5, 7, 9, 4])
BOARD = [[0, 0, 3], [0, 3, 0], [0, 0, 5]]
OTHER = [[3, 3, 0], [5, 5, 0], [0, 0, 0]]
GRID = "..X\n.X.\n..O\n"


def lines(template, separator=" ", shift=0, header=None, games=(A, B, C)):
    rows = [
        template.format(
            id=number + 3,
            n=size,
            moves=separator.join(str(move + shift) for move in moves),
            padded=separator.join([*(str(move + shift) for move in moves), *["{pad}"] * (9 - len(moves))]),
        )
        for number, (size, moves) in enumerate(games)
    ]
    return "\n".join([header, *rows] if header else rows) + "\n"


def padded(template, pad, **how):
    return lines(template, ",", **how).replace("{pad}", pad)


def pairs(template, pair, separator, base=0, header=None):
    def spelled(moves):
        places = [divmod(move - 1, 3) for move in moves]
        return separator.join(pair.format(r=r + base, c=c + base, letter="abc"[c]) for r, c in places)

    rows = [template.format(n=size, moves=spelled(moves)) for size, moves in (A, B, C)]
    return "\n".join([header, *rows] if header else rows)


def move_rows(header, template, order=None, shift=0):
    rows = [
        (turn, template.format(g=g, t=turn, m=m + shift, r=(m - 1) // 3, c=(m - 1) % 3, side="OX"[turn % 2]))
        for g, (_, moves) in enumerate((A, B, C), 1)
        for turn, m in enumerate(moves, 1)
    ]
    return "\n".join([header, *(row for _, row in (sorted(rows, key=order) if order else rows))])


NINE = ",".join(f"move{number}" for number in range(1, 10))
OBJECTS = [{"size": size, "moves": moves} for size, moves in (A, B, C)]

THREE_GAMES = {
    "title and count": "Run 12\n2026-01-05 12:00:00\n3\n" + lines("{n} {moves}"),
    "title with a comma": "Results of the cup, day one\n" + lines("{n},{moves}", ","),
    "title that starts like a header": "Moves, as played\n" + lines("{n},{moves}", ","),
    "merged heading": padded("{n},{padded},X", "", header="size,moves,,,,,,,,,winner"),
    "labels but no header": padded("{padded},win", "?", shift=-1),
    "count that is no size": "1000\n" + lines("{n} {moves}"),
    "code fence": "```text\n" + lines("{n} {moves}") + "```\n",
    "comments after games": lines("{n} {moves}  # game {id}"),
    "captions": lines("Game {id}\n{n}\n{moves}\n"),
    "labelled lines": lines("Size: {n}\nMoves: {moves}", ", "),
    "colon after size": lines("{n}: {moves}"),
    "dashes": lines("{n} {moves}", "-"),
    "bars": lines("{n}|{moves}", "|"),
    "quoted cells": lines('"{n}","{moves}"', '","'),
    "numpy.savetxt": lines("{n}.000000000000000000e+00 {moves}.0e+00", ".0e+00 "),
    "decimal commas": lines("{n},0;{moves},0", ",0;"),
    "full-width digits": lines("{n} {moves}").replace("5", "５"),
    "empty first column": lines(",{n},{moves}", ","),
    "zeros as padding": padded("{n},{padded}", "0"),
    "minus one as padding": padded("{n},{padded}", "-1"),
    "nan as padding": padded("{n},{padded}", "NaN"),
    "pandas without names": padded("{n},{padded}", "", header="0,1,2,3,4,5,6,7,8,9"),
    "pandas without names, with index": padded("{id},{n},{padded}", "", header=",0,1,2,3,4,5,6,7,8,9"),
    "size once": "3\n" + lines("{moves}"),
    "one move a line": lines("{n}\n{moves}", "\n"),
    "one line, stopping at the win": lines("{n} {moves}").replace("\n", " "),
    "wrapped, stopping at the win": "3\n1 4 2\n5 3\n3\n5 9 3\n7 8 2\n4 6 1\n3\n3 1 5\n7 9 4\n",
    "joined one-line and two-line files": "3 1 4 2 5 3\n3\n5 9 3 7 8 2 4 6 1\n3 3 1 5 7 9 4\n",
    "id first": lines("{id},{n},{moves}", ","),
    "name first": lines("Game {id}: {n} {moves}"),
    "verdict last": lines("{n} {moves} Altair"),
    "verdict after an arrow": lines("{n} {moves} -> Ezio"),
    "name before commas": lines("Game {id}: {n},{moves}", ","),
    "verdict after commas": lines("{n},{moves} Ezio", ","),
    "name before moves only": lines("ann {moves}", ","),
    "players and moves": lines('ann,bob,"{moves}",2026-01-05'),
    "pairs": pairs("{n} {moves}", "({r},{c})", " "),
    "pairs on two lines": pairs("{n}\n{moves}", "{r},{c}", " ", 1),
    "pairs without size": pairs("{moves}", "({r}, {c})", ", "),
    "header with spaces": lines("{n} {moves}", header="size moves"),
    "header over spilled moves": lines("{n},{moves}", ",", header="size,moves"),
    "spilled moves before a label": lines("{id},{moves},X", ",", header="id,moves,winner"),
    "Excel's separator line": lines("{n};{moves}", ",", header="sep=;\nSize;Moves"),
    "moves with dashes": lines("{id},{moves}", "-", header="game_id,move_sequence"),
    "moves with arrows": lines("{id}\t{moves}", " -> ", header="Game\tHistory"),
    "moves as a list from 0": lines('{id},"[{moves}]"', ", ", -1, header="episode,actions"),
    "moves run together": lines("{id},{moves}", "", header="id,moves"),
    "moves counted beside moves": lines("9,{moves}", header="moves,sequence"),
    "n numbers the rows": lines("{id},{moves}", header="n,moves"),
    "unknown names": lines("{id};{n}x{n};{moves}", header="Nr;Brett;Ablauf"),
    "whole simulations in a column": lines("{id},{n} {moves}", header="id,simulation"),
    "moves with marks": "id,moves\n1,X1 O4 X2 O5 X3\n2,X5 O9 X3 O7 X8 O2 X4 O6 X1\n3,x3 o1 x5 o7 x9 o4",
    "marks and semicolons": "id,moves\n1,X1;O4;X2;O5;X3\n2,X5;O9;X3;O7;X8;O2;X4;O6;X1\n3,X3;O1;X5;O7;X9;O4",
    "NumPy's numbers": lines('{id},"[np.int64({moves})]"', "), np.int64(", header="id,moves"),
    "Markdown table": lines("| {n} | {moves} |", header="| size | moves |\n|---|---|"),
    "totals row": lines("{id},{n},{moves}", header="id,size,moves") + "Total,9,\n",
    "repeated header": "n,moves\n3,1 4 2 5 3\nn,moves\n3,5 9 3 7 8 2 4 6 1\nmoves,n\n3 1 5 7 9 4,3\n",
    "line break in a cell": lines('{n},{moves},"a\nb"', header="size,moves,note"),
    "pairs in a column": pairs('{n},"[{moves}]"', "({r}, {c})", ", ", header="size,moves"),
    "pairs from 1 with semicolons": pairs('"{moves}",X', "{r},{c}", ";", 1, header="moves,winner"),
    "square names": pairs("{n},{moves}", "{letter}{r}", " ", 1, header="size,moves"),
    "column per move": padded("{id},{padded},X", "?", shift=-1, header=f"id,{NINE},winner"),
    "column per move, padded with 0": padded("{padded},1", "0", header=f"{NINE},winner"),
    "column per move, padded with -1": padded(
        "{padded}", "-1", shift=-1, header=NINE.replace("move", "Turn ")
    ),
    "column per move, spaces after commas": padded("{id},{n},{padded}", "", header=f",size,{NINE}").replace(
        ",", ", "
    ),
    "a row of units": lines("{id},{n},{moves}", header="id,size,moves\n,-,-"),
    "R's row names": padded('"{id}",{n},{padded}', "NA", header=f"size,{NINE}"),
    "row per move": move_rows("game_id,turn,player,position", "{g},{t},{side},{m}"),
    "row per move, interleaved": move_rows("game,move,cell", "{g},{t},{m}", lambda row: row[0], -1),
    "row per move, backwards": move_rows("game,ply,row,col", "{g},{t},{r},{c}", lambda r: (r[1][0], -r[0])),
    "row per move, x and y": move_rows("match;x;y", "g{g};{c};{r}"),
    "row per move, no game id": move_rows("move_number,square", "{t},{m}"),
    "row per move in JSON": move_rows("", '{{"game": {g}, "turn": {t}, "move": {m}}}'),
    "JSON array": json.dumps(OBJECTS),
    "JSON array, a game a line": "[" + ",\n".join(map(json.dumps, OBJECTS)) + "]",
    "JSON objects, pretty": "".join(json.dumps(game, indent=2) for game in OBJECTS),
    "JSON under a key": json.dumps({"games": [{"moves": m} for _, m in (A, B, C)], "size": 3}, indent=1),
    "JSON by id": json.dumps(dict(zip("abc", OBJECTS, strict=True))),
    "JSON lists of moves": json.dumps([moves for _, moves in (A, B, C)]),
    "JSON lists with the size": lines("[{n}, {moves}]", ", "),
    "JSON moves in a string": lines('{{"n": "{n}", "moves": "{moves}"}}'),
    "JSON moves as objects": pairs('{{"moves": [{moves}]}}', '{{"row": {r}, "col": {c}}}', ","),
    "JSON moves as pairs": pairs('{{"boardSize": {n}, "moves": [{moves}]}}', "[{r},{c}]", ",", 1),
    "JSON moves with numbered players": "\n".join(
        json.dumps({"moves": [[1 + at % 2, *divmod(move - 1, 3)] for at, move in enumerate(moves)]})
        for _, moves in (A, B, C)
    ),
    "JSON moves with their boards": json.dumps(
        [
            {"history": [{"player": "XO"[at % 2], "cell": m, "board": BOARD} for at, m in enumerate(moves)]}
            for _, moves in (A, B, C)
        ]
    ),
    "JSON events": "\n".join(
        json.dumps({"game": game, **event})
        for game, (size, moves) in enumerate((A, B, C))
        for event in ({"size": size}, *({"ply": at, "cell": m} for at, m in enumerate(moves)), {"over": True})
    ),
    "Python's repr": "\n".join(map(repr, OBJECTS)),
}


@pytest.mark.parametrize("kind", THREE_GAMES)
def test_three_games(kind):
    assert summary(read(THREE_GAMES[kind])) == [A, B, C]


TWO_BOARDS = {
    "grids": GRID + "\nXX.\nOO.\n...\n",
    "grids back to back": GRID + "XX.\nOO.\n...\n",
    "grids of numbers": "3\n0 0 3\n0 3 0\n0 0 5\n3\n3 3 0\n5 5 0\n0 0 0\n",
    "grids with bars": "  | | X\n--+-+--\n  |X| \n--+-+--\n  | | O\n\nX|X| \n-----\nO|O| \n-----\n | | \n",
    "drawn": "..X/.X./..O\nXX./OO./...\n",
    "strings with labels": "--x-x---o,7\nxx-oo----,3\n",
    "cells": "0 0 3 0 3 0 0 0 5\n3 3 0 5 5 0 0 0 0\n",
    "cells after the size": "3 0 0 3 0 3 0 0 0 5\n3 3 3 0 5 5 0 0 0 0\n",
    "empty cells": ",,X,,X,,,,O\nX,X,,O,O,,,,\n",
    "cells under a title": "Endgames\nb,b,x,b,x,b,b,b,o,no\nx,x,b,o,o,b,b,b,b,no\n",
    "cells with an index": ",0,1,2,3,4,5,6,7,8\n0,b,b,x,b,x,b,b,b,o\n1,x,x,b,o,o,b,b,b,b\n",
    "cells in reverse": "class,BR,BM,BL,MR,MM,ML,TR,TM,TL\nx,o,b,b,b,x,b,x,b,b\no,b,b,b,b,o,o,b,x,x\n",
    "lettered cells in reverse": "i,h,g,f,e,d,c,b,a\no,b,b,b,x,b,x,b,b\nb,b,b,b,o,o,b,x,x\n",
    "cells with a best move": "c1,c2,c3,c4,c5,c6,c7,c8,c9,move\n.,.,x,.,x,.,.,.,o,6\nx,x,.,o,o,.,.,.,.,2\n",
    "board column": f'id,board,best_move\n1,"{BOARD}",7\n2,"{OTHER}",3\n',
    "board column with spaces": "state,move\n  X X   O,6\nXX OO    ,2\n",
    "flat JSON": "[0,0,3,0,3,0,0,0,5]\n[3,3,0,5,5,0,0,0,0]\n",
    "JSON rows as strings": '{"board": ["..X", ".X.", "..O"]}\n{"BOARD": "XX./OO./..."}',
    "JSON rows of dashes": '{"board": ["--X", "-X-", "--O"]}\n{"board": ["XX-", "OO-", "---"]}',
    "JSON under a key": json.dumps({"name": "set", "boards": [BOARD, OTHER]}),
    "JSON positions with best moves": json.dumps(
        {
            "positions": [
                {"board": BOARD, "player": "O", "move": 7},
                {"board": OTHER, "player": "X", "move": 3},
            ]
        }
    ),
    "JSON list of strings": '["..X/.X./..O", "XX./OO./..."]',
    "JSON, a row a line": "[[0,0,3],\n [0,3,0],\n [0,0,5]]\n\n[[3,3,0],\n [5,5,0],\n [0,0,0]]\n",
    "JSON5": f"// two\n[{{board: {BOARD}, /* ] */ note: 'it\\'s',}}, # next\n{{board: {OTHER}}},]",
}


@pytest.mark.parametrize("kind", TWO_BOARDS)
def test_two_boards(kind):
    assert summary(read(TWO_BOARDS[kind])) == [BOARD, OTHER]


DAMAGED = {
    "3 1 2 2": ["repeated_sector"],
    "21 1 2 3": ["bad_size"],
    "3": ["no_moves"],
    "3 1 2 x": ["not_a_number"],
    "3 1 2 3 4 5 6 7 8 9 1": ["too_many_moves"],
    "3\n1 2 3 4 5 6 7 8 8": ["repeated_sector"],
    "x 1 2 3 4\n3 1 4 2 5 3": ["not_a_number", A],
    "3 1 4 2 5 3\n3 0 1 2": [A, "sector_out_of_range"],
    "3 1 4 2 5 3\nsome words\n3 1 4 2 5 3": [A, "not_a_number", A],
    "3,1,4,2,5,3\n3,1,,2,5,3\n,5,1,4,2,3\n3,1,4,2,5,3,,": [A, "missing_move", "missing_move", A],
    "3\n1 4 2 5 3\n5 9 3 7 8 2 4 6 1\n3\n3 1 5 7 9 4": [A, "no_size", C],
    "3\n1 4 2 5 3\n4\n3\n3\n3 1 5 7 9 4": [A, (4, [3]), C],
    "3\n5 9 3\n7 8\n4 6 1\n3\n5 9 3\n7 8 2\n4 6 1": ["missing_move", B],
    "3 5 9 3 7 8 2 4 6 1 3 5 9 7 8 2 4 6 1 3 5 9 3 7 8 2 4 6 1": [B, "missing_move", B],
    'size,moves\n3,"1 4 2\n3,"1 4 2 5 3"\n3,"3 1 5 7 9 4"': ["bad_row", A, C],
    "size,moves\n,1 4 2 5 3\nn/a,1 4\n3,\n3,1 4 2 5 3": ["no_size", "not_a_number", "no_moves", A],
    "size,m1,m2,m3,m4,m5\n3,1,?,2,5,3\n3,1,4,2,5,3": ["missing_move", A],
    "id,moves\n1,X5 X9 O3\n2,X5 O9 X3 O7 X8 O2 X4 O6 X1": ["out_of_turn", B],
    "size,game,turn,move\n3,1,1,5\n3,1,3,9\n3,2,1,5\n3,2,2,9": ["missing_move", (3, [5, 9])],
    '{"size": 3, "moves": [1,\n{"size": 3, "moves": [1, 4, 2, 5, 3]}': ["bad_json", A],
    '{"size": 3, "moves": [1, null, 2]}\n{"size": 3, "moves": [1, true]}': ["missing_move", "not_a_number"],
    f'[\n {{"board": {BOARD}}},\n {{"board": [[0,\n {{"board": {OTHER}}}\n]': [BOARD, "bad_json", OTHER],
    f'[{{"board": {BOARD}}}, {{"board": oops}}, 7, {{"board": {OTHER}}}]': [
        BOARD,
        "bad_json",
        "not_a_board",
        OTHER,
    ],
    f'[{{"board": {BOARD}}}, {{"board": [[0': [BOARD, "bad_json", "truncated"],
    "Piskvorky 15x15, 1:1, 0\n1,1,0\n16,1,0\n2,2,0": ["sector_out_of_range"],
    "Piskvorky 15x15, 1:1, 0\n1,1,0\noops\n2,2,0": ["not_a_number"],
    "Piskvorky 15x20, 1:1, 0\n1,1,0": ["bad_size"],
    "": ["empty"],
    "# Runs\n\nMade in 2026.\nAsk the lab.": ["no_records"],
    "id,wins,losses\n" + "".join(f"{i},{i % 7 + 1},{i % 5 + 8}\n" for i in range(1, 15)): ["unknown_layout"],
    "3 1 2 x\n" * 6: ["not_a_number"] * 6,
    "3 1 4 2 5 3 3\n" * 6: ["repeated_sector"] * 6,
    "10,10\n9,9\n10,9\n11,8\n12,7\n": ["unknown_layout"],
    "game,ply,row\n" + move_rows("", "{g},{t},{r}").strip(): ["unknown_layout"],
    "winner,a,b,c,d,e,f,g,h\nx,x,x,x,o,o,b,b,b\no,x,x,b,o,o,o,x,b\n": ["no_records"],
    "size\n3\n4\n3\n5\n": ["unknown_layout"],
    "3\n5 6 4\n3 2 9\n2\n4 3 1\n7 9 6\n2 8 5": [(3, [5, 6, 4, 3, 2, 9]), "bad_size"],
    "1;3;1;4;2;5;3;won\n2;3;x;lost\n3;3;3;1;5;7;9;4;lost\n4;2;1;won\n5;3;1;4;2;5;3;won": [
        *(A, "not_a_number", C, "bad_size", A)
    ],
    "3 3\n5 9 3 7 8 2 4 6 1\n": ["unknown_layout"],
    "15 5\n113 114 98 99 83 84 68 69 53\n": ["unknown_layout"],
    "3 9 5 9 3 7 8 2 4 6 1\n3 5 1 4 2 5 3\n3 6 3 1 5 7 9 4\n": ["unknown_layout"],
    "15\n8 8\n9 9\n8 9\n7 7\n8 10\n": ["unknown_layout"],
    "2026-01-05 started\n2026-01-06 done 3 5 9\n": ["not_a_number"],
    f"[\n{BOARD},\n[[0,0,3],[0,3,0,[0,0,5]],\n{OTHER}\n]": [BOARD, "bad_json", OTHER],
    f'[{{"board": {BOARD}}}, \0, {{"board": {OTHER}}}]': [BOARD, "bad_json", OTHER],
    "[[5, 9, 3, 7, null, 2, 4, 6, 1], [5, 9, 3, 7, 8, 2, 4, 6, 1]]": ["missing_move", B],
    '{"name": "tool", "version": 2}': ["no_records"],
}


@pytest.mark.parametrize("text", DAMAGED, ids=lambda text: text[:40])
def test_damage_is_named_and_spares_the_rest(text):
    assert summary(read(text)) == DAMAGED[text]


DOUBTFUL = [
    (lines("{moves}"), {"size": 3}, [A, B, C]),
    ("5 9 3 7 8 2 4 6 1", {"size": 3}, [B]),
    (
        "5 1 9 3 7 4 6 2 8\n5 1 2 3 8\n5 2 1 3 9",
        {"size": 3},
        [(3, [5, 1, 9, 3, 7, 4, 6, 2, 8]), (3, [5, 1, 2, 3, 8]), (3, [5, 2, 1, 3, 9])],
    ),
    (
        "113 114 98 99\n112 97 128\n113 99 127",
        {"size": 15},
        [(15, [113, 114, 98, 99]), (15, [112, 97, 128]), (15, [113, 99, 127])],
    ),
    ('{"moves": [1, 4, 2, 5, 3]}', {"size": 3}, [A]),
    ("3 0 3 1 4 2", {"base": 0}, [A]),
    ('size,moves\n15,"(7,7) (8,8)"', {"base": 0}, [(15, [113, 129])]),
    ("0,0,1,0,1,0,0,0,2", {"tiles": "1,2,0"}, [BOARD]),
    ("[[0,0,-1],[0,-1,0],[0,0,1]]\n" * 30, {"tiles": "-1,1,0"}, [BOARD] * 30),
]


@pytest.mark.parametrize(("text", "option", "expected"), DOUBTFUL, ids=lambda value: str(value)[:30])
def test_doubt_is_one_reject_that_names_the_option(text, option, expected):
    (refusal,) = read(text)
    (name,) = option
    assert (refusal.line, refusal.code) == (0, f"needs_{name}")
    assert f"--{name}" in refusal.reason
    assert summary(read(text, **option)) == expected


def test_size_option_spares_files_that_state_their_size():
    for template in ("{n} {moves}", "{n}\n{moves}"):
        assert summary(read(lines(template), size=3)) == [A, B, C]


def test_size_option_settles_labelled_games_that_stop_early():
    assert summary(read("9 1 8 5 draw\n7 2 4 draw\n", size=3)) == [(3, [9, 1, 8, 5]), (3, [7, 2, 4])]


def test_layout_option_overrides_the_guess():
    text = "3\n9 5 2\n6 3 4\n7 8 1\n"
    assert summary(read(text)) == [(3, [9, 5, 2, 6, 3, 4, 7, 8, 1])]
    assert summary(read(text, layout="one-line")) == [(9, [5, 2]), (6, [3, 4]), (7, [8, 1])]


def test_a_readme_is_not_mined_for_its_examples():
    text = "Our runs\n\nEach line is a game, like so:\n\n3 5 9 3 7 8 2 4 6 1\n\nAsk the lab.\n"
    assert summary(read(text, "README.md")) == ["no_records"]


def test_own_columns_and_keys_become_tags():
    (row,) = read('Game ID,size,moves,player,note\n007,3,1 4 2 5 3,7,"é, \0so"\n')
    assert row.tags == {"Game ID": "007", "player": "7", "note": "é, so"}
    (value,) = read('{"size": 3, "moves": [1], "seed": 4, "by": {"a": [1]}, "odd": "\\ud800", "none": null}')
    (inner,) = read('{"id": 9, "game": {"size": 3, "moves": [1]}}')
    assert inner.tags == {"id": "9", "key": "game"}
    assert value.tags == {"seed": "4", "by": '{"a": [1]}', "odd": "?"}


def test_a_records_own_options_come_before_those_given():
    own, bare = read(f'{{"board": {BOARD}, "Player": "x", "nodes": "50"}}\n{BOARD}', player="O", seed=2)
    assert (own.state.player, own.state.nodes, own.state.seed, bare.state.player) == ("X", 50, 2, "O")
    assert [game.k for game in read("size,k,moves\n5,4,1 2\n5,,1 2\n", k=3)] == [4, 3]


def test_rising_sizes_are_not_taken_for_ids():
    games = [(size, [1, 4, 2, 5, 3]) for size in range(3, 21)]
    assert summary(read(lines("{n} {moves}", games=games))) == games


def test_a_numeric_winner_is_not_taken_for_a_move():
    games = [
        (9, [row * 9 + col for col in range(1, 10) for row in (top, top + 1)][:-1]) for top in range(1, 7)
    ]
    text = "".join(lines(f"{{n}} {{moves}} {at % 3}", games=[game]) for at, game in enumerate(games))
    records = read(text)
    assert (summary(records), records[2].tags) == (games, {"label": "2"})


def test_a_sentence_as_wide_as_the_rows_is_no_header():
    text = "Results of the first game played on the big field\n" + lines("{n} {moves}", games=[B] * 4)
    assert summary(read(text)) == [B] * 4


def test_a_short_first_game_among_labels_is_no_title():
    text = "ann,bob,3,5,draw\n" + lines("ann,bob,{n},{moves},win", ",")
    assert summary(read(text)) == [(3, [5]), A, B, C]


def test_flags_after_a_single_board_are_not_its_cells():
    assert summary(read("0 0 1 0 1 0 0 0 -1 0 0 0 0 0 0 1 0 0", tiles="1,-1,0")) == [BOARD]


def test_padding_is_not_cut_from_pairs():
    text = 'size,moves\n3,1 4 2 5 3 0 0\n3,3 1 5 7 9 4 0\n3,"(1,1) (2,0)"\n'
    assert summary(read(text)) == [A, C, (3, [5, 7])]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("3\n9 4 3 6 7 5 8 1 2\n21\n1 2 3\n", [(1, "Ezio"), (3, "bad_size")]),
        ("3\n8 6 1 9 3 2\n3\n5 5\n", [(1, "Unfinished"), (3, "repeated_sector")]),
        ("3\n3 1 5 7 9 4\n4\n1 1\n", [(1, "Ezio"), (3, "repeated_sector")]),
        ("4 2 9 13 7 16 8 15 10 6 11\n3 1 2 x\n", [(1, "Unfinished"), (2, "not_a_number")]),
    ],
)
def test_one_bad_game_of_two_does_not_change_the_layout(text, expected):
    assert [(record.line, record.verdict or record.code) for record in read(text)] == expected


def test_a_first_line_does_not_overrule_the_size_that_is_given():
    assert summary(read("3\n1 2\n5 16\n9 4\n", size=4, layout="moves")) == [
        (4, [1, 2]),
        (4, [5, 16]),
        (4, [9, 4]),
    ]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("3 1 2\n4 1 2 5\n5 1 2 3\n", [(3, [1, 2]), (4, [1, 2, 5]), (5, [1, 2, 3])]),
        ("3\n5\n9\n3\n", [(3, [5, 9, 3])]),
        ("size,row1,col1,row2,col2\n3,0,0,1,1\n", [(3, [1, 5])]),
        ("size k moves\n5 3 1 6 2\n5 3 1 6\n", [(5, [1, 6, 2]), (5, [1, 6])]),
        ("size,V1,V2,V3\n3,1,4,2\n3,5,9,\n", [(3, [1, 4, 2]), (3, [5, 9])]),
    ],
)
def test_unfinished_games_need_no_proof_where_the_layout_is_plain(text, expected):
    assert summary(read(text)) == expected
