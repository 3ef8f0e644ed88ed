"""The grade of a played move, and a position's distance and difficulty, against a naive solver."""

import random
from itertools import product

import pytest

from tests.tictac.engine import naive
from tests.tictac.engine.naive import O, X
from tictac.engine.answer import answer_board
from tictac.engine.board_state import BoardState

EMPTY = [[0] * 3] * 3


def graded(board, played, player=None, **options):
    return answer_board(BoardState(board, player, **options), played=played)


def check(tiles, k, mark, cells, **options):
    values, free = naive.line_values(tiles, k, mark), tiles.count(0)
    best = max(values.values())
    wrong = {cell for cell in values if naive.sign(values[cell]) < naive.sign(best)}
    for cell in cells:
        answer = graded(naive.rows(tiles), cell + 1, mark, k=k, **options)
        assert answer.grade == ("illegal" if tiles[cell] else "mistake" if cell in wrong else "best"), tiles
        assert answer.distance == (free - abs(best) + 1 if best else free), tiles
        assert answer.difficulty == round(len(wrong) / free, 4), tiles


def test_every_move_in_every_3x3_position():
    checked = 0
    for tiles in product((0, X, O), repeat=9):
        lead = tiles.count(X) - tiles.count(O)
        if lead in (0, 1) and 0 in tiles and not any(naive.has_line(tiles, 3, mark) for mark in (X, O)):
            check(tiles, 3, (X, O)[lead], range(9))
            checked += 1
    assert checked == 4520


@pytest.mark.parametrize(("size", "k"), [(4, 3), (4, 4), (5, 4), (7, 5), (15, 5)])
def test_endgames_on_larger_boards(size, k):
    rng = random.Random(size * k)
    for make in (naive.quiet_tiles, naive.contested_tiles) * (2 if size > 7 else 10):
        tiles = make(rng, size, k, 7)
        if 0 in tiles:
            check(tiles, k, rng.choice((X, O)), [rng.choice(naive.blanks(tiles))], nodes=20_000)


def test_a_gomoku_move_is_graded_only_as_far_as_it_is_proven():
    board = [[0] * 15 for _ in range(15)]
    board[7][7], board[6][7] = X, O
    answer = graded(board, 1, k=5, nodes=1000)
    assert (answer.grade, answer.distance, answer.difficulty, answer.best) == ("open", None, None, None)
    board[7][5:7], board[3][3:6] = [X, X], [O] * 3
    answers = [graded(board, sector, "X", k=5, nodes=2000) for sector in ("E8", 1)]
    assert [(each.grade, each.distance) for each in answers] == [("best", 3), ("mistake", 3)]


@pytest.mark.parametrize("played", [-1, 0, 10, "d1", "a4"])
def test_a_move_off_the_board_is_illegal(played):
    answer = graded(EMPTY, played)
    assert (answer.played, answer.grade, answer.sector, answer.distance) == (None, "illegal", 5, 9)


def test_no_move_is_legal_on_a_finished_board():
    answer = graded([[X, X, X], [O, O, 0], [0, 0, 0]], 6)
    assert (answer.played, answer.grade, answer.distance, answer.difficulty) == (6, "illegal", 0, None)


def test_a_forbidden_move_is_illegal():
    board = [[X, X, X, 0, X, X, 0], [0] * 7, [O, 0, O, 0, O, 0, O], *[[0] * 7] * 3, [O] + [0] * 6]
    assert graded(board, 4, variant="renju", nodes=200).grade == "illegal"


def test_the_search_grades_the_move_whichever_strategy_picks_the_tile():
    board = [[X, 0, 0], [0, 0, 0], [0, 0, 0]]
    answer, plain = (graded(board, played, strategy="classic") for played in (2, None))
    assert (answer.grade, answer.difficulty) == ("mistake", 7 / 8)
    assert (answer.sector, answer.outcome, plain.distance) == (plain.sector, None, None)


def test_moves_are_graded_under_the_score_rules():
    tiles = naive.random_tiles(random.Random(3), 4, 3, 6)
    values = naive.score_values(tiles, X)
    best = naive.sign(max(values.values()))
    grades = {cell: "best" if naive.sign(value) == best else "mistake" for cell, value in values.items()}
    answers = {cell: graded(naive.rows(tiles), cell + 1, X, rules="score") for cell in values}
    assert {cell: each.grade for cell, each in answers.items()} == grades
    assert {each.distance for each in answers.values()} == {6}
