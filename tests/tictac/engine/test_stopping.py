"""Searches that would never end by their nodes."""

import threading

import pytest

from tictac import best_move
from tictac.engine.review.backward_analysis import GameToReview, review_game
from tictac.engine.stopping import Stop, Stopped
from tictac.options import MAX_NODES
from tictac.rules import Variant

BOARD = [[3 * (cell == (7, 7)) for cell in zip([row] * 15, range(15), strict=True)] for row in range(15)]
KINDS = [{"k": 5}, {"k": 5, "all": True}, {"rules": "score"}, {"rules": "score", "all": True}]


def soon():
    stop = Stop()
    threading.Timer(0.1, stop.set).start()
    return stop


@pytest.mark.parametrize("options", KINDS)
def test_a_signal_ends_a_search_without_an_answer(options):
    with pytest.raises(Stopped):
        best_move(BOARD, nodes=MAX_NODES, stop=soon(), **options)


def test_a_signal_ends_a_review():
    with pytest.raises(Stopped):
        review_game(GameToReview(15, 5, Variant.FREESTYLE, [113, 114]), MAX_NODES, soon())


@pytest.mark.parametrize("options", KINDS)
@pytest.mark.parametrize("seconds", [1e-6, 0.05])
def test_the_clock_ends_a_search_with_an_answer(options, seconds):
    answer = best_move(BOARD, seconds=seconds, **options)
    assert BOARD[answer.row][answer.col] == 0
    assert answer.outcome is None
    assert 0 < answer.estimate < 100


def test_nodes_that_run_out_before_the_clock_give_the_usual_answer():
    timed, counted = (best_move(BOARD, k=5, nodes=5000, seconds=seconds) for seconds in (1000, None))
    assert timed.as_dict() == counted.as_dict()
