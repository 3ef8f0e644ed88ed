"""Lines under a count of their games, and lines that state their own sizes although `--size` is given."""

import random

import pytest

from tests.tictac.formats.support import random_game, read, summary

LAYOUTS = {
    "one-line": lambda size, moves: f"{size} {spaced(moves)}\n",
    "two-line": lambda size, moves: f"{size}\n{spaced(moves)}\n",
    "wrapped": lambda size, moves: (
        f"{size}\n" + "".join(spaced(moves[at : at + size]) + "\n" for at in range(0, len(moves), size))
    ),
}


def spaced(moves):
    return " ".join(map(str, moves))


def games_of(count, sizes, *, stop_at_win=False):
    rng = random.Random(count)
    return [random_game(rng, rng.choice(sizes), stop_at_win=stop_at_win) for _ in range(count)]


def written(layout, games):
    return "".join(LAYOUTS[layout](*game) for game in games)


@pytest.mark.parametrize("size", [None, 3])
@pytest.mark.parametrize("count", [1, 2, 3, 4, 20, 21, 300])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_games_under_their_count(layout, count, size):
    games = games_of(count, (3, 4, 5))
    assert summary(read(f"{count}\n{written(layout, games)}", size=size)) == games


@pytest.mark.parametrize("count", [1000, 12345, 40000])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_the_start_of_a_long_file_under_its_count(layout, count):
    games = games_of(count % 97 + 400, (3, 4, 5))
    assert summary(read(f"{count}\n{written(layout, games)}")) == games


def test_a_first_game_of_digits_is_no_count():
    assert summary(read("513\n14253\n315794\n593782461\n", size=3))[0] == (3, [5, 1, 3])


@pytest.mark.parametrize("sizes", [(3,), (4,), (3, 4, 5)])
@pytest.mark.parametrize("count", [2, 5, 200])
@pytest.mark.parametrize("layout", ["one-line", "two-line"])
def test_a_stated_size_comes_before_the_given_one(layout, count, sizes):
    games = games_of(count, sizes, stop_at_win=True)
    assert summary(read(written(layout, games), size=3)) == games


@pytest.mark.parametrize("damaged", [0, 3])
def test_a_damaged_line_leaves_the_others_their_sizes(damaged):
    games = games_of(6, (3,), stop_at_win=True)
    text = written("one-line", [*games[:damaged], (3, [5, 5, 1]), *games[damaged:]])
    assert summary(read(text, size=3)) == [*games[:damaged], "repeated_sector", *games[damaged:]]


def test_unfinished_games_keep_their_sizes():
    games = [(3, [5, 3]), (4, [16, 1, 2]), (5, [13, 25, 7]), (3, [1, 2, 4])]
    assert summary(read(written("one-line", games), size=3)) == games


@pytest.mark.parametrize("layout", ["one-line", "moves"])
def test_one_line_is_read_as_it_was_written_or_else_refused(layout):
    refused = 0
    for size, moves in games_of(150, (3,), stop_at_win=True):
        text = spaced([size] * (layout == "one-line") + moves)
        if (records := read(text, size=3))[0].code:
            assert f"--layout {layout}" in records[0].reason
            records, refused = read(text, size=3, layout=layout), refused + 1
        assert summary(records) == [(size, moves)]
    assert refused < 25


def test_games_of_one_move_are_no_sizes():
    games = [[8], [1, 4, 2, 5, 3], [7], [9, 1], [3, 1, 5, 7, 9, 4], [2, 6]]
    assert summary(read("\n".join(map(spaced, games)), size=3)) == [(3, moves) for moves in games]
