"""`submit` through the service: what it gives, what travels, and what the service will not take."""

import io
import json
import logging
import random
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import pytest
import zstandard

from tests.producer.test_ledger import GAMES, one_each, write, zipped
from tests.support.deployment import Deployment
from tests.support.logbook import BOARD, mixed
from tests.support.naive import archive_text, random_games
from tests.support.proxy import Proxy
from tictac.chunks import codec
from tictac.formats.entries import ENTRIES
from tictac_db.connection import retries
from tictac_db.queue.inputs import InputWriter
from tictac_producer import Client, InputError, InvalidOption, TictacError
from tictac_producer.backends.database.backend import DatabaseBackend
from tictac_producer.files.dry_run import preview
from tictac_producer.submit import feeds, submission

CHUNK_RECORDS, MAX_NODES = 500, 2000


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    with closing(Deployment(tmp_path_factory.mktemp("service"), CHUNK_RECORDS=CHUNK_RECORDS)) as site:
        site.go_remote("--max-nodes", MAX_NODES)
        site.token = site.client.create_token("ann", "submit")
        yield site
        assert "Traceback" not in site.service.log()


@pytest.fixture
def proxy(site):
    with closing(Proxy(SimpleNamespace(port=int(site.server.rpartition(":")[2])))) as proxy:
        yield proxy


@pytest.fixture
def ann(site, proxy, tmp_path, monkeypatch):
    """Who may submit, to an empty database, through the proxy."""
    monkeypatch.chdir(tmp_path)
    for job in list(site.client.jobs()):
        site.client.delete(job)
    with Client(server=proxy.url(site.server), token=site.token) as ann:
        yield ann


def story(client):
    """All that a user sees of some submissions."""
    seen = []

    def do(method, *arguments, **options):
        try:
            job = method(*arguments, on_notice=seen.append, nodes=MAX_NODES // 2, **options)
        except TictacError as error:
            seen.append((type(error), str(error)))
        else:
            seen.append((job.job, job.name, job.state, job.files, job.verdicts, job.moves, job.rejects))

    write({"log.txt": GAMES[:20], **one_each(GAMES[20:32], "day/{}.txt")})
    flawed = [json.loads(BOARD) | {name: value} for name in ("k", "nodes", "note") for value in ("x", "\0")]
    rejects = "".join(f"{json.dumps(each)}\n" for each in flawed) + "nonsense\n"
    Path("runs/mixed.jsonl").write_text(mixed(GAMES[40:52]) + rejects)
    do(client.submit, "runs")
    do(client.submit, "missing")
    write({"log.txt": GAMES[:20] + GAMES[60:70]})
    do(client.submit, "runs", seed=1)
    do(client.submit_stream, io.BytesIO(zipped(one_each(GAMES[20:33]))), "day.zip", idempotency_key="k")
    do(client.submit_stream, io.BytesIO(zipped(one_each(GAMES[20:34]))), "day.zip", idempotency_key="k")
    write({"log.txt": GAMES[1:20]})
    seen += [preview(*each) for each in client.preview("runs/log.txt", nodes=MAX_NODES // 2)]
    for options in ({}, {"replace": True}, {"k": 4}, {"k": 4, "review": True}):
        do(client.submit, "runs/log.txt", **options)
    progress = []
    client.submit_records([{"size": 3, "moves": [5]}, json.loads(BOARD)], on_progress=progress.append)
    listed = [(row.job, row.file, row.game, row.k, row.moves) for row in client.games()]
    return seen, listed, [(row.file, row.board, row.sector) for row in client.moves()], progress[-1].state


def test_it_gives_what_the_database_gives(site, ann, tmp_path):
    with Client(f"sqlite:///{tmp_path}/direct.db", "") as direct:
        last = ann.submit_records([]).job
        while direct.submit_records([]).job < last:  # so that the jobs of both have the same numbers
            pass
        for remote, expected in zip(story(ann), story(direct), strict=True):
            assert remote == expected
    assert {job.owner for job in ann.jobs()} == {"ann"}


def test_only_what_is_new_travels_and_it_is_compressed(ann, proxy):
    games, sent = random_games(3300, seed=1, sizes=(9,)), []

    def bytes_for(count):
        size = Path("log.txt").write_text(archive_text(games[:count]))
        sent.clear()
        ann.submit("log.txt", wait=False)
        return sum(sent) / size

    proxy.silences = lambda packet: sent.append(len(packet))
    assert bytes_for(3000) < 0.6
    assert bytes_for(3000) < 0.05
    assert bytes_for(3300) < 0.1
    assert sum(ann.wait(job).verdicts for job in ann.jobs()) == 3300


@pytest.mark.parametrize("seed", range(3))
def test_each_game_is_stored_once_however_the_connection_is_cut(ann, proxy, monkeypatch, caplog, seed):
    chance, games = random.Random(seed), random_games(4000, seed=2, sizes=(4,))
    monkeypatch.setattr(retries, "LONGEST_PAUSE", 0.01)
    monkeypatch.setattr("tictac_producer.submit.bundles.BUNDLE_FILES", 2)

    def cut(packet):
        if chance.random() < 0.08:
            raise ConnectionResetError  # on which the proxy closes both ends

    write({f"{at}.txt": games[500 * at :][:400] for at in range(6)})
    proxy.silences = cut
    with caplog.at_level(logging.WARNING):
        ann.submit("runs")
        write({f"{at}.txt": games[500 * at :][:500] for at in range(6)})
        ann.submit("runs")
        ann.submit_stream(io.BytesIO(archive_text(games[3000:]).encode()), idempotency_key="once")
    proxy.silences = lambda packet: False
    assert caplog.text.count("trying again") >= 5
    assert [job.state for job in ann.jobs()] == ["done"] * 3
    assert sorted(row.moves for row in ann.games()) == sorted(moves for _, moves in games)


def test_a_chunk_that_is_stored_while_its_repeat_is_checked_counts_once(deploy, database_url, monkeypatch):
    site, sizes = deploy(database_url), []
    append_chunk, held = DatabaseBackend.append_chunk, InputWriter._held

    def overtaken(backend, **call):
        def after_the_first_copy(writer, job):
            monkeypatch.setattr(InputWriter, "_held", held)
            append_chunk(backend, **call)
            return held(writer, job)

        monkeypatch.setattr(InputWriter, "_held", after_the_first_copy)
        append_chunk(backend, **call)
        sizes.append(len(call["payload"]))

    monkeypatch.setattr(DatabaseBackend, "is_remote", True)  # so that chunks go the way of a remote client's
    monkeypatch.setattr(DatabaseBackend, "max_upload_bytes", 10**6)
    monkeypatch.setattr(DatabaseBackend, "append_chunk", overtaken)
    with Client(database_url, "") as client:
        assert client.submit_stream(io.BytesIO(archive_text(GAMES).encode())).verdicts == len(GAMES)
    assert site.sql("SELECT received_bytes FROM tictac_jobs") == [(sum(sizes),)]


def test_the_servers_limit_on_nodes_holds(site, ann):
    board = {"board": [[0] * 9] * 9, "k": 5}
    with pytest.raises(InvalidOption, match=f"at most {MAX_NODES} on this server"):
        ann.submit_records([board], nodes=MAX_NODES + 1)
    job = ann.submit_records([board, {**board, "nodes": MAX_NODES + 1}], max_nodes=10**9)
    assert (job.moves, job.rejects) == (1, 1)
    [(options,)] = site.sql(f"SELECT options FROM tictac_jobs WHERE id = {job.job}")
    assert json.loads(options) == {"nodes": MAX_NODES, "max_nodes": MAX_NODES}


def test_the_servers_limit_on_uploads_holds_for_each_job(deploy):
    site, games = deploy(CHUNK_RECORDS=100).go_remote("--max-upload", "30KB"), random_games(2000, 1, (9,))
    large = site.write("large.txt", archive_text(games))
    for _ in range(2):  # going on brings no new allowance
        with pytest.raises(InputError, match="job 1 is over this server's limit of 30,000 bytes"):
            site.client.submit(large)
        job = site.client.wait(1)
        # Random games of 9×9 cannot be compressed below 40 bytes each.
        assert job.state == "failed" and "30,000 bytes" in job.error and 0 < job.verdicts <= 30_000 / 40
    site.client.delete(1)
    for start in (0, 300):
        part = site.write(f"{start}.txt", archive_text(games[start:][:300]))
        assert site.client.submit(part).verdicts == 300


@pytest.mark.parametrize(("step", "which"), [(1, "the server"), (-1, "this tictac")])
def test_another_version_is_told_what_to_upgrade(ann, monkeypatch, step, which):
    monkeypatch.setattr(submission, "VERSIONS", [submission.VERSIONS[0] + step, *submission.VERSIONS[1:]])
    with pytest.raises(TictacError, match=f"^[^\n]*: upgrade {which}$"):
        ann.submit_records([{"size": 3, "moves": [5]}])


def with_segment(**changes):
    return lambda parts: codec.pack([(file, replace(segment, **changes)) for file, segment in parts])


def with_entry(**fields):
    entry = {"size": 3, "moves": [5], "k": 3, "variant": "freestyle"} | fields
    return with_segment(dialect=ENTRIES, text=f"{json.dumps(entry)}\n".encode())


FORGERIES = {
    "nonsense": lambda parts: b"nonsense",
    "too large": lambda parts: bytes([codec.VERSION]) + zstandard.compress(bytes(65 << 20), 1),
    "unknown file": lambda parts: codec.pack([(9, parts[0][1])]),
    "no line end": with_segment(text=b"3 5"),
    "more lines": with_segment(text=b"3 5\n3 1\n"),
    "other module": with_segment(dialect='{"reader": "plain.json"}'),
    "no such reader": with_segment(dialect='{"reader": "os"}'),
    "odd base": with_segment(dialect='{"reader": "plain", "conventions": {"given": {}, "base": 70000}}'),
    "illegal game": with_entry(size=999, moves=[]),
    "zero byte": with_entry(tags={"a": "\0"}),
    "odd name": with_entry(labels={"altair_name": 7}),
}


@pytest.mark.parametrize("forgery", FORGERIES)
def test_a_malformed_chunk_is_refused(ann, monkeypatch, forgery):
    monkeypatch.setattr(feeds, "pack", FORGERIES[forgery])
    with pytest.raises(InputError, match=r"the server, tictac .* refuses"):
        ann.submit_stream(io.BytesIO(b"3 5\n"))
    assert [(job.state, job.verdicts) for job in ann.jobs()] == [("failed", 0)]


def test_so_is_one_out_of_turn(ann, monkeypatch):
    send = feeds.Feed.send
    monkeypatch.setattr(
        feeds.Feed, "send", lambda feed, chunk, *rest: send(feed, chunk._replace(number=2), *rest)
    )
    with pytest.raises(InputError, match="whose predecessor is not stored"):
        ann.submit_stream(io.BytesIO(b"3 5\n"))


def test_a_well_formed_one_is_taken_by_the_same_way(ann, monkeypatch):
    monkeypatch.setattr(feeds, "pack", with_entry())
    assert ann.submit_stream(io.BytesIO(b"3 5\n")).verdicts == 1
