"""Matches over HTTP, and from a remote client."""

import gzip
import json

import pytest

from tests.producer.web.server import TOKEN, problem
from tictac_producer import Client, InvalidOption

SMALL = {"bots": ["classic", "random"], "size": 3, "games": 4}


def test_a_match_is_started_and_followed(guarded):
    player, reader = guarded.new_token("matchmaker", "submit"), guarded.new_token("spectator", "read")
    assert {"random", "classic", "search"} <= {each["bot"] for each in guarded.records("bots")}
    assert guarded.post("/api/matches", json=SMALL, headers=reader).status_code == 403
    body = SMALL | {
        "games": 400,
        "sprt": "0,200",
        "openings": [[1], [2], [5]],
        "review": True,
        "name": "trial",
    }
    answer = guarded.post("/api/matches", json=body, headers=player)
    job = guarded.ended(answer.json()["job"])
    assert (answer.status_code, job["state"], job["owner"], job["name"]) == (
        202,
        "done",
        "matchmaker",
        "trial",
    )
    match = guarded.get(f"/api/jobs/{job['job']}/match", headers=reader).json()
    assert (match["decision"], match["nodes"]) == ("H1", 2000)
    assert match["played"] == job["verdicts"] == job["reviewed"] == match["llr_games"][-1]
    assert match["llr_path"][-2] < match["bound"] <= match["llr_path"][-1]

    repeating = guarded.post("/api/matches", json=SMALL | {"openings": [[5]]})
    assert "so the 1 given repeat" in json.loads(repeating.headers["Tictac-Notices"])[0]


@pytest.mark.parametrize(
    ("changes", "field"),
    [
        ({"bots": ["random", "absent"]}, "bots"),
        ({"bots": ["random", "sh -c id"]}, "bots"),
        ({"command": ["id"]}, "command"),
        ({"openings": "tictac.db"}, "openings"),
        ({"openings": [[5]], "openings_of": 1}, "openings_of"),
        ({"games": 100_002}, "games"),
        ({"nodes": 2001}, "nodes"),
        ({"bots": ["random", "search:nodes=2001"]}, "nodes"),
        ({"clock": "61"}, "clock"),
    ],
)
def test_what_a_server_refuses(guarded, changes, field):
    assert problem(guarded.post("/api/matches", json=SMALL | changes))[::2] == (422, field)


@pytest.mark.parametrize(
    ("name", "content"),
    [("book.txt", b"4 6 7\n4 1\n"), ("..", b"4 6 7\n4 1\n"), ("a/b.gz", gzip.compress(b"4 6 7\n4 1\n"))],
    ids=["plain", "nameless", "packed"],
)
def test_a_form_brings_a_file_of_openings_which_a_later_match_can_name(guarded, name, content):
    settings = {"bots": ["classic", "random"]}
    first = guarded.post("/api/matches", data=settings, files={"file": (name, content)}).json()["job"]
    second = guarded.post("/api/matches", json=settings | {"openings_of": first}).json()["job"]
    resized = guarded.post("/api/matches", json=settings | {"size": 5, "openings_of": first})
    assert problem(resized)[::2] == (422, "size")
    for job in (first, second):
        guarded.ended(job)
        played = [(game["size"], game["moves"][: game["book"]]) for game in guarded.records("games", job=job)]
        assert played == [(4, [6, 7])] * 2 + [(4, [1])] * 2


def test_a_bad_file_of_openings_is_refused_under_its_own_name(guarded):
    def send(content, **more):
        return guarded.post("/api/matches", data=SMALL | more, files={"file": ("book.txt", content)})

    assert send(b"1\n5 5\n").json()["message"].startswith("openings cannot be read: book.txt, line 2: ")
    assert problem(send(b"1\n" * 110_000))[:2] == (413, "too_large")
    assert problem(send(b"1\n", openings="tictac.db")) == (422, "unknown_field", "openings")


def test_a_remote_client_gets_the_same_games_and_limits(guarded, laptop):
    options = {"openings": laptop.write("book.txt", "4 6 7\n4 1\n"), "games": 4, "seed": 3, "nodes": 500}
    with Client(server=guarded.url, token=TOKEN) as remote:
        both = [(each, each.match("search", "random", **options)) for each in (remote, laptop.client)]
        there, here = ([game.moves for game in client.games(job)] for client, job in both)
        assert there == here != []
        assert remote.match_status(both[0][1]).builds == [remote.bots()[0].build] * 2
        with pytest.raises(InvalidOption, match="at most 100,000 on a server"):
            remote.match("search", "random", games=200_000)
