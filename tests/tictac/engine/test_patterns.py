"""The search's incremental view of a position, against the judge's rules and a fresh start."""

import random

import numpy as np
import pytest

from tests.tictac.engine import naive
from tests.tictac.engine.naive import O, X
from tictac import Player
from tictac.engine.search.compiled import kernels
from tictac.engine.search.compiled.evaluation import INFINITY
from tictac.engine.search.searcher import Searcher
from tictac.variants import ANY_RUN


def summary(searcher):
    position = searcher.position
    sums = [position[name][position["ply"]].tolist() for name in ("keys", "forcing", "threats")]
    return sums, position["codes"][searcher.blank_cells()].tolist(), position["lanes"].tolist()


@pytest.mark.parametrize(
    ("variant", "size", "k"),
    [
        *((variant, 9, 5) for variant in naive.RULES),
        *(("freestyle", 5, 3), ("caro", 7, 4), ("freestyle", 9, 6), ("exact", 10, 7), ("caro", 20, 19)),
    ],
)
def test_moves_and_their_undoing_keep_everything_up_to_date(variant, size, k):
    rng, effects, rule = random.Random(f"{variant} {size}"), set(), naive.RULES[variant]
    for _ in range(1 if size == 20 else 6):
        # X crowds the top and the left, so that long runs arise.
        cells = sorted(range(size * size), key=lambda cell: min(divmod(cell, size)) // 4 + 1.5 * rng.random())
        tiles = naive.put((0,) * size * size, cells.pop(len(cells) // 2), naive.BLOCKED)
        searcher, before = Searcher(bytes(tiles), k, rule, Player.X, 1), []
        for turn in range(len(cells)):
            cell, mark = cells.pop(-(turn % 2)), (X, O)[turn % 2]
            before.append(summary(searcher))
            effects.add(effect := naive.effect(tiles, k, variant, cell, mark))
            assert searcher.play(searcher.cell(cell + 1)) == effect, (tiles, cell)
            if effect:
                searcher.undo()
                assert summary(searcher) == before[-1]
                searcher.play(searcher.cell(cell + 1))
            tiles = naive.put(tiles, cell, mark)
            if turn % 10 == 0:
                assert summary(searcher) == summary(Searcher(bytes(tiles), k, rule, Player.X, 1))
        while before:
            searcher.undo()
            assert summary(searcher) == before.pop()
    assert effects == ({-1, 0, 1} if variant == "renju" else {0, 1})


def sums_of(searcher, plies=0):
    """The network's sums for the position, or for the last that a search of one move has come to."""
    searcher.allow(searcher.nodes + 10_000)
    kernels.search_root(searcher.address, 1, -INFINITY, INFINITY)
    return searcher.state["sums"][searcher.position["ply"] + plies].tolist()


def test_mirror_images_are_worth_the_same():
    board = np.zeros((15, 15), np.uint8)
    board[2, 3:6], board[3, 3:5] = [X, O, X], [O, X]
    images = [np.rot90(face, turns) for face in (board, board.T) for turns in range(4)]
    searchers = [Searcher(image.tobytes(), 5, ANY_RUN, Player.X, 1) for image in images]
    assert len({(str(sums_of(each)), each.position["keys"][0].min()) for each in searchers}) == 1


@pytest.mark.parametrize("variant", naive.RULES)
def test_the_networks_sums_follow_a_move(variant):
    searcher, checked = Searcher(bytes(225), 5, naive.RULES[variant], Player.X, 1), 0
    for _ in range(30):
        updated = sums_of(searcher, plies=1)
        if kernels.likeliest_move(searcher.address)[1] > 1:
            searcher.play(int(searcher.position["moves"][searcher.position["ply"] + 2]))
            if kernels.likeliest_move(searcher.address)[1] > 1:
                assert sums_of(searcher) == updated
                checked += 1
    assert checked > 3
