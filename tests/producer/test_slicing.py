"""Ranges, globs, sorting, and questions by player, against the same done record by record."""

import json
import random
from collections import Counter, defaultdict
from contextlib import closing
from fnmatch import fnmatchcase
from statistics import mean

import pytest

from tests.conftest import slow
from tests.support.deployment import Deployment
from tests.support.naive import random_games
from tictac_db.queries import scan, sorting
from tictac_producer import InvalidOption

FILES = ["day1/a.jsonl", "day1/b[1].jsonl", "day2/a.jsonl", "day10/A+.jsonl"]
FILTERS = [
    ({"length": "5..8"}, lambda game: 5 <= game.length <= 8),
    ({"length": (None, 6)}, lambda game: game.length <= 6),
    ({"length": 9, "decided_at": "..7"}, lambda game: game.length == 9 and (game.decided_at or 99) <= 7),
    ({"decided_at": range(8, 10)}, lambda game: game.decided_at in (8, 9)),
    (
        {"tag": ["elo>=900", "elo<1100.5"]},
        lambda game: game.tags["elo"] != "n/a" and 900 <= int(game.tags["elo"]) <= 1100,
    ),
    ({"tag": "date<=2026-03-04"}, lambda game: game.tags["date"] < "2026-03-05"),
    ({"tag": "date>2026.03.04T13:00+01:00"}, lambda game: game.tags["date"] > "2026-03-04T12:00:00"),
    (
        {"disputed": True},
        lambda game: game.claimed not in (None, game.verdict) and game.verdict != "Unfinished",
    ),
    ({"disputed": False, "verdict": "Ezio"}, lambda game: game.verdict == "Ezio"),
    ({"file": "day1/b[1].jsonl"}, lambda game: game.file == FILES[1]),
    ({"file": "day?"}, lambda game: game.file != FILES[3]),
    *(
        ({"file": glob}, lambda game, glob=glob: fnmatchcase(game.file, glob))
        for glob in ("*/a.*", "day[!1]/*", "*[A-C]+*")
    ),
]


@pytest.fixture(scope="module", params=["sqlite", slow("postgresql")])
def client(request, tmp_path_factory):
    url = request.getfixturevalue("postgres").new_database() if request.param == "postgresql" else None
    chance = random.Random(1)
    with closing(Deployment(tmp_path_factory.mktemp("slicing"), url, CHUNK_RECORDS=45)) as site:
        for seed, name in enumerate(FILES):
            records = [
                {
                    "size": size,
                    "moves": moves,
                    "altair": chance.choice("abc"),
                    "ezio": chance.choice("abc"),
                    "winner": chance.choice(["Altair", "Ezio", "Stale", None]),
                    "elo": chance.choice(["n/a", *range(800, 1300, 50)]),
                    "rank": chance.randrange(20),
                    "date": f"2026-03-0{chance.randint(1, 7)}T{chance.randint(10, 15)}:00:00",
                }
                for size, moves in random_games(60, seed, sizes=(3,))
            ]
            site.write(name, "\n".join(map(json.dumps, records)))
        site.run("submit", "day1", "day2", "day10", "--review")
        yield site.client


@pytest.fixture(autouse=True)
def in_small_pieces(monkeypatch):
    monkeypatch.setattr(scan, "BLOCKS_PER_QUERY", 2)
    monkeypatch.setattr(sorting, "FIRST_WINDOW", 50)
    monkeypatch.setattr(sorting, "WINDOW_RECORDS", 70)


def test_filters_select_games_and_their_mistakes(client):
    games, mistakes = list(client.games()), list(client.mistakes())
    for filters, holds in FILTERS:
        expected = list(filter(holds, games))
        assert 0 < len(expected) < len(games), filters
        assert list(client.games(**filters)) == expected, filters
        assert client.games(**filters).count() == len(expected), filters
        places = {(game.file, game.game) for game in expected}
        theirs, found = (
            [each for each in mistakes if (each.file, each.game) in places],
            client.mistakes(**filters),
        )
        assert (list(found), found.count()) == (theirs, len(theirs)), filters
        assert found.page(5, found.page(7).next).records == theirs[7:12], filters


def test_an_opponent_narrows_a_player_s_games_and_mistakes(client):
    games = {(game.file, game.game): game for game in client.games()}
    met = list(client.pairs())
    assert met
    for pair in met:
        both = {"opponent": pair.player, "player": pair.opponent}
        between = [game for game in games.values() if {game.altair_name, game.ezio_name} == {*both.values()}]
        assert list(client.games(**both)) == between
        made = [
            each for each in client.mistakes(player=pair.opponent) if games[each.file, each.game] in between
        ]
        assert list(client.mistakes(**both)) == made
        (row,) = client.pairs(**both)
        assert (row.player, row.wins, row.losses) == (pair.opponent, pair.losses, pair.wins)
    with pytest.raises(InvalidOption, match="must differ"):
        client.games(player=pair.player, opponent=pair.player)


def test_a_player_has_games_on_both_sides_but_only_their_own_mistakes(client):
    games = {(game.file, game.game): game for game in client.games()}
    made = defaultdict(list)
    for each in client.mistakes():
        made[getattr(games[each.file, each.game], f"{each.side.lower()}_name")].append(each)
    by_player, standings = client.stats(by="player"), {row.player: row for row in client.players()}
    for row, counted in zip(by_player, client.mistakes(by="player"), strict=True):
        own = [game for game in games.values() if row.player in (game.altair_name, game.ezio_name)]
        assert list(client.games(player=row.player)) == own
        assert (row.games, row.mean_length) == (len(own), round(mean(game.length for game in own), 2))
        assert list(client.mistakes(player=row.player)) == made[row.player]
        kinds = Counter(f"{each.outcome_before}_to_{each.outcome_after}" for each in made[row.player])
        assert counted.as_dict() == {
            "player": row.player,
            "mistakes": kinds.total(),
            **kinds,
            "losing": 0,
            "missed_win": 0,
        }
        turns = sum((game.altair_name, game.ezio_name).count(row.player) for game in own)
        assert standings[row.player].mistakes_per_game == round(len(made[row.player]) / turns, 3)
    assert [row.player for row in by_player] == ["a", "b", "c"]


def test_mistakes_are_grouped_by_side_and_move(client):
    expected = Counter((each.side, each.move) for each in client.mistakes() if each.move >= 3)
    assert {row.value: row.mistakes for row in client.mistakes(by=["side", "move"], move="3..")} == expected


@pytest.mark.parametrize("by", ["opening", "verdict", "file", "claimed"])
def test_mean_lengths(client, by):
    for filters in ({}, {"verdict": "Altair"}):
        lengths = defaultdict(list)
        for game in client.games(**filters):
            lengths[getattr(game, by)].append(game.length)
        assert {row.value: row.mean_length for row in client.stats(by=by, **filters)} == {
            value: round(mean(each), 2) for value, each in lengths.items()
        }


@pytest.mark.parametrize(
    ("sort", "key"),
    [
        ("-length", lambda game: -game.length),
        ("decided_at", lambda game: game.decided_at or 99),
        (["-decided_at", "ezio_name"], lambda game: (-(game.decided_at or 0), game.ezio_name)),
        (["tag:rank", "file"], lambda game: (int(game.tags["rank"]), game.file)),
        ("tag:elo", lambda game: game.tags["elo"]),
    ],
    ids=lambda each: "" if callable(each) else str(each),
)
def test_sorting_is_stable_puts_nulls_last_and_pages(client, sort, key):
    expected, found = sorted(client.games(size=3), key=key), client.games(size=3, sort=sort)
    assert list(found) == expected
    assert list(client.games(sort=sort, limit=3)) == expected[:3]
    assert found.page(20, found.page(20, found.page(20).next).next).records == expected[40:60]


def test_summaries_sort_and_become_frames(client):
    rows = client.stats(by="opening", sort=["-games", "opening"], limit=4)
    assert rows == sorted(client.stats(by="opening"), key=lambda row: -row.games)[:4]
    assert rows.to_arrow().to_pylist() == [row.as_dict() for row in rows]
    assert client.players().to_pandas()["elo"].tolist() == [row.elo for row in client.players()]


@pytest.mark.parametrize(
    "query",
    [
        {"length": "9..5"},
        {"length": "long"},
        {"length": ".."},
        {"tag": "elo>high"},
        {"sort": "moves"},
        {"disputed": "no"},
    ],
    ids=str,
)
def test_what_cannot_be_asked_is_named(client, query):
    with pytest.raises(InvalidOption, match=f"^{next(iter(query))} "):
        client.games(**query)


def test_a_job_stands_for_its_number(client):
    [job] = client.jobs()
    assert client.status(job) == client.wait(job) == client.retry(job) == job
    assert client.games(job).count() == client.stats([job])[0].games == job.verdicts
    assert client.show(job).job == job.job
