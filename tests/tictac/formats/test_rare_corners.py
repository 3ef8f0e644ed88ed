"""On a large field few games play the first sector or the last, and the others must still be read right."""

import random

import pytest

from tests.tictac.formats.support import read


def won_in_a_row(rng, columns):
    """A 15×15 game, from 0, that Altair wins with five that start in one of these columns."""
    row, col = rng.randrange(3, 12), rng.choice(columns)
    game = [0] * 9
    game[0::2] = range(row * 15 + col, row * 15 + col + 5)
    game[1::2] = rng.sample([sector for sector in range(1, 224) if sector // 15 != row], 4)
    return game


def games_read(games, base, header):
    rows = (f"15,{','.join(str(move + base) for move in game)}\n" for game in games)
    return [record.game for record in read(header + "".join(rows), k=5)]


@pytest.mark.parametrize("header", ["", "size,moves\n"])
@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("base", [0, 1])
@pytest.mark.parametrize("shown_by", ["a few corners", "lines at the edge"])
def test_the_base_is_found_from_rare_evidence(shown_by, base, header, seed):
    rng = random.Random(seed)
    games = [won_in_a_row(rng, range(2, 9) if "corners" in shown_by else range(11)) for _ in range(1200)]
    for game in rng.sample(games, 6) if "corners" in shown_by else ():
        game[1] = 224 * base
    assert games_read(games, base, header) == [(15, [move + 1 for move in game]) for game in games]
