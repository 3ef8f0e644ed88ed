"""The `serve` command: its flags, its life, and what it tells an operator."""

import json
import select
import signal
import socket
import time
from contextlib import closing

import httpx
import psutil
import pytest

from tests.conftest import start
from tests.producer.web.server import ARCHIVE, MUST_BLOCK, TOKEN, Server, padded, problem
from tests.support.servers import Postgres, eventually


@pytest.mark.parametrize(
    ("flags", "advice"),
    [
        (["--host", "0.0.0.0"], "set TICTAC_API_TOKEN, or pass --no-auth"),
        (["--tls-key", "key.pem"], "--tls-key needs --tls-cert"),
        (["--tls-cert", "missing.pem"], "in PEM and with no password: No such file"),
        (["--max-upload", "plenty"], "--max-upload must be a size"),
        (["--allow-origin", "games.example"], "--allow-origin must be an origin"),
    ],
)
def test_wrong_usage_says_what_to_do(laptop, flags, advice):
    assert advice in laptop.run("serve", "--port", 0, *flags, status=2).stderr


def test_a_port_in_use_is_reported(laptop, server):
    assert "already in use" in laptop.run("serve", "--port", server.port, status=1).stderr


def test_jobs_left_by_an_earlier_run_are_worked_off_and_stopping_fails_an_upload(laptop):
    left = laptop.client.submit(laptop.write("left.txt", ARCHIVE), wait=False)
    assert left.state == "queued"
    with closing(Server(laptop, "--allow-host", "Games.Example")) as server:
        assert server.ended(left.job)["verdicts"] == 4
        assert server.get("/api/jobs", headers={"Host": "games.example:80"}).status_code == 200
        with server.begin_upload("cut", padded("cut", ARCHIVE)):
            cut = server.job_named("cut")
            server.process.send_signal(signal.SIGINT)
            assert server.process.wait(200) == 0
    assert laptop.client.status(cut["job"]).state == "failed"
    assert laptop.client.workers() == []
    assert "Traceback" not in server.process.log()


def is_busy(process):
    before = psutil.Process(process.pid).cpu_times().user
    time.sleep(0.5)
    return psutil.Process(process.pid).cpu_times().user - before > 0.03


def test_a_long_search_holds_up_nothing_and_ends_with_its_caller(deploy):
    with closing(Server(deploy(API_TOKEN=TOKEN), "--max-nodes", 10**12, "--public-move")) as server:
        endless = json.dumps({"board": "h8i9", "nodes": 10**12})
        head = (
            f"POST /api/best-move HTTP/1.1\r\nAuthorization: Bearer {TOKEN}\r\nContent-Length: {len(endless)}"
        )
        with socket.create_connection(("127.0.0.1", server.port)) as searching:
            searching.sendall(f"{head}\r\n\r\n{endless}".encode())
            short = server.post("/api/best-move", json={"board": [[0] * 5] * 5, "nodes": 10})
            assert short.json()["status"] == "move"
            assert server.read("/healthz") == {"status": "ok"}
            with httpx.Client(base_url=server.url, trust_env=False) as stranger:
                assert stranger.post("/api/move", json={"board": MUST_BLOCK}).status_code == 200
                assert stranger.post("/api/best-move", json={"board": MUST_BLOCK}).status_code == 401
            assert not select.select([searching], [], [], 0)[0], server.process.log()
            eventually(lambda: is_busy(server.process), "the search to be seen at work")
        eventually(lambda: not is_busy(server.process), "the abandoned search to end")
        assert "Traceback" not in server.process.log()


def test_on_a_cluster_it_only_queues_and_rides_out_the_database(deploy, redis):
    with start(Postgres) as postgres, closing(Server(cluster := deploy(postgres.url(), redis.url))) as server:
        job = server.post("/api/jobs", content=ARCHIVE).json()["job"]
        assert server.read("/api/about")["embedded"] is False
        assert server.records("workers") == []
        assert server.metrics()["tictac_chunks", "bulk", "waiting"] == 1
        assert server.post(f"/api/jobs/{job}/cancel").json()["state"] == "cancelled"
        assert server.post(f"/api/jobs/{job}/retry").json()["state"] == "queued"

        postgres.stop()
        assert problem(server.get("/api/jobs")) == (503, "unavailable", None)
        assert server.get("/healthz").status_code == 503
        assert "postgres" not in server.get("/healthz").text
        assert server.post("/api/move", json={"board": MUST_BLOCK}).status_code == 200
        postgres.start()

        cluster.start_workers()
        assert server.ended(job)["state"] == "done"
        measured = server.metrics()
        assert (measured["tictac_results", "verdicts"], measured["tictac_results", "rejects"]) == (4, 1)
        assert (measured["tictac_workers", "bulk"], measured["tictac_chunks", "bulk", "waiting"]) == (1, 0)
        assert measured["tictac_oldest_waiting_seconds", "bulk"] == measured[("tictac_failed_attempts",)] == 0


@pytest.mark.parametrize("path", ["/", "/healthz", "/api/jobs", "/api/jobs/0", "/api/games?format=csv"])
def test_head_answers_as_get_does_without_the_body(server, path):
    head, get = server.head(path), server.get(path)
    assert (head.status_code, head.headers["content-type"]) == (get.status_code, get.headers["content-type"])
    assert head.content == b"" != get.content


def test_a_download_that_is_cut_off_lets_go_of_its_snapshot(deploy, postgres):
    server = Server(deploy(postgres.new_database()))
    server.store(ARCHIVE[:20] * 400_000)
    holding = "SELECT 1 FROM pg_stat_activity WHERE datname = current_database() AND backend_xmin IS NOT NULL"
    holding += " AND state = 'idle in transaction' AND query LIKE '%tictac_game_blocks%'"
    with server.stream("GET", "/api/games?format=jsonl&sort=length"):
        eventually(lambda: server.deployment.sql(holding))
    eventually(lambda: not server.deployment.sql(holding), "the snapshot to end", seconds=30)
    server.stop()
