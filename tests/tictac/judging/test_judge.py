import json
import random
import subprocess
import sys
from collections import Counter
from functools import reduce

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.naive import archive_text, every_3x3_game, naive_judge, winning_lines
from tests.tictac.formats.support import batched, plain_lines
from tictac import InvalidRecord, TictacError, Verdict, best_move, judge
from tictac.formats.batching import read_batches


def ending(game):
    return game.verdict, game.decided_at


def in_bulk(games, k=None):
    judged = read_batches([(1, plain_lines(archive_text(games).encode(), k=k))], compiled=True).games
    results = zip(judged["verdict"].tolist(), judged["decided_at"].tolist(), strict=True)
    return [(list(Verdict)[verdict], decided_at or None) for verdict, decided_at in results]


def game_with_a_planted_line(size, k, chance):
    """Random play all but never completes a long line, so one side is handed most or all of one."""
    line = chance.sample(sorted(chance.choice(winning_lines(size, k))), k - chance.choice([0, 0, 1]))
    moves = chance.sample(sorted(set(range(1, size * size + 1)) - set(line)), size * size - len(line))
    side = chance.randrange(2)
    for turn, sector in zip(sorted(chance.sample(range(side, size * size, 2), len(line))), line, strict=True):
        moves.insert(turn, sector)
    return moves[: chance.choice([len(moves), chance.randint(1, len(moves))])]


@pytest.mark.parametrize("size", range(3, 21))
def test_both_judges_agree_with_the_naive_one_for_every_k(size):
    chance = random.Random(size)
    for k in range(3, size + 1):
        games = [(size, game_with_a_planted_line(size, k, chance)) for _ in range(40)]
        expected = [naive_judge(size, moves, k) for _, moves in games]
        assert any(decided_at for _, decided_at in expected)
        assert [ending(judge(size, moves, k)) for _, moves in games] == expected
        assert in_bulk(games, k) == expected


def test_every_3x3_game_gives_the_published_counts():
    verdicts = Counter(verdict for verdict, _ in in_bulk([(3, moves) for moves in every_3x3_game()]))
    assert verdicts == {"Altair": 131_184, "Ezio": 77_904, "Stale": 46_080}


def test_edge_games(shared):
    for line in (shared / "inputs/edge-games.jsonl").read_text().splitlines():
        game = json.loads(line)
        assert ending(judge(game["size"], game["moves"], game["k"])) == tuple(game["expected"])
        assert in_bulk([(game["size"], game["moves"])], game["k"]) == [tuple(game["expected"])]


def test_the_winning_line_is_the_whole_run():
    assert judge(15, [1, 31, 2, 33, 3, 35, 5, 37, 6, 39, 4], k=5).winning_line == (1, 2, 3, 4, 5, 6)


@pytest.mark.parametrize(
    ("size", "moves", "k", "code", "words"),
    [
        (2, [1], None, "bad_size", "size is 2"),
        (21, [1], None, "bad_size", "size is 21"),
        ("3", [1], None, "bad_size", "'3'"),
        (3, [1], 4, "bad_k", "k is 4"),
        (3, [], None, "no_moves", "no moves"),
        (3, [1.5], None, "not_a_number", "1.5"),
        (3, [*range(1, 10), 1], None, "too_many_moves", "10 moves"),
        (3, [5, 0], None, "sector_out_of_range", "move 2 is sector 0"),
        (3, [1, 4, 2, 5, 3, 4], None, "repeated_sector", "move 6 repeats sector 4, taken at move 2"),
    ],
)
def test_an_illegal_game_says_why(size, moves, k, code, words):
    with pytest.raises(InvalidRecord, match=words) as raised:
        judge(size, moves, k)
    assert raised.value.code == code


tokens = st.integers(0, 17).map(str) | st.sampled_from(
    [
        "5.0",
        "-1",
        "x",
        "007",
        "é",
        "9" * 25,
        "65539",
        "4294967299",
        "k=3",
        "k=0",
        "variant=exact",
        "variant=x",
    ]
)
legal = st.permutations([str(sector) for sector in range(1, 9)])
lines = st.builds(
    lambda size, moves, rules, gap: gap.join([size, *moves, *rules]).encode(),
    st.sampled_from(["3", "3", "4", "3.0", "21", ""]),
    legal | st.lists(tokens, max_size=11),
    st.sampled_from([[], [], ["k=3"], ["k=4", "variant=caro"], ["variant=exact"], ["variant=renju"], ["k="]]),
    st.sampled_from([" ", ",", ";", "\t", " , ", "\r"]),
)
runs = st.tuples(st.lists(lines, min_size=1), st.sampled_from([None, 3, 4]), st.sampled_from([0, 1]))


@given(st.lists(runs, min_size=1, max_size=4))
def test_the_compiled_judge_reads_any_line_as_the_plain_one_does(runs):
    parts = list(enumerate(plain_lines(b"\n".join([*texts, b""]), base, k=k) for texts, k, base in runs))
    assert batched(parts, compiled=True) == batched(parts, compiled=False)


@pytest.mark.parametrize("extra", [1, 2, 500])
def test_moves_beyond_the_largest_field_are_too_many(extra):
    text = archive_text([(20, [*range(1, 401), *[1] * extra])]).encode()
    reason = f"{400 + extra} moves are too many: a 20×20 field has 400 sectors"
    assert read_batches([(1, plain_lines(text))], compiled=True).rejects["reason"].tolist() == [reason]


def test_one_game_loads_no_compiler():
    script = "import sys, tictac; tictac.judge(3, [5]); print({'numba', 'numpy'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set()\n"


@pytest.mark.parametrize(
    "call",
    [
        lambda value: judge(value, [1]),
        lambda value: judge(3, [value]),
        lambda value: judge(3, [1], value),
        lambda value: best_move([[0] * 3] * 3, value),
        lambda value: best_move([[0] * 3] * 3, nodes=value),
        lambda value: best_move([[0] * 3] * 3, rules=value),
    ],
)
def test_a_value_that_python_cannot_print_is_refused_like_any_other(call):
    deep = reduce(lambda inner, _: [inner], range(100_000), [])
    for value in (10**5000, deep):
        with pytest.raises(TictacError, match="too long to show"):
            call(value)
