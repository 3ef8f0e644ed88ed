import json
import random

import pytest

from tests.support.naive import winning_lines
from tests.tictac.formats.support import plain_lines
from tictac import InvalidOption, InvalidRecord, Verdict, judge
from tictac.formats.batching import read_batches


def ending(game):
    return game.verdict, game.decided_at


def game_line(size, moves, k=None, variant=None):
    return f"{size} {' '.join(map(str, moves))}" + f" k={k}" * bool(k) + f" variant={variant}" * bool(variant)


def in_bulk(games):
    text = "".join(game_line(*game) + "\n" for game in games).encode()
    judged, _, rejects = read_batches([(1, plain_lines(text))], compiled=True)
    assert rejects.count == 0
    results = zip(judged["verdict"].tolist(), judged["decided_at"].tolist(), strict=True)
    return [(list(Verdict)[verdict], decided_at or None) for verdict, decided_at in results]


def against_idle_ezio(*altair):
    """Altair takes these squares of a 15×15 field, while Ezio plays far apart in the last two rows."""
    ours = [(int(square[1:]) - 1) * 15 + ord(square[0]) - 96 for square in altair]
    idle = [*range(211, 226, 2), *range(196, 211, 4)]
    return [move for pair in zip(ours, idle, strict=False) for move in pair][:-1]


def test_both_judges_give_the_tournament_judges_labels(shared):
    truth = [json.loads(line) for line in (shared / "truth/variants.jsonl").read_text().splitlines()]
    games = [(game["size"], game["moves"], game["k"], game["variant"]) for game in truth]
    expected = [(game["verdict"], game["decided_at"]) for game in truth]
    judged = [judge(*game) for game in games]
    assert len(truth) == 1500
    assert [ending(game) for game in judged] == expected
    assert [game.forbidden or ("line" if game.winning_line else "none") for game in judged] == [
        game["why"] for game in truth
    ]
    assert in_bulk(games) == expected


@pytest.mark.parametrize(
    ("squares", "variant", "verdict", "forbidden"),
    [
        ("a1 b1 c1 e1 f1 d1", "freestyle", "Altair", None),
        ("a1 b1 c1 e1 f1 d1", "exact", "Unfinished", None),
        ("a1 b1 c1 e1 f1 d1", "renju", "Ezio", "overline"),
        ("a1 b1 c1 e1 f1 d1", "caro", "Altair", None),
        ("f8 g8 h6 h7 h8", "renju", "Ezio", "double-three"),
        ("a4 b4 c4 d1 d2 d3 d4", "renju", "Ezio", "double-four"),
        ("a1 b1 c1 e1 f1 d2 d3 d4 d5 d1", "renju", "Altair", None),  # a five together with an overline
        ("a1 b1 c1 e1 f1 d2 d3 d4 d5 d1", "exact", "Altair", None),
    ],
)
def test_shapes(squares, variant, verdict, forbidden):
    moves = against_idle_ezio(*squares.split())
    game = judge(15, moves, 5, variant)
    decided_at = None if verdict == "Unfinished" else len(moves)
    assert (game.verdict, game.decided_at, game.forbidden) == (verdict, decided_at, forbidden)
    assert in_bulk([(15, moves, 5, variant)]) == [(verdict, decided_at)]


def by_whole_lines(size, moves, k, variant):
    """Exact and caro, by the two sectors beyond the ends of every line of k."""

    def beyond(end, neighbour):
        (row, col), (inner_row, inner_col) = divmod(end - 1, size), divmod(neighbour - 1, size)
        row, col = 2 * row - inner_row, 2 * col - inner_col
        return row * size + col + 1 if 0 <= row < size and 0 <= col < size else None

    for move in range(1, len(moves) + 1):
        ours, theirs = set(moves[:move][::-2]), set(moves[: move - 1][::-2])
        for line in (
            sorted(line) for line in winning_lines(size, k) if moves[move - 1] in line and ours >= set(line)
        ):
            ends = {beyond(line[0], line[1]), beyond(line[-1], line[-2])}
            if not ends & ours if variant == "exact" else not ends <= theirs:
                return ("Altair" if move % 2 else "Ezio"), move
    return "Stale", None


@pytest.mark.parametrize("variant", ["exact", "caro"])
def test_any_size_and_k(variant):
    chance = random.Random(variant)
    shapes = [(size, k) for size in range(3, 9) for k in range(3, min(size, 5) + 1)] * 12
    games = [(size, chance.sample(range(1, size * size + 1), size * size), k, variant) for size, k in shapes]
    expected = [by_whole_lines(*game) for game in games]
    assert [ending(judge(*game)) for game in games] == in_bulk(games) == expected
    assert expected != [ending(judge(*game[:3])) for game in games]


def test_both_judges_agree_on_crowded_renju():
    chance = random.Random(1)
    games = [
        (size, chance.sample(range(1, size * size + 1), size * size), 5, "renju")
        for size in (5, 7, 9, 15) * 50
    ]
    judged = [judge(*game) for game in games]
    assert in_bulk(games) == [ending(game) for game in judged]
    assert {game.forbidden for game in judged} == {None, "double-three", "double-four", "overline"}


def test_renju_needs_five_and_a_variant_must_be_known():
    with pytest.raises(InvalidRecord, match="k = 5 only"):
        judge(15, [1], 4, "renju")
    with pytest.raises(InvalidOption, match="variant"):
        judge(15, [1], 5, "pente")
