import random
import statistics
from functools import cache

import numpy as np
import pytest

from benchmarks.engine.reviewing import tournament_games
from tests.tictac.engine import naive
from tests.tictac.engine.naive import X
from tictac import Verdict, best_move, judge
from tictac.engine.review.mistakes import review
from tictac.records import REVIEWS
from tictac.records.batches import Batch, Lists

pytestmark = pytest.mark.slow

PROVEN, LOSING, MISSED_WIN = range(3)
ACCURACY = REVIEWS.fields["altair_accuracy"]


def batch_of(games, variant="freestyle", **columns):
    """The columns that a review takes, for (size, k, sectors) games. A further column may be one number."""
    judged = [judge(size, sectors, k, variant) for size, k, sectors in games]
    rows = [(each.size, each.k, list(Verdict).index(each.verdict), each.decided_at or 0) for each in judged]
    names = ("size", "k", "verdict", "decided_at")
    batch = Batch(zip(names, np.array(rows, np.int16).reshape(-1, 4).T, strict=True))
    for name, values in (columns | {"variant": naive.VARIANTS.index(variant)}).items():
        batch[name] = np.broadcast_to(values, len(games))
    return Batch(batch, moves=Lists.of([sectors for *_, sectors in games]))


def rows_of(batch, names):
    return list(zip(*(batch[name].tolist() for name in names.split()), strict=True))


def proven(found):
    """A review's proven mistakes as (game, move, played, better, before, after), with outcomes from 0."""
    rows = rows_of(found.mistakes, "game move played better outcome_before outcome_after kind")
    return [(*row, before - 1, after - 1) for *row, before, after, kind in rows if kind == PROVEN]


def mistakes(games, nodes=0, variant="freestyle"):
    return proven(review(batch_of(games, variant, nodes=nodes)))


def story(game, **columns):
    """One game's `lost_at` and continuation, and the kind and the better sector of each mistake, by move."""
    found = review(batch_of([game], **columns))
    slips = {move: (kind, better) for move, kind, better in rows_of(found.mistakes, "move kind better")}
    return *rows_of(found.games, "lost_at continuation")[0], slips


def random_games(size, k, count):
    rng, area = random.Random(f"{size} {k}"), size * size
    lengths = [rng.choice((area, rng.randint(1, area))) for _ in range(count)]
    return [(size, k, rng.sample(range(1, area + 1), length)) for length in lengths]


def replay(size, k, sectors):
    """The board and the mover before each move that is part of the game."""
    tiles, mark = (0,) * size * size, X
    for move, sector in enumerate(sectors, 1):
        yield move, tiles, mark, sector - 1
        if naive.completes(tiles, k, sector - 1, mark):
            return
        tiles, mark = naive.put(tiles, sector - 1, mark), naive.other(mark)


@cache
def naive_outcomes(tiles, k, mark):
    return {cell: naive.sign(value) + 1 for cell, value in naive.line_values(tiles, k, mark).items()}


def test_every_3x3_game_agrees_with_minimax():
    games, expected, keeping = [], [], []

    def extend(tiles, mark, sectors, slips):
        outcomes = naive_outcomes(tiles, 3, mark)
        best = max(outcomes.values())
        for cell, kept in outcomes.items():
            so_far = [*slips, (len(sectors) + 1, cell + 1, best, kept, outcomes)] if kept < best else slips
            if len(outcomes) == 1 or (kept == 2 and naive.completes(tiles, 3, cell, mark)):
                expected.extend((len(games), *slip[:4]) for slip in so_far)
                keeping.extend(slip[4] for slip in so_far)
                games.append(([*sectors, cell + 1], len(sectors) + 1 if kept == 2 else 0))
            else:
                extend(naive.put(tiles, cell, mark), naive.other(mark), [*sectors, cell + 1], so_far)

    extend((0,) * 9, X, [], [])
    assert len(games) == 255_168
    moves, decided_at = zip(*games, strict=True)
    threes, decided_at = np.full(len(games), 3, np.int16), np.array(decided_at, np.int16)
    columns = {"size": threes, "k": threes, "variant": 0 * threes, "decided_at": decided_at}
    found = review(Batch(columns, verdict=np.where(decided_at, 1 - decided_at % 2, 2), moves=Lists.of(moves)))
    game, move, played, better, before, after = map(list, zip(*proven(found), strict=True))
    last_slips = {number: at for number, at, *_ in expected if decided_at[number]}
    assert found.games["lost_at"].tolist() == [last_slips.get(number, 0) for number in range(len(games))]
    assert list(zip(game, move, played, before, after, strict=True)) == expected
    assert [outcomes[sector - 1] for outcomes, sector in zip(keeping, better, strict=True)] == before


@pytest.mark.parametrize(("size", "k"), [(4, 3), (4, 4), (5, 4), (5, 5), (6, 5)])
def test_endgames_agree_with_minimax(size, k):
    games = random_games(size, k, 40)
    found = {(game, move): rest for game, move, *rest in mistakes(games, 4000)}
    checked = 0
    for number, game in enumerate(games):
        for move, tiles, mark, cell in replay(*game):
            if tiles.count(0) <= 7 and len(game[2]) >= size * size - 7:
                outcomes = naive_outcomes(tiles, k, mark)
                best, checked = max(outcomes.values()), checked + 1
                if outcomes[cell] == best:
                    assert (number, move) not in found
                else:
                    played, better, before, after = found[number, move]
                    assert (played, outcomes[better - 1], before, after) == (
                        cell + 1,
                        best,
                        best,
                        outcomes[cell],
                    )
    assert checked


def searched_outcome(tiles, k, mark, cell):
    """What playing the cell comes to, by `best_move`."""
    reply = best_move(naive.rows(naive.put(tiles, cell, mark)), naive.other(mark), k=k, nodes=10**7)
    return 2 - naive.OUTCOMES.index(reply.outcome)


@pytest.mark.parametrize(("size", "k", "count"), [(4, 3, 60), (4, 4, 60), (5, 4, 6)])
def test_whole_games_agree_with_the_search(size, k, count):
    games = random_games(size, k, count)
    found = mistakes(games, nodes=10**7)
    betters = {(game, move): better for game, move, _, better, _, _ in found}
    expected = []
    for number, game in enumerate(games):
        before = 2 if k == 3 else 1
        for move, tiles, mark, cell in replay(*game):
            if (after := searched_outcome(tiles, k, mark, cell)) < before:
                better = betters[number, move]
                assert searched_outcome(tiles, k, mark, better - 1) == before
                expected.append((number, move, cell + 1, better, before, after))
            before = 2 - after
    assert found == expected != []


def test_a_small_budget_lists_fewer_mistakes_but_no_others():
    games = random_games(5, 4, 12)
    *fewer, complete = (
        {row[:3] + row[4:] for row in mistakes(games, nodes)} for nodes in (1, 10, 200, 10**6)
    )
    assert all(set() < few < complete for few in fewer)


def test_an_ignored_four_in_gomoku_is_a_mistake():
    # Ezio has an open three, and wastes the move that would have won; Altair then makes an open four.
    game = [113, 33, 114, 34, 1, 35, 115, 225, 116, 112, 117]
    by_move = {move: rest for _, move, *rest in mistakes([(15, 5, game)], 5000)}
    assert by_move[8] in ([225, 32, 2, 0], [225, 36, 2, 0])


def test_a_game_is_reviewed_the_same_in_any_company():
    games = [
        game for size, k in [(3, 3), (9, 5), (4, 4), (5, 4), (4, 3)] for game in random_games(size, k, 4)
    ]
    games = random.Random(0).sample(games * 2, 2 * len(games))
    alone = [(number, *row[1:]) for number, game in enumerate(games) for row in mistakes([game], 3000)]
    assert mistakes(games, 3000) == alone


def test_moves_after_the_win_are_no_mistakes():
    won = [1, 4, 2, 5, 3]
    assert mistakes([(3, 3, [*won, 7, 8, 9, 6])]) == mistakes([(3, 3, won)]) != []


def test_no_games_have_no_mistakes():
    assert mistakes([]) == []


@pytest.mark.parametrize(
    ("variant", "size", "k"),
    [("exact", 4, 3), ("caro", 4, 3), ("exact", 5, 4), ("caro", 6, 4), ("renju", 6, 5)],
)
def test_endgames_agree_with_minimax_under_the_variants(variant, size, k):
    rng, area, checked = random.Random(variant), size * size, 0
    games = [(size, k, rng.sample(range(1, area + 1), area)) for _ in range(400)]
    games = [game for game in games if (judge(size, game[2], k, variant).decided_at or 0) > area - 6][:8]
    found = review(batch_of(games, variant, nodes=10_000))
    slips = {(game, move): rest for game, move, _, *rest in proven(found)}
    for number, (_, _, sectors) in enumerate(games):
        tiles, last_slip = (0,) * area, None
        for turn, sector in enumerate(sectors[: judge(size, sectors, k, variant).decided_at]):
            mark = (X, naive.O)[turn % 2]
            if area - turn <= 7:
                values = naive.variant_values(tiles, k, variant, mark)
                best, kept = max(values.values()), values[sector - 1]
                better, *change = slips.get((number, turn + 1), (None,))
                assert change == ([best + 1, kept + 1] if kept < best else [])
                if better:
                    assert values[better - 1] == best
                    last_slip, checked = turn + 1, checked + 1
            tiles = naive.put(tiles, sector - 1, mark)
        assert last_slip in (None, found.games["lost_at"][number])
    assert checked


@pytest.mark.parametrize("game", [(4, 3, [6, 1, 7, 5, 8]), (5, 3, [13, 1, 14, 12, 15])])
def test_a_game_that_is_lost_from_the_start_is_lost_at_the_losers_first_move_and_by_no_mistake(game):
    lost_at, _, slips = story(game)
    assert (lost_at, slips) == (2, {})


def assert_wins(game, lost_at, line):
    size, k, sectors = game
    ending = judge(size, sectors[:lost_at] + line, k)
    assert (ending.verdict, ending.decided_at) == (("Altair", "Ezio")[lost_at % 2], ending.length)


def test_the_story_of_a_gomoku_game():
    # Altair overlooks his five at move 9, and Ezio blocks it. Then Ezio ignores the centre.
    game = 15, 5, [1, 225, 2, 211, 3, 15, 4, 120, 61, 5, 113, 218, 114, 106, 115, 166, 116, 112, 117]
    lost_at, line, slips = story(game, nodes=20_000)
    assert slips[9][1] == 5
    assert lost_at in (12, 14, 16)
    assert slips[lost_at][1] not in (0, *game[2][:lost_at])
    assert_wins(game, lost_at, line)


def test_a_missed_block_of_a_four_is_the_losing_move():
    game = 15, 5, [1, 113, 2, 170, 3, 57, 4, 222, 5]
    assert story(game, nodes=5000) == (8, [5], {8: (LOSING, 5)})


@pytest.mark.parametrize(("size", "k"), [(6, 4), (9, 5), (15, 5)])
def test_every_lost_game_has_the_move_that_lost_it(size, k):
    games = [game for game in random_games(size, k, 12) if judge(size, game[2], k).decided_at]
    found = review(batch_of(games, nodes=2000))
    rows = rows_of(found.mistakes, "game move kind outcome_before outcome_after")
    fatal = {(game, move) for game, move, *_, after in rows if after == 1}
    lost = set(enumerate(found.games["lost_at"].tolist()))
    assert {(game, move) for game, move, kind, *_ in rows if kind == LOSING} <= lost <= fatal
    assert all(
        (kind == LOSING, kind == MISSED_WIN) == (not before, not after) for *_, kind, before, after in rows
    )


@pytest.mark.parametrize(
    ("game", "lost_at"),
    [
        ((3, 3, [1, 2]), 2),
        ((3, 3, [1, 2, 5]), 2),
        ((3, 3, [1, 5]), 0),
        ((4, 3, [6]), 0),  # lost, but before the loser's first move
        ((15, 5, [17, 113, 18, 170, 19, 57]), 6),
        ((15, 5, [17, 113, 18, 170, 19, 57, 20]), 6),
        ((15, 5, [113, 114]), 0),
    ],
)
def test_a_resigned_game_has_its_losing_move_if_its_last_position_is_proven_lost(game, lost_at):
    found, line, slips = story(game, nodes=2000, claimed=1)
    assert (found, lost_at in slips) == (lost_at, lost_at > 0)
    if lost_at and game[0] > 4:
        assert_wins(game, lost_at, line)
    assert story(game, nodes=2000)[:2] == story(game, nodes=2000, claimed=2)[:2] == (0, [])


@pytest.mark.parametrize("game", [(3, 3, [1, 2, 5, 3, 9]), (15, 5, [1, 113, 2, 170, 3, 57, 4, 222, 5])])
def test_moves_of_the_book_are_nobodys_mistake_and_count_in_no_accuracy(game):
    lost_at, _, slips = story(game, nodes=2000)
    assert list(slips) == [lost_at]
    assert story(game, nodes=2000, book=lost_at)[::2] == (lost_at, {})
    assert list(story(game, nodes=2000, book=lost_at - 1)[2]) == [lost_at]
    found = review(batch_of([game] * 3, nodes=2000, book=[0, lost_at, len(game[2])]))
    accuracies = [
        list(map(ACCURACY.decode, row)) for row in rows_of(found.games, "altair_accuracy ezio_accuracy")
    ]
    assert accuracies[0][1] < 0.5
    assert accuracies[1:] == [[1, 1 if lost_at + 1 < len(game[2]) else None], [None, None]]


def test_every_decisive_tournament_game_is_lost_long_before_its_end():
    if not (games := tournament_games()):
        pytest.skip("the shared test data lacks the Gomocup games")
    found = rows_of(review(batch_of(games, nodes=40_000)).games, "lost_at continuation")
    for game, (lost_at, line) in zip(games, found, strict=True):
        assert (len(game[2]) - lost_at) % 2
        assert_wins(game, lost_at, line)
    early = [len(game[2]) - lost_at for game, (lost_at, _) in zip(games, found, strict=True)]
    assert min(early) >= 3
    assert statistics.median(early) >= 15


def classic_game(size, k, seed):
    tiles, sectors = (0,) * size * size, []
    while not sectors or judge(size, sectors, k).verdict == "Unfinished":
        sectors.append(best_move(naive.rows(tiles), k=k, strategy="classic", seed=seed).sector)
        tiles = naive.put(tiles, sectors[-1] - 1, (naive.O, X)[len(sectors) % 2])
    return size, k, sectors


def test_a_move_that_holds_out_outlasts_the_one_played():
    """The budget is too small to solve these endgames, so that the move has to come from a search."""
    checked = 0
    for size, k, sectors in (classic_game(5, 4, seed) for seed in range(200)):
        lost_at, _, slips = story((size, k, sectors), nodes=1)
        kind, holds_out = slips.get(lost_at, (None, 0))
        if kind == LOSING and holds_out and size * size - lost_at < 9:
            _, tiles, mark, cell = list(replay(size, k, sectors))[lost_at - 1]
            values = naive.line_values(tiles, k, mark)
            assert values[holds_out - 1] > values[cell], sectors
            checked += 1
    assert checked > 5
