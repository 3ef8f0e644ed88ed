"""The engine under each variant, against naive minimax over the judge's rules."""

import json
import random
from collections import Counter

import pytest

from tests.tictac.engine import naive
from tests.tictac.engine.naive import O, X
from tests.tictac.engine.test_truth import SHARED
from tictac import Outcome, Player, best_move, judge
from tictac.engine.board import play
from tictac.engine.search.deepening import deepen, seek
from tictac.engine.search.root import analyse
from tictac.engine.search.searcher import Searcher

pytestmark = pytest.mark.slow

FIELDS = [
    *(("freestyle", 6, 4), ("exact", 5, 3), ("exact", 6, 4), ("exact", 8, 5), ("exact", 9, 7)),
    *(("caro", 6, 3), ("caro", 7, 4), ("caro", 8, 5), ("renju", 7, 5), ("renju", 9, 5)),
]
POSITIONS = 12


def positions(variant, size, k):
    rng = random.Random(f"{variant} {size} {k}")
    for _ in range(POSITIONS):
        tiles = naive.tangled_tiles(rng, size, k, variant, free=rng.randint(2, 8))
        for mark in (X, O):
            yield tiles, mark, naive.variant_values(tiles, k, variant, mark)


def sectors(values, wanted):
    return [cell + 1 for cell, value in values.items() if value == wanted] or None


@pytest.mark.parametrize(("variant", "size", "k"), FIELDS)
def test_every_blank_is_graded_as_minimax_does(variant, size, k):
    for tiles, mark, values in positions(variant, size, k):
        best, options = max(values.values()), {"k": k, "variant": variant, "all": True}
        answer = best_move(naive.rows(tiles), mark, **options)
        legal = {
            cell: value for cell, value in values.items() if naive.effect(tiles, k, variant, cell, mark) >= 0
        }
        expected = naive.outcome(best), sectors(legal or values, best)
        assert (answer.outcome, answer.best) == expected, (tiles, mark)
        assert [answer.losing, answer.drawing, answer.winning] == [
            sectors(values, each) for each in (-1, 0, 1)
        ]
        assert answer.sector in answer.best
        for nodes in (1, 10, 100):
            answer = best_move(naive.rows(tiles), mark, nodes=nodes, **options)
            kept = naive.outcome(values[answer.sector - 1])
            assert answer.outcome is None or answer.outcome == kept == naive.outcome(best), (
                tiles,
                mark,
                nodes,
            )
            for value, graded in enumerate((answer.losing, answer.drawing, answer.winning), -1):
                assert {values[sector - 1] for sector in graded or ()} <= {value}


@pytest.mark.parametrize(("variant", "size", "k"), [*FIELDS, ("exact caro", 6, 3), ("exact caro", 8, 5)])
def test_the_pruning_search_proves_only_what_is_so(variant, size, k):
    """These boards would go to the exact solver, so the other search is called directly, and then that."""
    proofs = 0
    for tiles, mark, values in positions(variant, size, k):
        for search in (
            deepen,
            analyse,
            lambda *a: seek(a[0], Outcome.WIN, a[1]),
            lambda *a: seek(a[0], Outcome.LOSS, a[1]),
        ):
            searcher = Searcher(
                bytes(tiles), k, naive.RULES[variant], Player.X if mark == X else Player.O, 3000
            )
            if (found := search(searcher, 3000)).outcome:
                proofs += 1
                assert found.outcome == naive.outcome(max(values.values())), (tiles, mark)
                assert found.outcome == "loss" or values[searcher.sector(found.cell) - 1] == max(
                    values.values()
                )
    assert proofs


def test_the_variants_change_these_positions():
    changed = Counter(
        variant
        for variant, size, k in FIELDS
        for tiles, mark, values in positions(variant, size, k)
        if values != naive.variant_values(tiles, k, "freestyle", mark)
    )
    assert min(changed[variant] for variant in naive.VARIANTS[1:]) >= 5


@pytest.mark.parametrize("strategy", ["search", "classic"])
def test_a_forbidden_move_is_played_only_for_want_of_another(strategy):
    tiles = [100] * 49
    tiles[:6] = X, X, X, 0, X, X
    options = {"variant": "renju", "strategy": strategy}
    assert best_move(naive.rows(tiles), "X", **options).sector == 4
    for seed in range(8):
        assert best_move(naive.rows(naive.put(tiles, 48, 0)), "X", seed=seed, **options).sector == 49
    assert play(naive.rows(tiles), 0, 3, "X", variant="renju")[3:] == ("game_over", "O")


def test_a_forbidden_move_is_not_among_the_best_of_a_lost_position():
    tiles = [100] * 49
    tiles[:6], tiles[42:48] = (X, X, X, 0, X, X), (0, O, O, O, O, 0)
    answer = best_move(naive.rows(tiles), "X", variant="renju", all=True)
    assert (answer.outcome, answer.best, answer.losing) == ("loss", [43, 48], [4, 43, 48])


def test_the_deciding_moves_of_the_tournament_judges_games_are_seen():
    if not (path := SHARED / "truth" / "variants.jsonl").exists():
        pytest.skip("the shared test data lacks variants.jsonl")
    for game in map(json.loads, path.read_text().splitlines()[::3]):
        *before, last = game["moves"]
        tiles = [0] * 225
        for turn, sector in enumerate(before):
            tiles[sector - 1] = (X, O)[turn % 2]
        answer = best_move(naive.rows(tiles), variant=game["variant"], k=5, nodes=300)
        judged = judge(15, [*before, answer.sector], 5, game["variant"])
        assert judged.forbidden is None
        assert (answer.score == 128) == bool(judged.decided_at)
        assert judged.decided_at or game["why"] != "line", last


@pytest.mark.parametrize("variant", naive.VARIANTS)
def test_a_win_that_is_proven_on_a_large_board_is_won(variant):
    """A weak player loses to a stronger one, which never takes a proof back and shows how it will end."""
    rng, won = random.Random(variant), 0
    for _ in range(3):
        moves, claims = rng.sample([97, 98, 99, 112, 113, 114, 127, 128, 129], 2), []
        while not (game := judge(15, moves, 5, variant)).decided_at and len(moves) < 80:
            tiles = [(X, O)[moves.index(at) % 2] if at in moves else 0 for at in range(1, 226)]
            # Each search starts afresh, so a proof that barely fitted one budget may not fit the next.
            nodes = 300 if len(moves) % 2 else 200_000 if claims else 20_000
            answer = best_move(naive.rows(tiles), k=5, variant=variant, nodes=nodes)
            if len(moves) % 2 == 0 and (claims or answer.outcome == "win"):
                ending = judge(15, moves + answer.continuation, 5, variant)
                claims.append((answer.outcome, ending.verdict, ending.decided_at == ending.length))
            moves.append(answer.sector)
        assert set(claims) <= {("win", game.verdict, True)}
        won += len(claims) > 2
    assert won
