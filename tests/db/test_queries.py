"""Every shortcut through the tallies must give what filtering and counting the records one by one gives."""

import csv
import io
import json
import random
from collections import Counter, defaultdict
from contextlib import closing

import pytest

from tests.conftest import slow
from tests.support.deployment import Deployment
from tests.support.naive import archive_text, naive_judge, random_games
from tictac_db.queries import scan
from tictac_producer import InvalidOption, NotFound, VerdictRecord
from tictac_producer.output.export import Export

GAMES_PER_FILE = {"a/1.txt": 130, "a/2.txt": 1, "a/3.jsonl": 25, "a/4.txt": 3, "ab/5.txt": 2, "b/6.txt": 90}
CHOICES = {
    "job": [1, 2, [2, 1]],
    "file": [*GAMES_PER_FILE, "a", "b/", "A", "nothing", ["b", "a/2.txt"], ["a", "a/4.txt"]],
    "game": [1, 41, 500],
    "k": [3, 4],
    "verdict": ["Altair", "Ezio", "Stale", "Unfinished"],
    "size": [3, 4, 9],
    "opening": [1, 5, 16, 300],
    "decided_by": [0, 5, 8, 1000],
    "tags": [{"team": "0"}, {"team": "1", 'it\'s "odd".$': "%"}, {"team": "none"}],
}
GROUPS = ["job", "file", "size", "k", "opening", "length", "decided_at", "tag:team"]


@pytest.fixture(scope="module", params=["sqlite", slow("postgresql"), slow("service")])
def site(request, tmp_path_factory):
    url = request.getfixturevalue("postgres").new_database() if request.param == "postgresql" else None
    with closing(Deployment(tmp_path_factory.mktemp("queries"), url, CHUNK_RECORDS=40)) as site:
        rows = []
        for seed, (name, count) in enumerate(GAMES_PER_FILE.items()):
            games = random_games(count, seed, sizes=(3, 4))
            tagged = name.endswith(".jsonl")
            tags = [{'it\'s "odd".$': "%", "team": str(i % 2)} if tagged else None for i in range(count)]
            as_json = (
                json.dumps({"size": n, "moves": m, **t}) + "\n" for (n, m), t in zip(games, tags, strict=True)
            )
            site.write(name, "".join(as_json) if tagged else archive_text(games))
            for game, ((size, moves), tag) in enumerate(zip(games, tags, strict=True), 1):
                rows.append(
                    (name, game, game, size, size, *naive_judge(size, moves), len(moves), moves[0], tag)
                )
        site.run("submit", "a", "ab", "b")
        site.run("submit", "a", "ab", "b", "--review", "--nodes", 100, "--again")
        site.expected = [VerdictRecord(job, *row) for job in (1, 2) for row in rows]
        # The engine's tests hold `lost_at` to the truth. Here it only has to be the same on every path.
        for row, stored in zip(site.expected, site.client.verdicts(), strict=True):
            row.lost_at = stored.lost_at if row.job == 2 else None
            row.termination = {"Stale": "full", "Unfinished": None}.get(row.verdict, "line")
        yield site.go_remote() if request.param == "service" else site


@pytest.fixture(autouse=True)
def small_batches(monkeypatch):
    monkeypatch.setattr(scan, "CHUNKS_PER_QUERY", 3)
    monkeypatch.setattr(scan, "FIRST_BLOCKS", 1)
    monkeypatch.setattr(scan, "BLOCKS_PER_QUERY", 50)


def matches(record, name, wanted):
    if isinstance(wanted, list):
        return any(matches(record, name, each) for each in wanted)
    if name == "file":
        return record.file == wanted or record.file.startswith(wanted.rstrip("/") + "/")
    if name == "decided_by":
        return record.decided_at is not None and record.decided_at <= wanted
    if name == "tags":
        return wanted.items() <= (record.tags or {}).items()
    return getattr(record, name) == wanted


def random_queries(site, count, seed):
    chance = random.Random(seed)
    for _ in range(count):
        names = chance.sample(list(CHOICES), chance.choice([0, 1, 1, 2, 2, 3]))
        filters = {name: chance.choice(CHOICES[name]) for name in names}
        yield filters, [row for row in site.expected if all(matches(row, *item) for item in filters.items())]


def pages(found, size):
    page = found.page(size)
    yield from page.records
    while page.next:
        page = found.page(size, page.next)
        assert page.records
        yield from page.records


def test_filters_pages_limits_and_counts(site):
    for filters, expected in random_queries(site, 30, seed=1):
        found = site.client.verdicts(**filters)
        assert list(found) == expected, filters
        assert list(pages(found, 29)) == expected, filters
        assert found.count() == len(expected), filters
        assert list(site.client.verdicts(**filters, limit=35)) == expected[:35], filters


@pytest.mark.parametrize("by", GROUPS)
def test_stats(site, by):
    for filters, expected in random_queries(site, 25, seed=GROUPS.index(by)):
        groups = defaultdict(Counter)
        for row in expected:
            groups[(row.tags or {}).get("team") if by == "tag:team" else getattr(row, by)][row.verdict] += 1
        found = {
            row.value: +Counter(Altair=row.altair, Ezio=row.ezio, Stale=row.stale, Unfinished=row.unfinished)
            for row in site.client.stats(by=by, **filters)
        }
        assert found == groups, filters
        assert list(found) == (list(groups) if by == "file" else sorted(groups, key=lambda v: (v is None, v)))


@pytest.mark.parametrize("by", [("size", "opening"), ("tag:team", "job"), ("length", "k", "file")], ids=str)
def test_stats_by_several_fields(site, by):
    for filters, expected in random_queries(site, 15, seed=len(by[0])):
        groups = Counter(
            tuple((row.tags or {}).get("team") if name == "tag:team" else getattr(row, name) for name in by)
            for row in expected
        )
        assert {row.value: row.games for row in site.client.stats(by=by, **filters)} == groups, filters


def test_arrow_and_pandas_hold_the_records_with_tags_as_columns(site):
    expected = [
        {name: value for name, value in game.as_dict().items() if name != "tags"}
        | {f"tag:{name}": (game.tags or {}).get(name) for name in ('it\'s "odd".$', "team")}
        for game in site.client.games()
    ]
    assert site.client.games().to_arrow().to_pylist() == expected
    frame = site.client.verdicts().to_pandas()
    assert (str(frame["decided_at"].dtype), len(frame)) == ("Int64", len(expected))
    assert frame["decided_at"].sum() == sum(row["decided_at"] or 0 for row in expected)
    assert frame["tag:team"].value_counts().to_dict() == {"0": 26, "1": 24}
    assert site.client.games(size=9).to_arrow().column_names == list(expected[0])[:-2]


@pytest.mark.parametrize(
    ("kind", "filters", "notice"),
    [
        ("verdicts", {"size": 9, "verdict": "Ezio"}, "no games in any job match --size 9"),
        ("games", {"job": 1, "file": "c"}, "no games in job 1 match --file c"),
        ("games", {"size": 3, "opening": 16}, "no games in any job match --size 3 and --opening 16 together"),
        ("mistakes", {"job": 1}, "job 1 was never reviewed; `tictac review JOB` finds mistakes"),
        ("moves", {}, "there are no boards in any job"),
    ],
)
def test_an_empty_result_is_explained(site, kind, filters, notice):
    found = getattr(site.client, kind)(**filters)
    assert (list(found), found.explain_empty()) == ([], [notice])


@pytest.mark.parametrize("method", ["verdicts", "games", "moves", "mistakes", "rejects", "stats"])
def test_an_unknown_filter_is_an_error_even_if_it_is_none(site, method):
    with pytest.raises(InvalidOption, match=r"^verdcit is no filter of"):
        getattr(site.client, method)(verdcit=None)


def test_exports_hold_the_same_records(site):
    for filters, expected in random_queries(site, 25, seed=2):
        as_json = b"".join(Export.of(site.client.verdicts(**filters)).json_array())
        assert json.loads(as_json) == [row.as_dict() for row in expected], filters
        text = b"".join(Export.of(site.client.verdicts(**filters)).csv()).decode()
        found = [
            row | {"tags": json.loads(row["tags"] or "null")} for row in csv.DictReader(io.StringIO(text))
        ]
        cells = [
            {name: str(value or "") for name, value in row.as_dict().items()} | {"tags": row.tags}
            for row in expected
        ]
        assert found == cells, filters


def test_mistakes_page_within_a_game_and_filter(site):
    everything = list(site.client.mistakes())
    assert max(Counter((each.file, each.game) for each in everything).values()) > 1
    assert list(pages(site.client.mistakes(), 7)) == everything
    for filters in ({"side": "Ezio"}, {"game": 2}, {"game": 60, "file": "b"}, {"outcome_before": "win"}, {}):
        expected = [each for each in everything if all(matches(each, *item) for item in filters.items())]
        assert list(site.client.mistakes(**filters)) == expected
        assert site.client.mistakes(**filters).count() == len(expected)


def test_show_finds_any_game(site):
    for row in site.expected[::9]:
        shown = site.client.show(row.job, file=row.file, game=row.game)
        assert row.as_dict().items() <= shown.as_dict().items()
        assert naive_judge(row.size, shown.moves) == (row.verdict, row.decided_at)
    with pytest.raises(NotFound, match=r"no game or board 4 is stored in file a/4\.txt"):
        site.client.show(file="a/4.txt", game=4)


@pytest.mark.parametrize(
    "filters", [{"verdict": "Draw"}, {"size": 10**30}, {"limit": -1}, {"opening": "5"}, {"job": "1; DROP"}]
)
def test_a_bad_filter_is_named(site, filters):
    with pytest.raises(InvalidOption, match=f"^{next(iter(filters))} must"):
        site.client.verdicts(**filters)


def test_odd_text_and_numbers_match_nothing(site):
    assert list(site.client.verdicts(file="a\0\ud800' OR 1=1 --", tags={"\0": "\0"})) == []
    with pytest.raises(NotFound):
        site.client.verdicts(2**40)
    with pytest.raises(InvalidOption):
        site.client.verdicts().page(1, "1-99999999999-1")
