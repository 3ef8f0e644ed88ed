"""The `search` strategy against naive minimax, on generated positions."""

import random
from concurrent.futures import ThreadPoolExecutor
from itertools import product

import pytest

from tests.tictac.engine import naive
from tests.tictac.engine.naive import O, X
from tictac import Outcome, Player, best_move, judge
from tictac.engine.board import play
from tictac.engine.search.root import Analysis, _revised
from tictac.engine.search.searcher import Searcher
from tictac.variants import ANY_RUN

pytestmark = pytest.mark.slow

SMALL_BUDGETS = (1, 3, 10, 30, 100, 300, 1000)


def check_against(values, tiles, mark, **options):
    """The default budget finds the very best value, and a smaller one never claims too much."""
    best = max(values.values())
    answer = best_move(naive.rows(tiles), mark, all=True, **options)
    assert answer.best == [
        cell + 1 for cell, value in values.items() if naive.sign(value) == naive.sign(best)
    ]
    assert answer.estimate == 50 + 50 * naive.sign(best)
    assert len(set(answer.continuation)) == len(answer.continuation)
    assert {sector - 1 for sector in answer.continuation} <= set(values)
    assert (answer.outcome, values[answer.sector - 1]) == (naive.outcome(best), best), (tiles, mark)
    for nodes in SMALL_BUDGETS:
        answer = best_move(naive.rows(tiles), mark, nodes=nodes, all=nodes in (10, 100), **options)
        assert answer.sector not in (answer.losing or ()) or answer.outcome == "loss", (tiles, mark, nodes)
        assert answer.sector in (answer.winning or [answer.sector]), (tiles, mark, nodes)
        kept = naive.outcome(values[answer.sector - 1])
        assert answer.outcome is None or answer.outcome == kept == naive.outcome(best), (tiles, mark, nodes)


@pytest.mark.parametrize("rules", ["line", "score"])
def test_3x3_wins_soonest_and_loses_latest_from_every_position(rules):
    for tiles, mark in product(product((0, X, O), repeat=9), (X, O)):
        if 0 in tiles and not naive.has_line(tiles, 3, X) and not naive.has_line(tiles, 3, O):
            values = naive.line_values(tiles, 3, mark)
            answer = best_move(naive.rows(tiles), mark, rules=rules)
            assert values[answer.sector - 1] == max(values.values()), (tiles, mark)
            assert answer.outcome == naive.outcome(max(values.values())), (tiles, mark)


@pytest.mark.parametrize(
    ("size", "k"), [(3, 3), (4, 3), (4, 4), (5, 3), (5, 4), (5, 5), (6, 4), (7, 5), (9, 4)]
)
def test_line_wins_soonest_and_loses_latest_among_blocked_tiles_and_uneven_counts(size, k):
    rng = random.Random(f"{size} {k}")
    for _ in range(20):
        make = rng.choice((naive.random_tiles, naive.quiet_tiles))
        tiles = make(rng, size, k, free=rng.randint(1, 8), blocked=rng.randint(0, 2))
        for mark in (X, O):
            check_against(naive.line_values(tiles, k, mark), tiles, mark, k=k)


@pytest.mark.parametrize(("size", "k"), [(4, 3), (5, 3), (5, 4), (6, 4), (7, 5)])
def test_line_sees_through_fights_among_neighbouring_blanks(size, k):
    """Scattered blanks seldom share a line. These do, which makes for forks and long wins."""
    rng = random.Random(f"{size} {k}")
    for _ in range(5):
        tiles = naive.contested_tiles(rng, size, k, free=9)
        for mark in (X, O):
            check_against(naive.line_values(tiles, k, mark), tiles, mark, k=k)


@pytest.mark.parametrize("size", [4, 5, 6])
def test_score_finds_the_best_difference_in_points(size):
    rng = random.Random(size)
    for _ in range(25):
        tiles = [rng.choice((X, X, X, O, O, O, 30, 50, 100)) for _ in range(size * size)]
        for cell in rng.sample(range(size * size), rng.randint(1, 8)):
            tiles[cell] = 0
        for mark in (X, O):
            check_against(naive.score_values(naive.spend(tiles), mark), tuple(tiles), mark, rules="score")


def test_a_line_longer_than_k_wins():
    board = [[X, X, 0, X, X, 0], [O, O, 0, 0, O, O], *[[0] * 6] * 4]
    answer = best_move(board, "X", k=4, nodes=1)
    assert (answer.sector, answer.score, answer.outcome) == (3, 128, "win")


@pytest.mark.parametrize("size", [3, 4, 8])
def test_a_lost_game_still_gets_its_block(size):
    board = [[0] * size for _ in range(size)]
    board[0][0] = board[0][2] = board[2][0] = X
    answer = best_move(board, "O", k=3)
    assert (answer.score, answer.outcome) == (100, "loss")


def test_an_open_three_is_stopped_in_gomoku():
    board = [[0] * 15 for _ in range(15)]
    board[7][6] = board[7][7] = board[7][8] = X
    board[0][0] = board[14][14] = O
    answer = best_move(board, k=5, nodes=20_000)
    assert (answer.row, answer.col) in {(7, 5), (7, 9)}


@pytest.mark.parametrize(("refuted", "other"), [(111, 115), (115, 111)])
def test_a_move_that_grading_refutes_gives_way_to_the_best_other(refuted, other):
    """Of the two ends of an open three, one is said to lose. No other blank stops it."""
    tiles = [X if sector in (112, 113, 114) else O if sector in (98, 128) else 0 for sector in range(1, 226)]
    searcher = Searcher(bytes(tiles), 5, ANY_RUN, Player.O, 1000)
    cell = searcher.cell(refuted)
    assert searcher.sector(_revised(searcher, Analysis(cell, None), {cell: Outcome.LOSS}, 1000).cell) == other


@pytest.mark.parametrize("size", [5, 8, 20])
def test_a_board_that_nobody_can_win_needs_no_budget(size):
    assert best_move([[0] * size] * size, k=size, nodes=1).outcome == "draw"


@pytest.mark.parametrize("size", [3, 4, 5, 6, 7, 8, 20])
@pytest.mark.parametrize("side", ["X", "O"])
def test_search_never_loses_with_k_equal_to_the_size(size, side):
    for seed in range(1 if size == 20 else 6):
        board, status = [[0] * size] * size, "move"
        player = "X"
        while status == "move":
            strategy = "search" if player == side else "classic"
            answer = best_move(board, player, k=size, strategy=strategy, seed=seed)
            assert player != side or answer.outcome in ("draw", "win")
            board, _, _, status, winner = play(board, answer.row, answer.col, player, k=size)
            player = "O" if player == "X" else "X"
        assert winner in (None, side)


def test_an_answer_depends_neither_on_earlier_searches_nor_on_other_threads():
    rng = random.Random(0)
    boards = [naive.rows(naive.quiet_tiles(rng, 9, 5, free=70)) for _ in range(8)]
    jobs = list(product(boards, ("line", "score")))

    def answer(job):
        return best_move(job[0], "X", k=5, rules=job[1], nodes=10_000)

    alone = [answer(job) for job in jobs]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(answer, jobs[::-1])) == alone[::-1]


@pytest.mark.parametrize(
    "moves", [[39, 61, 24, 34, 32, 52, 48, 25, 59, 60], [31, 41, 22, 52, 33, 21, 51, 40, 50, 39]]
)
def test_a_win_that_only_grading_proves_is_played_out(moves):
    options = {"k": 5, "nodes": 100}
    board = [[0] * 9 for _ in range(9)]
    for turn, sector in enumerate(moves):
        board[(sector - 1) // 9][(sector - 1) % 9] = (3, 5)[turn % 2]
    assert best_move(board, **options).outcome is None
    answer = best_move(board, all=True, **options)
    assert (answer.outcome, judge(9, moves + answer.continuation, 5).verdict) == ("win", "Altair")
