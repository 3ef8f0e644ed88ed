"""Uploads: the ways to send one, and the ways in which one breaks off."""

import gzip
import io
import shutil
import subprocess
import zipfile

import pytest

from tests.conftest import unavailable
from tests.producer.web.server import ALTAIR, ARCHIVE, EZIO, problem
from tests.support.servers import eventually

FORM = "multipart/form-data; boundary=edge"
FILE_PART = '--edge\r\nContent-Disposition: form-data; name="file"; filename="a.txt"\r\n\r\n'


def large(name):
    """Games enough to be stored while they arrive, in a file that starts like no other."""
    return f"# {name * 9}\n" + ALTAIR * 80_000


def counts(job):
    return job["state"], job["verdicts"], job["rejects"]


def test_an_upload_is_accepted_with_the_place_to_follow_it(server):
    accepted = server.post("/api/jobs?file=week.txt", content=ARCHIVE)
    assert accepted.status_code == 202
    assert server.read(accepted.headers["Location"])["name"] == "week.txt"
    assert counts(server.ended(accepted.json()["job"])) == ("done", 4, 1)


def test_an_upload_takes_the_reading_options(server):
    options = "column=moves=zug&column=size=feld&only=ok=ja&variant=exact&encoding=cp1250"
    accepted = server.post(f"/api/jobs?{options}", content="feld,zug,ok\n3,1 4 2 5 3,ja\n3,1,nein\n")
    job = server.ended(accepted.json()["job"])
    assert counts(job) == ("done", 1, 0)
    assert "RU[Standard]" in server.get(f"/api/games?job={job['job']}&format=sgf").text


@pytest.mark.parametrize(
    ("arguments", "path", "name"),
    [
        (["--data-binary", "@games.gz"], "jobs", "upload"),
        (["-F", "file=@games.gz"], "jobs", "games.gz"),
        (["-F", "name=Monday", "-F", "archive=@games.gz"], "jobs", "Monday"),
        (["-T", "games.gz"], "uploads/", "games.gz"),
        (["-T", "-"], "uploads/piped", "piped"),
    ],
)
def test_the_ways_of_curl(server, tmp_path, arguments, path, name):
    if not shutil.which("curl"):
        unavailable("curl is not installed")
    content = gzip.compress(ARCHIVE.encode())
    (tmp_path / "games.gz").write_bytes(content)
    command = ["curl", "-sf", "--noproxy", "*", "-o", "job", "-w", "%{http_code}", *arguments]
    sent = subprocess.run(
        [*command, f"{server.url}/api/{path}"], cwd=tmp_path, input=content, capture_output=True
    )
    assert sent.stdout == b"202"
    job = server.ended(server.records("jobs", order="newest", limit=1)[0]["job"])
    assert (job["name"], *counts(job)) == (name, "done", 4, 1)
    server.delete(f"/api/jobs/{job['job']}")


def test_options_come_from_the_query_and_from_the_form(server):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr("día/a.txt", "4 1 5 2 6 3\n")
        archive.writestr("día/b.txt", EZIO)
    form = {"data": {"exclude": "*b.txt"}, "files": {"file": ("año.zip", packed.getvalue())}}
    job = server.ended(server.post("/api/jobs?k=3", **form).json()["job"])["job"]
    found = [(game["file"], game["verdict"]) for game in server.records("verdicts", job=job)]
    assert found == [("año.zip/día/a.txt", "Altair")]


def test_a_form_may_be_cut_anywhere(server):
    body = f"{FILE_PART}{ARCHIVE}\r\n--edge--\r\n".encode()
    accepted = server.post(
        "/api/jobs?again=true", content=(bytes([byte]) for byte in body), headers={"Content-Type": FORM}
    )
    assert counts(server.ended(accepted.json()["job"])) == ("done", 4, 1)


@pytest.mark.parametrize(
    ("start", "content_type"), [("", "text/plain"), (FILE_PART, FORM)], ids=["raw", "form"]
)
def test_an_upload_is_worked_on_as_it_comes_and_fails_if_it_is_dropped(server, start, content_type):
    name = f"dropped-{len(start)}"
    with server.begin_upload(name, start + large(name), content_type=content_type):
        eventually(lambda: server.job_named(name)["verdicts"], "the first results")
        assert server.job_named(name)["state"] == "receiving"
    job = server.ended(server.job_named(name)["job"])
    assert job["state"] == "failed"
    assert "the connection closed" in job["error"]
    assert server.post(f"/api/jobs/{job['job']}/retry").json()["state"] == "failed"


def test_cancelling_a_job_turns_its_upload_away(server):
    with server.begin_upload("unwanted", large("unwanted")) as connection:
        assert server.post(f"/api/jobs/{server.job_named('unwanted')['job']}/cancel").is_success
        connection.sendall(b"\n")
        assert connection.recv(12) == b"HTTP/1.1 409"


@pytest.mark.parametrize(
    ("rest", "expected"),
    [
        ("", (400, "bad_form", "body")),
        (f"\r\n{FILE_PART}{EZIO}\r\n--edge--", (422, "several_files", "file")),
        (
            '\r\n--edge\r\nContent-Disposition: form-data; name="k"\r\n\r\n3\r\n--edge--',
            (422, "field_after_file", "k"),
        ),
    ],
    ids=["no end", "second file", "late option"],
)
def test_a_form_that_goes_wrong_after_its_file_leaves_a_failed_job(server, rest, expected):
    form = {"content": FILE_PART + large(expected[1]) + rest, "headers": {"Content-Type": FORM}}
    assert problem(server.post(f"/api/jobs?name={expected[1]}&again=true", **form)) == expected
    assert server.job_named(expected[1])["state"] == "failed"


@pytest.mark.parametrize(
    ("request_", "expected"),
    [
        ({}, (422, "empty_upload", "file")),
        ({"files": {"file": ("a.txt", b"")}}, (422, "empty_upload", "file")),
        ({"files": {"k": (None, "3")}}, (422, "missing_field", "file")),
        ({"files": {"file": EZIO.encode()}, "data": {"k": "many"}}, (422, "invalid_field", "k")),
        ({"content": EZIO, "headers": {"Content-Type": FORM[:19]}}, (400, "bad_form", "Content-Type")),
        ({"content": EZIO, "params": {"layout": "spiral"}}, (422, "invalid_field", "layout")),
        ({"content": EZIO, "params": {"nodes": 2001}}, (422, "invalid_field", "nodes")),
        ({"content": EZIO, "params": {"reveiw": 1}}, (422, "unknown_field", "reveiw")),
        ({"content": EZIO * 10_001}, (413, "too_large", "file")),
    ],
)
def test_an_upload_that_is_refused_at_once_makes_no_job(guarded, request_, expected):
    before = guarded.records("jobs", order="newest", limit=1)
    assert problem(guarded.post("/api/jobs", **request_)) == expected
    assert guarded.records("jobs", order="newest", limit=1) == before


def test_an_upload_of_unknown_length_is_stopped_at_the_limit(guarded):
    pieces = ((EZIO * 1000).encode() for _ in range(11))
    refused = guarded.post("/api/jobs?name=endless", content=pieces)
    assert problem(refused) == (413, "too_large", "file")
    # The job exists only if the limit was passed after the first piece.
    assert all(job["state"] == "failed" for job in guarded.records("jobs") if job["name"] == "endless")
