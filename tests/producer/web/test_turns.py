"""One heavy user does not stop the rest. Downloads that nobody reads stand for slow queries."""

import asyncio
import random
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing

import httpx
import pytest

from tests.producer.web.conftest import serving
from tests.producer.web.server import STALE, TOKEN, Server, bearer, problem
from tests.support.servers import eventually
from tictac_producer import Client
from tictac_producer.web.turns import Turns

GAMES = 60_000  # as JSON, far more than sockets hold
SHARE = 2  # of one caller, by default
DOWNLOAD = "/api/games?format=jsonl"
IMPATIENT = """
from tictac_producer import cli
from tictac_producer.web import watchdog
watchdog.STALL_SECONDS = 0.2
cli.main()
"""


@pytest.fixture(scope="module")
def busy(tmp_path_factory):
    with serving(tmp_path_factory.mktemp("busy"), API_TOKEN=TOKEN) as server:
        server.store(STALE * GAMES)
        yield server


def await_queries(server, working, waiting):
    def are_there():
        found = server.metrics()
        return [found["tictac_requests", "queries", each] for each in ("working", "waiting")] == [
            working,
            waiting,
        ]

    eventually(are_there, f"{working} queries at work and {waiting} waiting", seconds=60)


def test_a_heavy_user_queues_behind_itself_only(busy):
    heavy, light = busy.new_token("heavy", "read"), busy.new_token("light", "read")
    with ExitStack() as downloads:
        for _ in range(SHARE):
            downloads.enter_context(busy.begin_get(DOWNLOAD, heavy))
        await_queries(busy, SHARE, 0)
        with ExitStack() as abandoned:
            for _ in range(99):
                abandoned.enter_context(busy.begin_get("/api/players", heavy))
            patient = busy.begin_get("/api/stats", heavy)
            await_queries(busy, SHARE, 100)
            refused = busy.get("/api/players", headers=heavy)
            assert problem(refused) == (429, "busy", None) and refused.headers["Retry-After"]
            assert busy.read("/healthz") == {"status": "ok"}
            assert busy.get("/api/jobs", headers=heavy).status_code == 200
            assert busy.get("/api/stats", headers=light).json()["records"][0]["stale"] == GAMES
        await_queries(busy, SHARE, 1)
    with patient:
        assert patient.recv(100).startswith(b"HTTP/1.1 200")
    await_queries(busy, 0, 0)


def test_remote_clients_take_the_same_turns(busy):
    token = busy.deployment.client.create_token("remote", "read")
    with Client(server=busy.url, token=token) as client, ExitStack() as stack, ThreadPoolExecutor() as pool:
        for _ in range(SHARE):
            stack.enter_context(busy.begin_get(DOWNLOAD, bearer(token)))
        await_queries(busy, SHARE, 0)
        stats = pool.submit(client.stats)
        try:
            await_queries(busy, SHARE, 1)
        finally:
            stack.close()
        assert stats.result()[0].stale == GAMES


def test_revoking_a_token_ends_its_download_and_its_waiting_queries(busy):
    leaver = busy.new_token("leaver", "read")
    with ExitStack() as stack:
        downloads = [stack.enter_context(busy.stream("GET", DOWNLOAD, headers=leaver)) for _ in range(SHARE)]
        waiting = stack.enter_context(busy.begin_get("/api/stats", leaver))
        await_queries(busy, SHARE, 1)
        busy.delete("/api/tokens/leaver").raise_for_status()
        with pytest.raises(httpx.RemoteProtocolError):
            downloads[0].read()
        assert waiting.recv(100).startswith(b"HTTP/1.1 401")


@pytest.mark.slow
def test_a_stalled_download_is_broken_off_only_for_a_query_that_waits(busy):
    with (
        closing(Server(busy.deployment, program=[sys.executable, "-c", IMPATIENT])) as server,
        ExitStack() as stack,
    ):
        for _ in range(SHARE):
            stack.enter_context(server.begin_get(DOWNLOAD, bearer(TOKEN)))
        await_queries(server, SHARE, 0)
        assert "broken off" not in server.process.log()
        assert server.records("stats")[0]["stale"] == GAMES
        assert "nothing was read of it while other queries waited" in server.process.log()
        assert "Traceback" not in server.process.log()


def test_a_newcomer_is_served_within_one_round_however_many_wait():
    async def play():
        turns, requests = Turns("queries", 2), []
        for caller in [*"abc" * 20, "new"]:
            stack = ExitStack()
            requests.append((caller, stack.enter_context(turns.queued(caller)), stack))
        newcomer, ended = requests[-1][1], 0
        while not newcomer.done():
            request = next(each for each in requests if each[1].done())
            requests.remove(request)
            request[2].close()
            ended += 1
        return ended

    assert asyncio.run(play()) <= len("abc") + 1


@pytest.mark.parametrize("seed", range(3))
def test_places_are_bounded_and_none_is_lost_in_any_order_of_coming_and_going(seed):
    async def play(chance):
        turns, requests = Turns("queries", 8), []
        for _ in range(2000):
            if requests and chance.random() < 0.49:
                requests.pop(chance.randrange(len(requests)))[2].close()
            else:
                caller, stack = chance.choice("aaaabbcdefghij"), ExitStack()
                requests.append((caller, stack.enter_context(turns.queued(caller)), stack))
            held = Counter(caller for caller, turn, _ in requests if turn.done())
            assert turns.working == held.total() <= 8 and max(held.values(), default=0) <= 4
            assert turns.waiting == len(requests) - held.total()
            assert all(held[caller] >= 8 - held.total() for caller, turn, _ in requests if not turn.done())

    asyncio.run(play(random.Random(seed)))
