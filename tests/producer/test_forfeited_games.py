"""A stored game without moves counts in the standings, and every query copes with it."""

import io
import json

import pytest
from pyarrow import parquet

from tictac.records import GameRecord
from tictac_producer.output.export import Export

HEADER = "size,k,moves,black,white,winner\n"
FORFEITS = "3,3,,ash,birch,birch\n15,5,,cedar,ash,cedar\n"
PLAYED = "3,3,3 1 5 7 9 4,ash,birch,birch\n"


@pytest.mark.parametrize("played", [0, 1], ids=["alone", "among others"])
def test_queries_and_views(played, deploy, database_url):
    site = deploy(database_url)
    client = site.client
    job = client.submit(site.write("a.csv", HEADER + FORFEITS + PLAYED * played + FORFEITS), review=True)
    assert (job.state, job.verdicts, job.rejects, job.mistakes) == ("done", 4 + played, 0, 3 * played)
    assert {row.player: (row.wins, row.losses) for row in client.players()} == {
        "ash": (0, 4 + played),
        "birch": (2 + played, 0),
        "cedar": (2, 0),
    }
    for number, claimed in ((1, "Ezio"), (2, "Altair")):
        game = client.show(1, game=number)
        assert (game.verdict, game.claimed, game.length, game.opening) == ("Unfinished", claimed, 0, None)
        assert (game.moves, game.mistakes, len(game.outcomes)) == ([], [], 1)
        assert "<svg" in game.to_svg()
    by_opening = [(row.value, row.games) for row in client.stats(by="opening")]
    assert by_opening == [(3, 1)] * played + [(None, 4)]
    assert [(row.value, row.games) for row in client.stats(by="length")] == [(0, 4)] + [(6, 1)] * played
    assert [(row.sector, row.games) for row in client.openings()] == [(3, 1)] * played
    assert [game.game for game in client.games(distinct=True)] == list(range(1, 5 + played))
    assert [game.game for game in client.games(through="3")] == [3] * played
    assert [game.opening for game in client.verdicts(sort="opening")].count(None) == 4
    assert client.games().to_arrow()["opening"].null_count == 4
    [(opening, moves)] = site.sql("SELECT opening, moves FROM games WHERE game = 1")
    assert (opening, moves) in ((None, "[]"), (None, []))


def test_exports_and_a_later_review(laptop):
    client = laptop.client
    client.submit(laptop.write("a.csv", HEADER + FORFEITS))

    def exported(form):
        return b"".join(getattr(Export.of(client.games(1), GameRecord), form)())

    def meaning(job):
        return [(g.size, g.k, g.moves, g.altair_name, g.ezio_name, g.claimed) for g in client.games(job)]

    assert [json.loads(line)["opening"] for line in exported("json_lines").splitlines()] == [None, None]
    assert exported("lines").split() == [b"3", b"15", b"k=5"]
    table = io.BytesIO(b"".join(Export.of(client.games(1), GameRecord).parquet()))
    assert parquet.read_table(table)["moves"].to_pylist() == [[], []]
    expected = [(3, 3, [], "ash", "birch", "Ezio"), (15, 5, [], "cedar", "ash", "Altair")]
    for content in (*map(exported, ("psq", "sgf", "csv", "json_lines")), table.getvalue()):
        (path := laptop.folder / "back").write_bytes(content)
        assert meaning(client.submit(path, again=True).job) == expected, content
    assert client.review(1).state == "done"
    assert client.show(1, game=2).review_nodes


def test_the_compiled_judges_pass_a_forfeit_on(laptop):
    path = laptop.write("a.csv", HEADER + (FORFEITS + PLAYED * 8) * 600)
    laptop.client.submit(path)
    counted = [(row.value, row.ezio, row.unfinished) for row in laptop.client.stats(by="length")]
    assert counted == [(0, 0, 1200), (6, 4800, 0)]
    judged = [(row["verdict"], row["opening"]) for row in laptop.records("judge", path)]
    assert judged == ([("Unfinished", None)] * 2 + [("Ezio", 3)] * 8) * 600
