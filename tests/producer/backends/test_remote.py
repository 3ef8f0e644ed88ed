"""A client of the service against a client of its database, and what can come between the two ends."""

import logging
import random
import socket
import threading
from contextlib import closing, suppress
from decimal import Decimal

import numpy as np
import pytest

from tests.support.deployment import TOKEN, Deployment
from tests.support.naive import archive_text, random_games
from tests.support.servers import eventually, free_port
from tictac_producer import (
    Client,
    InvalidOption,
    ServerRefused,
    ServerUnavailable,
    Summary,
    TictacError,
    VersionsDiffer,
)
from tictac_producer.backends.database.backend import OPERATIONS
from tictac_producer.backends.remote import wire
from tictac_producer.output.export import WRITERS, Export
from tictac_producer.questions import QUESTIONS

MUST_BLOCK = [[0, 0, 3], [0, 3, 0], [0, 0, 5]]
GOMOKU = {"size": 15, "k": 5, "moves": [113, 1, 114, 2, 115, 3, 116, 4, 117]}


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    with closing(Deployment(tmp_path_factory.mktemp("remote"))) as site:
        games = [
            {"size": size, "moves": moves, "altair": "abé"[at % 3], "ezio": "xy"[at % 2], "$": at % 4 or None}
            for at, (size, moves) in enumerate(random_games(60, seed=1, sizes=(3,)))
        ]
        boards = [{"board": MUST_BLOCK, "played": 7}, {"board": [[3, 3, 3], [5, 5, 0], [0, 0, 0]]}]
        site.direct.submit_records([*games, *boards, {"size": 3, "moves": [5, 5]}], review=True, all=True)
        site.direct.submit_records([GOMOKU])
        site.direct.submit(site.write("many.txt", archive_text(random_games(3000, seed=2, sizes=(3, 4)))))
        site.direct.submit(site.folder / "many.txt", again=True)
        yield site.go_remote("--max-nodes", 5000)
        assert "Traceback" not in site.service.log()


def all_of(found):
    """Everything that can be learnt of an answer, with the class of every value."""
    exports = [b"".join(WRITERS[name].write(Export.of(found))) for name in ("csv", "jsonl")]
    seen = [repr(list(found)), found.to_arrow(), *exports]
    if isinstance(found, Summary):
        return [*seen, found.fields, found.notices, found.total]
    pages = [repr(found.page(3, found.page(2).next))] if hasattr(found, "page") else []
    return [*seen, found.count(), found.warnings(), found.explain_empty(), *pages]


def outcome(ask):
    try:
        return ask()
    except TictacError as error:
        return type(error), str(error), vars(error)


@pytest.mark.parametrize("name", QUESTIONS)
def test_every_question_gets_the_same_answer(site, name):
    for query in ({"job": [1, 2]}, {"limit": 5}, {"file": "nothing"}, {"job": 9}, {"verdcit": None}):
        direct, remote = (
            outcome(lambda: all_of(getattr(client, name)(**query)))  # noqa: B023
            for client in (site.direct, site.client)
        )
        assert remote == direct, query


@pytest.mark.parametrize(
    "ask",
    [
        lambda client: all_of(client.games(client.status(1), length=(5, None), sort=("-length", "tag:$"))),
        lambda client: all_of(client.games(np.array([1, 2]), length=range(30, 40), through=iter([1]))),
        lambda client: all_of(client.verdicts(np.int64(1), tags={"$": Decimal(2)})),
        lambda client: all_of(client.mistakes(1, boards=True)),
        lambda client: all_of(client.mistakes(by=["side", "player"])),
        lambda client: all_of(client.stats(1, by={"verdict"})),
        lambda client: all_of(client.players(anchor={"a": 100})),
        lambda client: all_of(client.pairs(sprt=(0, 10), limit=2)),
        lambda client: client.verdicts(since="2001-02-03 04:05").count(),
        lambda client: client.verdicts(file="a\0\ud800").explain_empty(),
        lambda client: client.verdicts(length=(9, 5)),
        lambda client: client.verdicts(size=False),
        lambda client: client.verdicts(size=Decimal(3)),
        lambda client: client.verdicts().page(1, "x"),
        lambda client: repr([client.show(1, game=game) for game in (2, 61)]),
        lambda client: client.show(1, game=63),
        lambda client: client.report(1),
        lambda client: repr([*client.jobs(after=1), *client.jobs(since="2999-01-01"), client.totals()]),
        lambda client: client.jobs(newest_first=True).to_pandas().to_csv(),
        lambda client: [each.to_pandas().to_csv() for each in (client.queues(), client.tokens())],
        lambda client: client.workers().to_pandas()["queues"].map(list).tolist(),
        lambda client: [(each.check, each.ok) for each in client.doctor()],
        lambda client: (
            client.wait(1),
            client.cancel(1),
            client.retry(1),
            client.overlaps(1),
            client.embedded,
        ),
        lambda client: client.review(1, nodes=0),
        lambda client: client.review([1, 77]),
        lambda client: client.delete(77),
        lambda client: client.remove_alias("nobody"),
    ],
)
def test_any_argument_gives_the_same_result_or_error(site, ask):
    assert outcome(lambda: ask(site.client)) == outcome(lambda: ask(site.direct))


def test_progress_and_notices_reach_the_caller(site, caplog):
    read, told = [], []
    with Client(server=site.server, token=TOKEN) as client, caplog.at_level(logging.WARNING, "tictac"):
        assert len(list(client.games(on_progress=read.append))) == sum(read) == 6061
        client.stats()
        [job] = client.review([1], nodes=10, on_notice=told.append)
    assert [each.getMessage()[:43] for each in caplog.records] == [
        "many.txt is stored in both job 3 and job 4,"
    ]
    assert (job.state, told) == ("done", ["60 of 60 games have a review already, with as large a budget"])


def test_each_operation_needs_its_role(site):
    """An unknown argument stops the call after its admission, so nothing is carried out."""
    needed = dict.fromkeys(
        ("doctor", "create_token", "tokens", "revoke_token", "alias", "remove_alias"), "admin"
    )
    needed |= dict.fromkeys(("review", "cancel", "retry", "delete"), "submit")
    assert needed.items() <= {name: each.role for name, each in OPERATIONS.items()}.items()
    roles = [None, "read", "submit", "admin"]
    for role in roles:
        token = site.direct.create_token(f"a-{role}", role) if role else ""
        with Client(server=site.server, token=token) as client:
            for name, operation in OPERATIONS.items():
                with pytest.raises(TictacError) as raised:
                    getattr(client._backend, name)(unheard_of=1)
                is_allowed = roles.index(role) >= roles.index(operation.role)
                assert (raised.type is not ServerRefused) == is_allowed, (role, name)
                assert is_allowed or (f"the role {operation.role}" if role else "token") in str(raised.value)


def test_a_submitter_changes_no_job_of_others_and_keeps_to_the_servers_budget(site):
    with Client(server=site.server, token=site.direct.create_token("ann", "submit")) as ann:
        for change in (ann.cancel, ann.retry, ann.delete, ann.review):
            with pytest.raises(ServerRefused, match="job 2 has no owner"):
                change(2)
    with pytest.raises(InvalidOption, match="at most 5000 on this server"):
        site.client.review(2, nodes=5001)


def test_what_needs_the_database_says_so(site):
    with pytest.raises(InvalidOption, match="needs the database"):
        site.client.migrate()
    assert "cannot go with migrate" in site.run("--server", site.server, "migrate", status=2).stderr
    assert "cannot go with" in site.run("jobs", "--server", site.server, "--database", "x", status=2).stderr
    assert "revision" in site.run("migrate").stdout
    for flags in (["--database", "sqlite:///other.db", "jobs"], ["jobs", "--database", "sqlite:///other.db"]):
        assert site.records(*flags) == []


def test_a_call_that_the_server_does_not_know_says_what_to_upgrade(site, monkeypatch):
    operations = site.client._backend
    assert operations.status(job=1, newer=None, switch=False).job == 1
    for call, which in [
        (lambda: operations.newer(), "the server"),
        (lambda: operations.status(job=1, newer=1), "the server"),
        (lambda: operations.status(), "this tictac"),
    ]:
        with pytest.raises(VersionsDiffer, match=f"upgrade {which}"):
            call()
    monkeypatch.setitem(QUESTIONS, "rejects", QUESTIONS["games"])  # as if they had gained filters
    assert site.client.rejects(size=None, disputed=False).count() == 1
    with pytest.raises(VersionsDiffer, match="lacks size: upgrade the server"):
        site.client.rejects(size=3)
    for protocol, which in ((0, "this tictac"), (99, "the server")):
        monkeypatch.setattr(wire, "PROTOCOL", protocol)
        with Client(server=site.server, token=TOKEN) as other, pytest.raises(VersionsDiffer, match=which):
            other.totals()


def test_bad_calls_are_refused_without_harm(site):
    connection = site.client._backend.connection
    for arguments, then in [({"job": range(10**12)}, []), ({"self": 1}, []), ({}, ["_read", 1])]:
        with pytest.raises(ServerRefused):
            connection.result_of("games", arguments, then)
    with pytest.raises(InvalidOption, match="job does not fit"):
        connection.result_of("status", {"job": "1"})
    whole = wire.pack([{}, []])
    for body in (b"", whole[:-3], wire.pack(7), wire.pack([{"file": "x" * 2**22}, []])):
        [(kind, status, _)] = connection._exchange("games", body)
        assert (kind, status) == ("refusal", 400)


def cutting_proxy(listener, port, lengths):
    """Each connection passes on one request and so many bytes of its answer."""
    for length in lengths:
        with listener.accept()[0] as near, socket.create_connection(("127.0.0.1", port)) as far:

            def forward():
                with suppress(OSError):
                    while request := near.recv(1 << 16):
                        far.sendall(request)

            threading.Thread(target=forward, daemon=True).start()
            near.sendall(far.makefile("rb").read(length))
            near.shutdown(socket.SHUT_RDWR)


def test_an_answer_that_is_cut_anywhere_is_an_error(site):
    listing = site.client.games()
    whole = sum(map(len, site.client._backend.connection.frames_of("games", {}, ["frames"])))
    lengths = [0, whole, *random.Random(1).sample(range(whole), 6)]
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = int(site.server.rpartition(":")[2])
        threading.Thread(target=cutting_proxy, args=(listener, port, lengths), daemon=True).start()
        with Client(server=f"http://127.0.0.1:{listener.getsockname()[1]}", token=TOKEN) as cut:
            listing._connection = cut._backend.connection
            for _ in lengths:
                with pytest.raises(ServerUnavailable):
                    listing.to_arrow()


def test_a_listing_may_be_left_unread_and_outlasts_its_client(site):
    with Client(server=site.server, token=TOKEN) as client:
        listing = client.games([3])
    assert len({repr(next(iter(listing))) for _ in range(12)}) == 1  # more often than there are turns
    assert listing.count() == 3000


@pytest.mark.slow
def test_a_wait_outlasts_a_restart_and_warns_of_missing_workers(deploy, redis, caplog):
    port = free_port()
    site = deploy(None, redis.url).go_remote("--port", port)
    job = site.direct.submit_records([GOMOKU], wait=False)
    caplog.clear()
    with pytest.raises(TimeoutError, match="job 1 is still queued after 0 seconds"):
        site.client.wait(job, timeout=0)
    seen = []
    waiting = threading.Thread(target=lambda: seen.append(site.client.wait(job, on_progress=seen.append)))
    waiting.start()
    eventually(lambda: "no worker is listening" in caplog.text, "the warning")
    site.service.kill()
    eventually(lambda: "trying again" in caplog.text, "the outage to be noticed")
    site.start("serve", "--port", port)
    site.start_workers()
    waiting.join()
    assert (seen[0].state, seen[-1].state) == ("queued", "done")


def test_a_remote_command_loads_no_database_library(site, new_interpreters, monkeypatch):
    monkeypatch.setitem(site.environment, "PYTHONPROFILEIMPORTTIME", "1")
    lines = site.run("games", "--output", "games.csv").stderr.splitlines()
    imported = {line.rpartition("|")[2].strip() for line in lines}
    assert imported & {"httpx", "sqlalchemy", "celery", "numba", "pandas", "fastapi"} == {"httpx"}
