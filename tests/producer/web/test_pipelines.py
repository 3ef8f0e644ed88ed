"""What programs need of the service, and the routes that ask about players and positions."""

import io
import json
from concurrent.futures import ThreadPoolExecutor
from xml.etree import ElementTree

import pyarrow.parquet
import pytest

from tests.producer.web.server import ARCHIVE, EZIO, problem

HOSTILE = "<script>alert(1)</script>&\x1b[2J\u202e\"'"
LEAGUE = "\n".join(
    json.dumps(
        {"size": 3, "moves": moves, "altair": altair, "ezio": ezio, "winner": "Altair", "note": HOSTILE}
    )
    for moves in ([1, 4, 2, 5, 3], [3, 1, 5, 7, 9, 4], [5, 9, 3, 7, 8, 2, 4, 6, 1], [5, 5])
    for altair, ezio in ((HOSTILE, "red"), ("red", "blue"))
)


@pytest.fixture(scope="module")
def league(server):
    job = server.store(LEAGUE, file="<b>league.jsonl")
    assert server.post(f"/api/jobs/{job}/review", json={"player": "red"}).status_code == 422
    assert server.post(f"/api/jobs/{job}/review", params={"player": "red"}).status_code == 202
    assert server.read(f"/api/jobs/{job}", wait=200)["mistakes"] > 0
    return job


@pytest.mark.parametrize(
    ("name", "query"),
    [
        ("players", {}),
        ("pairs", {"player": "blue"}),
        ("openings", {"after": "3", "symmetric": True}),
        ("positions", {"max_moves": 2, "disputed": True}),
        ("mistakes", {"by": ["player"], "sort": ["-mistakes"]}),
        ("games", {"through": "1 4", "length": "..5"}),
        ("games", {"sort": ["-length"], "distinct": True}),
    ],
)
def test_routes_give_what_the_client_and_the_command_give(server, league, name, query):
    expected = [row.as_dict() for row in getattr(server.deployment.client, name)(league, **query)]
    assert server.records(name, job=league, **query) == expected != []
    flags = [
        f"--{key.replace('_', '-')}"
        + f"={value[0] if isinstance(value, list) else value}" * (value is not True)
        for key, value in query.items()
    ]
    assert server.deployment.records(name, "--job", league, *flags) == expected
    download = server.get(f"/api/{name}", params={"job": league, "format": "parquet", **query})
    rows = pyarrow.parquet.read_table(io.BytesIO(download.content)).to_pylist()
    assert [row | {"tags": 0} for row in rows] == [row | {"tags": 0} for row in expected]


def test_the_crosstable_is_the_answers_of_players_and_of_pairs(server, league):
    assert server.read("/api/crosstable", job=league, anchor="red=9", sprt="0,10", limit=1) == {
        "players": server.read("/api/players", job=league, anchor="red=9"),
        "pairs": server.read("/api/pairs", job=league, sprt="0,10", limit=1),
    }


@pytest.mark.parametrize(
    "command", ["players", "pairs", "stats --by player", "mistakes --by player", "games"]
)
def test_a_name_stays_text_in_a_terminal(server, league, command):
    done = server.deployment.run(*command.split(), "--job", league)
    assert r"</script>&\x1b[2J\u202e" in done.stdout
    assert not {"\x1b", "\u202e"} & set(done.stdout + done.stderr)


def test_a_name_stays_text_in_the_svg(server, league):
    server.deployment.run("show", "--job", league, "--output", "game.svg")
    drawn = (server.deployment.folder / "game.svg").read_text()
    assert server.get(f"/api/jobs/{league}/games/1", params={"format": "svg"}).text == drawn.strip()
    elements = list(ElementTree.fromstring(drawn).iter())
    assert {each.tag.partition("}")[2] for each in elements} == {
        "svg",
        "title",
        "g",
        "rect",
        "circle",
        "text",
    }
    assert "Altair: <script>alert(1)</script>&" in elements[1].text
    assert [each.text for each in elements if (each.text or "").rstrip("?").isdigit()] == [
        "1",
        "3",
        "5",
        "2?",
        "4",
    ]


def test_the_report_stands_alone_and_holds_names_as_text(server, league, page):
    server.deployment.run("report", "--job", league, "--output", "run.html")
    written = (server.deployment.folder / "run.html").read_text()
    assert server.get("/api/report", params={"job": league}).text == written
    page.set_content(written)
    rows = {
        section.locator("h2").inner_text(): section.locator("tr").all_inner_texts()[1:]
        for section in page.locator("section").all()
    }
    assert {name: len(each) for name, each in rows.items()} == {
        "Verdicts": 1, "Standings": 3, "Mistakes": 13, "Openings": 3,
        "Lengths": 0, "Disputed games": 4, "Rejects": 2
    }  # fmt: skip
    assert any(row.startswith("<script>alert(1)</script>&") for row in rows["Standings"])
    assert page.locator("script, b, a, img, link").count() == 0


def test_a_status_can_wait_for_the_end(server):
    with (
        server.begin_upload("waited-for", EZIO * 100_000, more=len(EZIO)) as upload,
        ThreadPoolExecutor() as pool,
    ):
        path = f"/api/jobs/{server.job_named('waited-for')['job']}"
        assert server.read(path, wait=0.1)["state"] == "receiving"
        waiting = pool.submit(server.read, path, wait=200)
        upload.sendall(EZIO.encode())
        assert (waiting.result()["state"], waiting.result()["verdicts"]) == ("done", 100_001)


def test_an_upload_with_a_key_is_stored_once_however_it_is_retried(server):
    def upload(content="# keyed\n" + EZIO * 100_000):
        return server.post(
            "/api/jobs?name=keyed&again=true", content=content, headers={"Idempotency-Key": "run 7"}
        )

    with server.begin_upload("keyed", "# keyed\n" + EZIO * 90_000, headers="Idempotency-Key: run 7\r\n"):
        broken = server.job_named("keyed")["job"]
        assert problem(upload()) == (409, "key_in_use", "Idempotency-Key")
    assert server.ended(broken)["state"] == "failed"
    with ThreadPoolExecutor() as pool:
        answers = [*pool.map(lambda _: upload(), range(3)), upload()]
    assert {answer.status_code for answer in answers} <= {202, 409}
    [job] = {answer.json()["job"] for answer in answers if answer.status_code == 202}
    assert server.ended(job)["verdicts"] == 100_000
    assert [each["job"] for each in server.records("jobs", limit=1000) if each["name"] == "keyed"] == [job]
    for prefix, found in {"run 7": [job], "run": [job], "RUN": [], "r%": [], "run 77": []}.items():
        assert [each["job"] for each in server.records("jobs", key_prefix=prefix)] == found
    assert server.get(f"/api/jobs/{job}").json()["idempotency_key"] == "run 7"
    assert problem(upload(ARCHIVE)) == (422, "invalid_field", "idempotency_key")


def test_a_dry_run_stores_nothing(server):
    answer = server.post("/api/jobs", content=ARCHIVE, params={"dry_run": True, "file": "dry.txt"})
    [preview] = answer.json()["records"]
    assert (answer.status_code, preview["file"], preview["layout"]) == (200, "dry.txt", "one-line")
    assert "dry.txt" not in [job["name"] for job in server.records("jobs", limit=1000)]
