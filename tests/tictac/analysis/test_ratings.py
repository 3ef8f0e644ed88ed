import csv
import json
import math

import numpy as np
import pytest

from tictac.analysis import league, ratings, standings
from tictac.analysis.sprt import Sprt
from tictac.analysis.tournament import Tournament
from tictac.errors import InvalidOption
from tictac.records.batches import Batch, Texts

ALTAIR, EZIO, STALE, UNFINISHED = range(4)


def tournament(*results, claimed=None, pairs=None, anchor=None):
    """Each result is two names, a verdict, and how many such games there are."""
    altair, ezio, verdicts = zip(*(game for *game, count in results for _ in range(count)), strict=True)
    batch = Batch(
        altair_name=Texts.of(altair),
        ezio_name=Texts.of(ezio),
        verdict=np.array(verdicts),
        claimed=np.repeat(claimed or -1, [count for *_, count in results] if claimed else len(verdicts)) + 1,
        termination=np.zeros(len(verdicts), int),
        pair=Texts.of(pairs or [None] * len(verdicts)),
    )
    halves = np.array_split(np.arange(batch.count), 2)
    return Tournament((batch.take(rows) for rows in halves if len(rows)), anchor)


def players(*results, **more):
    return standings.players(tournament(*results, **more), {})


def in_turns(one, other, wins, draws, losses):
    """Results in which the two begin by turns."""
    outcomes = [ALTAIR] * wins + [STALE] * draws + [EZIO] * losses
    return [
        (other, one, {ALTAIR: EZIO, EZIO: ALTAIR}.get(verdict, STALE), 1)
        if at % 2
        else (one, other, verdict, 1)
        for at, verdict in enumerate(outcomes)
    ]


def test_a_gomocup_league_gets_its_published_ratings(shared):
    folder = shared / "public/gomocup-ratings"
    found = players(
        *(
            game
            for row in csv.DictReader((folder / "pairs.csv").read_text().splitlines())
            for game in in_turns(
                row["player_a"], row["player_b"], *(int(row[name]) for name in ("wins_a", "draws", "wins_b"))
            )
        )
    )
    expected = list(csv.DictReader((folder / "ratings.csv").read_text().splitlines()))
    assert [(row.games, row.points) for row in found] == [
        (int(row["games"]), float(row["points"])) for row in expected
    ]
    assert {row.player: row.elo for row in found} == pytest.approx(
        {row["player"]: float(row["elo"]) for row in expected}, abs=0.06
    )
    assert found.notices == []


def test_paired_games_get_the_figures_of_fishtest(shared):
    two_games = [(EZIO, ALTAIR), (STALE, ALTAIR), (ALTAIR, ALTAIR), (ALTAIR, STALE), (ALTAIR, EZIO)]
    for line in map(json.loads, (shared / "truth/sprt.jsonl").read_text().splitlines()):
        played = [
            each for each, count in zip(two_games, line["pentanomial"], strict=True) for _ in range(count)
        ]
        games = [("a", "b", one, 1) for one, _ in played] + [("b", "a", other, 1) for _, other in played]
        found = tournament(*games, pairs=[str(number % 7) for number in range(len(played))] * 2)
        [row] = standings.pairs(found, "a", Sprt(line["elo0"], line["elo1"]))
        assert row.pentanomial == line["pentanomial"]
        assert (row.llr, row.elo) == (
            pytest.approx(line["llr"], abs=0.002),
            pytest.approx(line["elo"], abs=0.1),
        )
        assert row.los == pytest.approx(line["los"], abs=0.005)
        assert row.sprt == ("H1" if line["llr"] > 2.944 else "H0" if line["llr"] < -2.944 else None)
        widths = [
            row.elo_high - row.elo,
            *(each.elo_high - each.elo_low for each in standings.players(found, {})),
        ]
        assert widths == pytest.approx([line["half_width"]] * 3, rel=0.05)


def test_a_game_without_its_partner_is_in_no_pair():
    games = ("a", "b", ALTAIR, 3), ("b", "a", ALTAIR, 1), ("b", "a", EZIO, 2), ("a", "c", ALTAIR, 1)
    found = standings.pairs(tournament(*games, pairs=list("1231441")), "a")
    assert {row.games: row.pentanomial for row in found} == {6: None, 1: None}
    [row, _] = standings.pairs(tournament(*games, pairs=list("1231241")), "a", sort=[("games", True)])
    assert (row.games, row.pentanomial) == (6, [0, 0, 1, 0, 1])


def logistic(elo):
    return 1 / (1 + 10 ** (-elo / 400))


def naive_ratings(scores):
    """Zermelo's iteration, given each player's expected score against each other."""
    odds = np.ones(len(scores))
    for _ in range(300):
        odds = (scores.sum(axis=1) - 0.5) / ((1 / (odds[:, None] + odds)).sum(axis=1) - 0.5 / odds)
    return 400 * (np.log10(odds) - np.log10(odds).mean())


@pytest.mark.parametrize(
    ("count", "games", "drawish", "starts", "advantage", "lopsided"),
    [
        (2, 100, 0, 0.5, 0, 0),
        (2, 400, 0.1, 0.9, 110, 0),
        (2, 200, 0.3, 0.5, 50, 400),
        (8, 10, 0, 0.5, 0, 0),
        (8, 10, 0.4, 0.8, 150, 0),
        (6, 40, 0.2, 0.9, 250, 0),
        (6, 20, 0.5, 0.5, 100, 400),
        (12, 30, 0.8, 0.7, 60, 0),
    ],
)
def test_intervals_hold_the_true_rating_95_times_in_100(count, games, drawish, starts, advantage, lopsided):
    """The lower number `starts` that share of the games. Lopsided openings are played from both sides."""
    chance, (first, second) = np.random.default_rng(count), np.triu_indices(count, 1)
    sides = np.where(np.arange(games) < starts * games, 1, -1)
    held, held_by_pairs = [], []
    for _ in range(1200 // count):
        strengths = chance.normal(0, 100, count)
        leads = strengths[:, None] - strengths
        truth = np.mean(
            [logistic(leads + a * advantage + b * lopsided) for a in (1, -1) for b in (1, -1)], axis=0
        )
        openings = np.tile(chance.choice([-lopsided, lopsided], (len(first), games // 2)), 2)
        expected = logistic(leads[first, second, None] + sides * (advantage + openings))
        draw, luck = drawish * np.minimum(expected, 1 - expected), chance.random(expected.shape)
        outcomes = (luck > expected - draw).astype(int) + (luck > expected + draw)
        results = [
            [(outcomes[:, sides == side] == each).sum(axis=1) for each in range(3)] for side in (1, -1)
        ]
        half_points = 4 - outcomes[:, : games // 2] - outcomes[:, games // 2 :]
        paired = [(half_points == each).sum(axis=1) * bool(lopsided) for each in range(5)]
        meetings = ratings.Meetings(first, second, np.array(results), np.array(paired))
        rated = ratings.rate(meetings, count)
        held += list(abs(rated.elo - naive_ratings(truth)) <= rated.margin)
        lead, margin = ratings.lead_of(*ratings.compare(meetings))
        held_by_pairs += list(abs(lead - 400 * np.log10(truth / truth.T)[first, second]) <= margin)
    assert 0.925 < np.mean(held) < 0.975
    assert 0.925 < np.mean(held_by_pairs) < 0.99  # a few games allow only a few scores


def test_equal_players_are_level_though_one_nearly_always_begins():
    games = [("a", "b", ALTAIR, 585), ("a", "b", EZIO, 288), ("a", "b", STALE, 127)]
    games = [(*game, 9 * count) for *game, count in games] + [("b", "a", *game[2:]) for game in games]
    found, [pair] = players(*games), standings.pairs(tournament(*games))
    assert [abs(found[0].elo) < 0.5, abs(pair.elo) < 0.5, abs(pair.los - 0.5) < 0.05] == [True] * 3
    assert found.notices == ["the turns were uneven, so the ratings allow for the first move: 106 Elo"]
    assert pair.elo_high - pair.elo == pytest.approx(found[0].elo_high - found[0].elo_low, rel=0.1)


def test_if_one_always_begins_no_number_of_games_proves_a_small_lead():
    games = ("a", "b", ALTAIR, 7500), ("a", "b", EZIO, 2500)
    found, [pair] = players(*games), standings.pairs(tournament(*games))
    assert (found[0].elo, pair.elo) == (95.4, 190.8)
    assert "always began" in standings.pairs(tournament(*games)).notices[0]
    assert [found[0].elo_low < 0, pair.elo_low < 0, "did not take turns" in found.notices[0]] == [True] * 3


def test_a_player_who_seldom_draws_among_others_who_do_gets_an_interval_to_meeting():
    chance, (first, second) = np.random.default_rng(1), np.triu_indices(4, 1)
    draw = np.where(second == 3, 0.05, 0.9)
    odds = np.column_stack([(1 - draw) / 2, draw, (1 - draw) / 2])
    results = (chance.multinomial(30, odds, (2, 6)).swapaxes(1, 2) for _ in range(500))
    rated = [ratings.rate(ratings.Meetings(first, second, each, np.zeros((5, 6))), 4) for each in results]
    held = np.mean([abs(each.elo) <= each.margin for each in rated], axis=0)
    assert held == pytest.approx([0.95] * 4, abs=0.03)


def test_a_score_of_three_in_four_is_191_points_whatever_the_first_move_is_worth():
    found = tournament(
        ("a", "b", ALTAIR, 35),
        ("a", "b", STALE, 5),
        ("b", "a", EZIO, 20),
        ("b", "a", STALE, 5),
        ("b", "a", ALTAIR, 15),
    )
    [pair], (best, worst) = (
        standings.pairs(found),
        standings.players(found, {"a": standings.PlayQuality(0.5, 0.9)}),
    )
    assert (pair.player, pair.wins, pair.draws, pair.losses, pair.elo) == ("a", 55, 10, 15, 190.8)
    assert (best.elo, worst.elo, best.mistakes_per_game, worst.accuracy) == (95.4, -95.4, 0.5, None)
    assert (best.altair_score, best.ezio_score, worst.ezio_score) == (0.9375, 0.5625, 0.0625)
    assert pair.elo_high - pair.elo == pytest.approx(2 * (best.elo_high - best.elo), rel=0.05)
    assert [(row.player, row.elo, row.wins) for row in standings.pairs(found, "b")] == [("b", -190.8, 15)]


def test_an_anchor_is_certain_and_the_others_are_measured_from_it():
    games = *in_turns("a", "b", 30, 0, 10), *in_turns("b", "c", 30, 0, 10), *in_turns("x", "y", 6, 0, 2)
    a, b, c, x, _ = players(*games, anchor=("c", 1000))
    assert [(row.elo, row.elo_high - row.elo) for row in (a, b, c)] == [
        (1381.7, pytest.approx(math.sqrt(2) * (b.elo_high - b.elo), abs=0.3)),
        (1190.8, pytest.approx(124, abs=1)),  # 1.96 × 173.7 / √(40 × ¾ × ¼)
        (1000, 0),
    ]
    assert x.elo == 95.4
    with pytest.raises(InvalidOption, match="must name a player"):
        players(*games, anchor=("nobody", 0))


def test_pairs_are_sorted_and_cut_before_they_are_records():
    found = tournament(*(each for n in range(1, 6) for each in in_turns(f"p{n}", "q", 2 * n, 0, 2)))
    rows = standings.pairs(found, sort=[("games", True)], limit=2)
    assert ([row.games for row in rows], rows.total) == ([12, 10], 5)
    assert [row.player for row in standings.pairs(found, sort=[("player", True)], limit=1)] == ["p5"]


def test_a_long_chain_of_players_converges():
    found = players(*(game for n in range(300) for game in in_turns(str(n), str(n + 1), 3, 0, 1)))
    assert np.diff([row.elo for row in found]) == pytest.approx(-400 * math.log10(3), abs=0.15)


def test_perfect_scores_and_groups_that_never_met_get_finite_ratings_and_a_word():
    games = *in_turns("ace", "b", 10, 0, 0), *in_turns("b", "c", 0, 4, 0), *in_turns("x", "y", 3, 0, 1)
    found = players(*games)
    assert ([row.group for row in found], found[0].player) == ([1, 1, 1, 2, 2], "ace")
    assert 200 < found[0].elo < 600
    assert (found[3].elo, found[3].group) == (95.4, 2), "the prior stays out of a group that needs none"
    assert sum(row.elo for row in found[:3]) == pytest.approx(0, abs=0.2)
    assert ["2 groups" in found.notices[0], found.notices[1].startswith("ace won every game,")] == [
        True,
        True,
    ]
    assert standings.pairs(tournament(*games)).notices[0].startswith("every game was won by ace against b,")


def test_only_games_between_two_named_players_with_a_result_count():
    found = players(
        ("a", "a", ALTAIR, 2),
        ("a", None, ALTAIR, 3),
        ("a", "b", UNFINISHED, 4),
        ("a", "b", UNFINISHED, 5),
        ("a", "b", ALTAIR, 6),
        claimed=[-1, -1, -1, EZIO, EZIO],
    )
    assert [(row.player, row.wins, row.losses) for row in found] == [("a", 6, 5), ("b", 5, 6)]
    *left_out, disputed, _ = found.notices
    assert [notice.split()[2] for notice in left_out] == ["3", "2", "4"]
    assert disputed.startswith("6 games are disputed")
    assert standings.pairs(tournament(("a", "a", ALTAIR, 1))) == []


def test_a_group_too_large_for_its_matrix_gets_nearly_the_same_intervals(monkeypatch):
    first, second = np.triu_indices(60, 1)
    results = np.random.default_rng(0).multinomial(2, [0.4, 0.2, 0.4], (2, len(first))).swapaxes(1, 2)
    meetings = ratings.Meetings(first, second, results, np.zeros((5, len(first))))
    exact = [ratings.rate(meetings, 60, anchor).margin for anchor in (None, 7)]
    monkeypatch.setattr(league, "MAX_EXACT_GROUP", 10)
    assert np.ravel([ratings.rate(meetings, 60, anchor).margin for anchor in (None, 7)]) == pytest.approx(
        np.ravel(exact), rel=0.03
    )


def test_the_sequential_test_counts_games_without_a_partner():
    paired = ("a", "b", ALTAIR, 200), ("b", "a", EZIO, 100), ("b", "a", ALTAIR, 100)
    lost = ("a", "b", EZIO, 150), ("b", "a", ALTAIR, 150)
    found = tournament(*paired, *lost, pairs=[*map(str, range(200))] * 2 + [None] * 300)
    [row] = standings.pairs(found, "a", Sprt(0, 20))
    assert (row.pentanomial, round(row.elo), row.sprt) == ([0, 0, 100, 0, 100], -50, "H0")


def test_equal_players_are_level_though_the_first_move_nearly_always_wins():
    games = ("a", "b", ALTAIR, 171), ("a", "b", EZIO, 9), ("b", "a", ALTAIR, 19), ("b", "a", EZIO, 1)
    [pair] = standings.pairs(tournament(*games))
    assert abs(pair.elo) < 3
