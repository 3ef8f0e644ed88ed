import csv
import math

import numpy as np
import pytest

from tictac.analysis import ratings
from tictac.analysis.standings import Tournament
from tictac.records.batches import Batch, Texts

ALTAIR, EZIO, STALE, UNFINISHED = range(4)


def tournament(*results):
    """Each result is two names, a verdict, how many such games there are, and perhaps a claim."""
    games = [
        (one, other, verdict, *claim, -1)[:4]
        for one, other, verdict, count, *claim in results
        for _ in range(count)
    ]
    altair, ezio, verdicts, claims = zip(*games, strict=True)
    batch = Batch(
        altair_name=Texts.of(altair),
        ezio_name=Texts.of(ezio),
        verdict=np.array(verdicts),
        claimed=np.array(claims) + 1,
    )
    return Tournament(batch.take(rows) for rows in np.array_split(np.arange(batch.count), 2) if len(rows))


def test_a_gomocup_league_gets_its_published_ratings(shared):
    folder = shared / "public/gomocup-ratings"
    results = [
        (row["player_a"], row["player_b"], verdict, int(row[column]))
        for row in csv.DictReader((folder / "pairs.csv").read_text().splitlines())
        for verdict, column in enumerate(("wins_a", "wins_b", "draws"))
    ]
    found = tournament(*results).players({})
    expected = list(csv.DictReader((folder / "ratings.csv").read_text().splitlines()))
    assert [(row.games, row.points) for row in found] == [
        (int(row["games"]), float(row["points"])) for row in expected
    ]
    assert {row.player: row.elo for row in found} == pytest.approx(
        {row["player"]: float(row["elo"]) for row in expected}, abs=0.06
    )
    assert found.notices == []


@pytest.mark.parametrize(
    ("players", "games", "drawish"), [(2, 100, 0), (8, 10, 0), (8, 10, 0.4), (12, 30, 0.8)]
)
def test_intervals_hold_the_true_rating_95_times_in_100(players, games, drawish):
    chance, (first, second) = np.random.default_rng(players), np.triu_indices(players, 1)
    held, held_by_pairs = [], []
    for _ in range(2400 // players):
        truth = chance.normal(0, 120, players)
        truth -= truth.mean()
        expected = 1 / (1 + 10 ** ((truth[second] - truth[first]) / 400))
        draw = drawish * 2 * np.minimum(expected, 1 - expected)
        results = chance.multinomial(
            games, np.column_stack([expected - draw / 2, draw, 1 - expected - draw / 2])
        )
        matches = ratings.Matches(first, second, *results.T)
        rated = ratings.rate(matches, players)
        held += list(abs(rated.elo - truth) <= rated.margin)
        leads, margins, _ = ratings.compare(matches)
        held_by_pairs += list(abs(leads - truth[first] + truth[second]) <= margins)
    assert 0.935 < np.mean(held) < 0.965
    assert 0.935 < np.mean(held_by_pairs) < 0.99  # a few games allow only a few scores


def test_a_player_who_seldom_draws_among_others_who_do_gets_an_interval_to_match():
    chance, (first, second) = np.random.default_rng(1), np.triu_indices(4, 1)
    draw = np.where(second == 3, 0.05, 0.9)
    odds = np.column_stack([(1 - draw) / 2, draw, (1 - draw) / 2])
    rated = [
        ratings.rate(ratings.Matches(first, second, *chance.multinomial(60, odds).T), 4) for _ in range(600)
    ]
    held = np.mean([abs(each.elo) <= each.margin for each in rated], axis=0)
    assert held == pytest.approx([0.95] * 4, abs=0.025)


def test_a_score_of_three_in_four_is_191_points():
    found = tournament(
        ("a", "b", ALTAIR, 30),
        ("b", "a", ALTAIR, 10),
        ("b", "a", EZIO, 15),
        ("a", "b", STALE, 10),
        ("b", "a", EZIO, 10),
        ("a", "b", EZIO, 5),
    )
    [pair], (best, worst) = found.pairs(), found.players({"a": 0.5})
    assert (pair.player, pair.wins, pair.draws, pair.losses, pair.elo) == ("a", 55, 10, 15, 190.8)
    assert pair.los == round((1 + math.erf(40 / math.sqrt(140))) / 2, 4)
    assert (best.elo, worst.elo, best.mistakes_per_game, worst.mistakes_per_game) == (95.4, -95.4, 0.5, None)
    assert (best.altair_score, best.ezio_score) == (round(35 / 45, 4), round(25 / 35, 4))
    assert pair.elo_high - pair.elo == pytest.approx(2 * (best.elo_high - best.elo), abs=0.3)
    assert [(row.player, row.elo, row.wins) for row in found.pairs("b")] == [("b", -190.8, 15)]


def test_a_long_chain_of_players_converges():
    found = tournament(
        *(
            (str(n), str(n + 1), verdict, count)
            for n in range(300)
            for verdict, count in ((ALTAIR, 3), (EZIO, 1))
        )
    )
    assert np.diff([row.elo for row in found.players({})]) == pytest.approx(-400 * math.log10(3), abs=0.15)


def test_perfect_scores_and_groups_that_never_met_get_finite_ratings_and_a_word():
    found = tournament(
        ("ace", "b", ALTAIR, 9), ("b", "c", STALE, 4), ("x", "y", ALTAIR, 3), ("x", "y", EZIO, 1)
    ).players({})
    assert ([row.group for row in found], found[0].player) == ([1, 1, 1, 2, 2], "ace")
    assert 200 < found[0].elo < 600
    assert (found[3].elo, found[3].group) == (95.4, 2), "the prior stays out of a group that needs none"
    assert sum(row.elo for row in found[:3]) == pytest.approx(0, abs=0.2)
    assert ["2 groups" in found.notices[0], found.notices[1].startswith("ace won or lost")] == [True, True]


def test_only_games_between_two_named_players_with_a_result_count():
    found = tournament(
        ("a", "a", ALTAIR, 2),
        ("a", None, ALTAIR, 3),
        ("a", "b", UNFINISHED, 4),
        ("a", "b", UNFINISHED, 5, EZIO),
        ("a", "b", ALTAIR, 6, EZIO),
    ).players({})
    assert [(row.player, row.wins, row.losses) for row in found] == [("a", 6, 5), ("b", 5, 6)]
    *left_out, disputed = found.notices
    assert [notice.split()[2] for notice in left_out] == ["3", "2", "4"]
    assert disputed.startswith("6 games are disputed")
    assert tournament(("a", "a", ALTAIR, 1)).pairs() == []


def test_a_group_too_large_for_its_matrix_gets_nearly_the_same_intervals(monkeypatch):
    first, second = np.triu_indices(60, 1)
    matches = ratings.Matches(
        first, second, *np.random.default_rng(0).multinomial(4, [0.4, 0.2, 0.4], len(first)).T
    )
    exact = ratings.rate(matches, 60).margin
    monkeypatch.setattr(ratings, "MAX_EXACT_GROUP", 10)
    assert ratings.rate(matches, 60).margin == pytest.approx(exact, rel=0.03)
