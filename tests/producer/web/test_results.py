"""Jobs and their results: filters, pages and exports."""

import asyncio
import csv
import json
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.producer.web.server import ALTAIR, ARCHIVE, MUST_BLOCK, problem
from tictac_producer.backends.database.backend import DatabaseBackend
from tictac_producer.backends.remote import wire
from tictac_producer.web.app import create_app
from tictac_producer.web.policy import Policy
from tictac_producer.web.routes import calls


@pytest.fixture(scope="module")
def job(server):
    return server.store(ARCHIVE * 3, file="=games.txt", review=True)


@pytest.fixture(scope="module")
def boards(server):
    states = [{"board": MUST_BLOCK, "event": "final"}, {"board": [[3, 3, 3], [5, 5, 0], [0, 0, 0]]}]
    return server.store("\n".join(map(json.dumps, states)))


@pytest.mark.parametrize(
    ("filters", "games"),
    [
        ({"verdict": "ezio"}, [2, 7, 12]),
        ({"size": 4}, [4, 9, 14]),
        ({"opening": 5}, [1, 6, 11]),
        ({"decided_by": 6}, [2, 7, 12]),
        ({"opening": 3, "verdict": "Altair", "limit": 2}, [3, 8]),
        ({"file": "other.txt"}, []),
        ({"tag": "event=final"}, []),
    ],
)
def test_verdicts_are_filtered(server, job, filters, games):
    assert [game["game"] for game in server.records("verdicts", job=job, **filters)] == games


@pytest.mark.parametrize("kind", ["verdicts", "games", "mistakes", "rejects"])
def test_pages_and_exports_hold_what_the_client_gives(server, job, kind):
    expected = [record.as_dict() for record in getattr(server.deployment.client, kind)(job)]
    pages = [server.read(f"/api/{kind}", job=job, limit=2, count=True)]
    while after := pages[-1]["next"]:
        pages.append(server.read(f"/api/{kind}", job=job, limit=2, after=after))
    assert [record for page in pages for record in page["records"]] == expected
    assert pages[0]["total"] == len(expected) > 2
    lines = server.get(f"/api/{kind}", params={"job": job, "format": "jsonl"}).text.splitlines()
    assert list(map(json.loads, lines)) == expected


def test_csv_is_a_download_that_no_spreadsheet_runs(server, job):
    export = server.get("/api/verdicts", params={"job": job, "format": "csv", "verdict": "Stale"})
    assert export.headers["Content-Disposition"] == f'attachment; filename="job-{job}-verdicts.csv"'
    assert export.headers["Transfer-Encoding"] == "chunked"
    rows = [(row["file"], row["game"]) for row in csv.DictReader(export.text.splitlines())]
    assert rows == [("'=games.txt", game) for game in ("1", "6", "11")]


def test_stats_name_their_group(server, job):
    assert server.records("stats", job=job, by="size") == [
        {"size": 3, "games": 9, "altair": 3, "ezio": 3, "stale": 3, "unfinished": 0, "mean_length": 9},
        {"size": 4, "games": 3, "altair": 0, "ezio": 0, "stale": 0, "unfinished": 3, "mean_length": 2},
    ]
    export = server.get("/api/stats", params={"job": job, "by": "opening", "size": 4, "format": "csv"})
    assert export.text == "opening,games,altair,ezio,stale,unfinished,mean_length\n6,3,0,0,0,3,2.0\n"


def test_moves_are_filtered_by_status_and_by_tag(server, boards):
    assert [move["winner"] for move in server.records("moves", job=boards, status="game_over")] == ["X"]
    assert [move["sector"] for move in server.records("moves", job=boards, tag="event=final")] == [7]


def test_one_stored_record_comes_whole(server, job, boards):
    game = server.read(f"/api/jobs/{job}/games/2")
    assert (game["moves"], game["winning_line"]) == ([3, 1, 5, 7, 9, 4, 6, 8, 2], [1, 4, 7])
    assert game["mistakes"] == server.records("mistakes", job=job, game=2) != []
    assert server.read(f"/api/jobs/{boards}/games/1")["tiles"] == MUST_BLOCK
    assert problem(server.get(f"/api/jobs/{job}/games/5")) == (422, "repeated_sector", "game")
    assert problem(server.get(f"/api/jobs/{job}/games/16")) == (404, "not_found", None)


@pytest.mark.parametrize(
    ("query", "field"),
    [
        ("verdicts?verdict=Desmond", "verdict"),
        ("verdicts?size=two", "size"),
        ("verdicts?verdcit=Ezio", "verdcit"),
        ("verdicts?limit=10001", "limit"),
        ("verdicts?after=somewhere", "after"),
        ("verdicts?after=1-1-1&format=csv", "after"),
        ("verdicts?tag=event", "tag"),
        ("games?size=3&size=4", "size"),
        ("moves?format=xml", "format"),
        ("stats?by=colour", "by"),
        ("jobs/latest", "job"),
    ],
)
def test_a_bad_query_names_its_field(server, query, field):
    refused = server.get(f"/api/{query}")
    assert (refused.status_code, refused.json()["field"]) == (422, field)
    assert refused.json()["message"].startswith(field)


def test_an_unknown_parameter_is_refused_on_every_route(server, job):
    checked = 0
    for path, methods in server.read("/openapi.json")["paths"].items():
        for method in methods if path.startswith("/api/") and path != "/api/move" else ():
            url = path.format(job=job, game=1, file="a.txt", name="nobody")
            assert problem(server.request(method, url, params={"jbo": 1}))[::2] == (422, "jbo"), (
                method,
                path,
            )
            checked += 1
    assert checked >= 20


def test_games_stream_as_lines_and_filters_repeat(server, job, boards):
    lines = server.get("/api/games", params={"job": [job, boards], "format": "lines", "limit": 4}).text
    assert lines.splitlines() == ARCHIVE.splitlines()[:4]
    [row] = server.records("stats", job=[job, boards], by=["size", "length"], size=4)
    assert (row["size"], row["length"], row["games"]) == (4, 2, 3)
    assert server.read("/api/games", job=job, k=9)["notices"] == [f"no games in job {job} match --k 9"]


def test_jobs_are_paged_in_both_orders(server, job, boards):
    older, newer = sorted([job, boards])
    assert server.records("jobs", after=newer - 1, limit=1)[0]["job"] == newer
    page = server.read("/api/jobs", order="newest", after=newer + 1, limit=1)
    following = server.records("jobs", order="newest", after=page["next"])
    assert page["records"][0]["job"] == newer > following[0]["job"] >= older


def test_a_deleted_job_is_gone_with_its_results(server):
    job = server.store(ARCHIVE)
    assert server.delete(f"/api/jobs/{job}").status_code == 204
    for path in (f"/api/jobs/{job}", f"/api/verdicts?job={job}&format=csv"):
        assert problem(server.get(path)) == (404, "not_found", None)


def test_a_wrong_method_is_told_the_right_ones(server):
    refused = server.put("/api/jobs/1")
    assert (refused.status_code, refused.headers["Allow"]) == (405, "GET, DELETE")


def sent_to_one_who_leaves(server, route, *, after, body=b""):
    """The parts of the answer, where the caller hangs up after so many of them."""
    path, _, query = f"/api/{route}".partition("?")
    scope = {
        "type": "http",
        "method": "POST" if body else "GET",
        "path": path,
        "query_string": query.encode(),
    }
    scope["headers"] = [(b"tictac-protocol", b"%d" % wire.PROTOCOL)]
    requests, parts = [{"type": "http.request", "body": body}], []

    async def receive():
        while not requests and len(parts) < after:
            await asyncio.sleep(0)
        return requests.pop() if requests else {"type": "http.disconnect"}

    async def send(message):
        if message.get("body"):
            parts.append(message["body"])
        await asyncio.sleep(0.01)

    with ThreadPoolExecutor() as pool:  # this thread may have a browser's event loop
        pool.submit(
            asyncio.run, create_app(server.deployment.client, Policy())(scope, receive, send)
        ).result()
    return parts


@pytest.mark.parametrize("route", ["verdicts?player=nobody", "players", "openings", "stats?by=k", "report"])
def test_a_query_ends_once_its_caller_has_gone(server, route):
    server.store(ARCHIVE)
    assert json.loads(*sent_to_one_who_leaves(server, route, after=0))["code"] == "abandoned"


def test_parquet_and_a_remote_listing_stream_and_end_once_their_caller_has_gone(server):
    job = server.store(ALTAIR * 60_000)
    call = wire.pack([{"job": job}, ["frames"]])
    for route, body in ((f"games?job={job}&format=parquet", b""), ("calls/games", call)):
        whole, cut = (sent_to_one_who_leaves(server, route, after=after, body=body) for after in (999, 1))
        assert len(cut) <= 3 < 5 < len(whole)


def test_a_silent_call_says_that_it_is_alive(server, monkeypatch):
    monkeypatch.setattr(calls, "HEARTBEAT_SECONDS", 0.01)
    monkeypatch.setattr(DatabaseBackend, "totals", lambda _: time.sleep(0.2))
    parts = sent_to_one_who_leaves(server, "calls/totals", after=999, body=wire.pack([{}, []]))
    assert [wire.unpack(parts[at]) for at in (0, -1)] == [["alive"], ["result", None]]
