"""Redis as people run it: shared, full, behind TLS, on a socket, or watched by Sentinel."""

import json
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path

import pytest
from celery import Celery

from tests.support.servers import Redis, eventually, free_port
from tictac_producer import Client

pytestmark = pytest.mark.slow

GAME = {"size": 3, "moves": [1, 4, 2, 5, 3]}


def broker_check(url, tmp_path):
    with Client(f"sqlite:///{tmp_path}/tictac.db", url) as client:
        return next(check for check in client.doctor() if check.check == "broker")


def judges(site):
    site.start_workers()
    return site.client.wait(site.client.submit_records([GAME], wait=False), timeout=90).verdicts == 1


def test_two_installations_and_another_application_share_a_redis(deploy, postgres, redis):
    ours, theirs = (deploy(postgres.new_database(), redis.url) for _ in range(2))
    with Celery(broker=redis.url, set_as_current=False) as foreign:
        foreign.send_task("mail.send", queue="bulk")
    theirs.client.submit_records([GAME], wait=False)
    assert judges(ours)
    assert [redis.client.llen(key) for key in ("bulk", theirs.queue_key("bulk"))] == [1, 1]

    def inspect(site, what):
        command = [sys.executable, "-m", "celery", "-A", "tictac_worker", "inspect", what, "--timeout", "20"]
        command += ["--destination", f"celery@{site.client.workers()[0].host}"]
        return subprocess.check_output(command, env=site.environment, text=True)

    assert "pong" in inspect(ours, "ping")
    assert ours.database not in inspect(ours, "conf")


def test_a_spawned_pool_works_logs_json_and_stops(cluster):
    cluster.rig(spawn=True)
    cluster.environment["TICTAC_LOG_FORMAT"] = "json"
    assert judges(cluster)
    [worker] = cluster.processes
    eventually(lambda: '"stored"' in worker.log())
    lines = [line for line in worker.log().splitlines() if "self.run()" not in line]  # billiard's own
    [line] = [each for each in map(json.loads, lines) if "stored" in each]
    assert (line["job"], line["chunk"], line["stored"]["verdicts"]) == (1, 1, 1)
    assert b"billiard" in Path(f"/proc/{line['process']}/cmdline").read_bytes()
    worker.terminate()
    assert worker.wait(60) == 0


def test_doctor_finds_workers_that_take_nothing(cluster, monkeypatch):
    cluster.rig(deaf=True)
    cluster.start_workers()
    cluster.client.submit_records([GAME], wait=False)
    monkeypatch.setenv("TICTAC_LEASE_SECONDS", "1")
    with Client(cluster.database, cluster.broker) as client:
        [fault] = eventually(lambda: [check for check in client.doctor() if not check.ok])
    assert "leave waiting chunks untouched" in fault.finding


def test_doctor_finds_a_full_redis(redis, tmp_path):
    redis.client.config_set("maxmemory", 1)
    found = broker_check(redis.url, tmp_path)
    assert (found.ok, "raise its maxmemory" in found.fix) == (False, True)


def test_tls_is_verified_with_the_host_name(deploy, tmp_path):
    key, certificate, port = tmp_path / "key.pem", tmp_path / "certificate.pem", free_port()
    request = [
        "openssl",
        "req",
        "-x509",
        "-newkey",
        "rsa:2048",
        "-nodes",
        "-subj",
        "/CN=test",
        "-keyout",
        key,
    ]
    subprocess.run([*request, "-out", certificate, "-addext", "subjectAltName=IP:127.0.0.1"], check=True)
    tls = [
        "--tls-port",
        port,
        "--tls-cert-file",
        certificate,
        "--tls-key-file",
        key,
        "--tls-auth-clients",
        "no",
    ]
    with closing(Redis(arguments=tls)) as server:
        trusted = f"rediss://127.0.0.1:{port}?ssl_ca_certs={certificate}"
        for url in (f"rediss://127.0.0.1:{port}", trusted.replace("127.0.0.1", "localhost")):
            found = broker_check(url, tmp_path)
            assert (found.ok, "ssl_ca_certs" in found.fix) == (False, True), found
        assert broker_check(f"rediss://localhost:{port}?ssl_cert_reqs=none", tmp_path).ok
        assert broker_check(f"{url}&ssl_check_hostname=false", tmp_path).ok
        server.client.config_set("tls-ca-cert-file", certificate.as_posix(), "tls-auth-clients", "yes")
        assert not broker_check(trusted, tmp_path).ok
        trusted += f"&ssl_certfile={certificate}&ssl_keyfile={key}"
        assert judges(deploy(None, trusted))


def test_sentinel_names_the_master(deploy, redis, tmp_path):
    port, settings = free_port(), tmp_path / "sentinel.conf"
    settings.write_text(f"bind 127.0.0.1\nport {port}\nsentinel monitor main 127.0.0.1 {redis.port} 1\n")
    with closing(Redis(port, ["redis-server", str(settings), "--sentinel"])) as sentinel:
        sentinel.client.execute_command("ACL", "SETUSER", "default", ">secret")
        sentinels = f"sentinel://127.0.0.1:{free_port()};sentinel://127.0.0.1:{port}/0"
        assert not broker_check(f"{sentinels}?master_name=main", tmp_path).ok
        assert judges(deploy(None, f"{sentinels}?master_name=main&sentinel_password=secret"))


@pytest.mark.parametrize(
    "url",
    [
        "redis://:p%40;ss@127.0.0.1:{port}?db=3&socket_timeout=5&heartbeat=5",
        "redis://127.0.0.1:{port}/3?password=p%40%3Bss&socket_keepalive=true&health_check_interval=9",
        "unix://:p%40;ss@{socket}?db=3",
        "redis+socket://:p%40;ss@{socket}?virtual_host=/3",
    ],
)
def test_options_and_sockets(deploy, url):
    with (
        tempfile.TemporaryDirectory() as folder,
        closing(Redis(arguments=["--unixsocket", f"{folder}/s"])) as redis,
    ):
        redis.client.config_set("requirepass", "p@;ss")
        site = deploy(None, url.format(port=redis.port, socket=f"{folder}/s"))
        site.client.submit_records([GAME], wait=False)
        assert list(redis.client.info("keyspace")) == ["db3"]


@pytest.mark.parametrize(
    ("url", "cause"),
    [
        ("amqp://127.0.0.1", "the scheme amqp:// is not supported"),
        ("redis://127.0.0.1:1?db=one", "db cannot be 'one'"),
        ("redis://127.0.0.1:1?socket_timeout=-1", "socket_timeout cannot be '-1'"),
        ("redis://127.0.0.1?ssl_ca_certs=a.pem", "needs the scheme rediss://"),
        ("sentinel://127.0.0.1", "master_name=NAME"),
        ("127.0.0.1:1", "write redis://"),
    ],
)
def test_an_address_that_cannot_work_is_refused_with_its_cause(tmp_path, url, cause):
    assert cause in broker_check(url, tmp_path).finding
