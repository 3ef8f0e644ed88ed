"""The life of a token, and what a server does with a database that it may only read."""

import asyncio
import re
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import closing

import httpx
import pytest

from tests.db.test_servers import as_new_role
from tests.producer.web.server import ARCHIVE, MUST_BLOCK, Server, bearer, padded, problem
from tictac_producer import Client, InvalidOption, NotFound, ServerRefused
from tictac_producer.web.app import create_app
from tictac_producer.web.policy import Policy


def test_the_commands_print_a_token_once_and_store_only_its_hash(deploy, database_url):
    site = deploy(database_url)
    token = site.run("token", "create", "ann", "--role", "submit").stdout.split()[-1]
    assert re.fullmatch("tictac_[0-9a-f]{48}", token)
    assert "NAME ann has a token" in site.run("token", "create", "ann", "--role", "read", status=2).stderr
    assert "--role must be one of" in site.run("token", "create", "bob", "--role", "boss", status=2).stderr
    site.run("token", "revoke", "ann")
    [listed] = site.records("token", "list")
    assert (listed["name"], listed["role"]) == ("ann", "submit")
    assert listed["revoked_at"] > listed["created_at"]
    assert token[7:] not in str([listed, site.sql("SELECT * FROM tictac_tokens")])
    assert "no token named 'bob'" in site.run("token", "revoke", "bob", status=1).stderr


@pytest.mark.parametrize("name", ["", " ", "a b", "a/b", "..", "-a", "a\n", "a\0", "é", "\ud800", "a" * 65])
def test_a_name_is_plain(laptop, name):
    with pytest.raises(InvalidOption, match="name must be"):
        laptop.client.create_token(name, "read")
    with pytest.raises(NotFound):
        laptop.client.revoke_token(name)


def test_the_first_token_closes_a_running_server_and_revoking_the_last_does_not_open_it(laptop):
    def statuses(server, headers=None):
        move = server.post("/api/move", json={"board": MUST_BLOCK}, headers=headers)
        return {move.status_code, server.get("/api/jobs", headers=headers).status_code}

    with closing(Server(laptop, "--no-auth")) as server:
        assert server.read("/session") == {"guarded": False, "admitted": True, "name": None, "role": "admin"}
        wanted, afar = {"name": "ann", "role": "admin"}, {"X-Forwarded-For": "192.0.2.1"}
        assert problem(server.post("/api/tokens", json=wanted, headers=afar)) == (403, "first_token", None)
        with Client(server=server.url) as visitor, pytest.raises(ServerRefused, match="own machine"):
            visitor._backend.connection._http.headers.update(afar)
            visitor.create_token(**wanted)
        assert statuses(server) == {200}
        ann = server.new_token(**wanted)
        assert (statuses(server), statuses(server, ann)) == ({401}, {200})
        laptop.client.revoke_token("ann")
        assert statuses(server, ann) == statuses(server) == {401}
        with closing(Server(laptop)) as restarted:
            assert statuses(restarted) == {401}
        laptop.sql("DELETE FROM tictac_tokens")
        assert statuses(server, ann) == statuses(server) == {401}


def test_a_name_with_jobs_passes_to_a_new_token_only_on_purpose(guarded):
    old = guarded.new_token("leaver", "submit")
    job = guarded.post("/api/jobs?again=true", content=ARCHIVE, headers=old).json()["job"]
    guarded.delete("/api/tokens/leaver").raise_for_status()
    wanted = {"name": "leaver", "role": "submit"}
    refused = guarded.post("/api/tokens", json=wanted)
    assert problem(refused) == (422, "invalid_field", "name") and "still owns jobs" in refused.text
    lost, new = (guarded.post("/api/tokens", json=wanted | {"replace": True}).json()["token"] for _ in "ab")
    assert guarded.delete(f"/api/jobs/{job}", headers=old).status_code == 401
    assert guarded.delete(f"/api/jobs/{job}", headers=bearer(lost)).status_code == 401
    assert guarded.delete(f"/api/jobs/{job}", headers=bearer(new)).status_code == 204


def test_an_admin_renews_and_revokes_its_own_token_through_the_service(guarded):
    with Client(server=guarded.url, token=guarded.deployment.client.create_token("self", "admin")) as old:
        token = old.create_token("self", "admin", replace=True)
        with pytest.raises(ServerRefused, match="needs a valid token: this one is mistyped or revoked"):
            old.tokens()
    with Client(server=guarded.url, token=token) as new:
        new.revoke_token("self")
    assert guarded.get("/api/jobs", headers=bearer(token)).status_code == 401


def test_a_stored_token_in_the_servers_environment_keeps_its_role(deploy):
    site = deploy()
    site.environment["TICTAC_API_TOKEN"] = site.client.create_token("rita", "read")
    with closing(Server(site)) as server:
        assert server.read("/session")["role"] == "read"
        site.client.revoke_token("rita")
        assert server.get("/api/jobs").status_code == 401


def test_revoking_a_token_ends_its_upload(deploy):
    with closing(Server(site := deploy())) as server:
        token = site.client.create_token("ann", "submit")
        server.headers.update(bearer(site.client.create_token("root", "admin")))
        sent = f"Authorization: Bearer {token}\r\n"
        with server.begin_upload("cut", padded("cut", ARCHIVE), headers=sent) as upload:
            job = server.job_named("cut")["job"]
            site.client.revoke_token("ann")
            upload.sendall(b"\n")
            assert upload.recv(100).startswith(b"HTTP/1.1 401")
        assert server.ended(job)["state"] == "failed"


def test_revoking_a_token_ends_its_wait_for_a_job(deploy):
    with closing(Server(site := deploy())) as server, ThreadPoolExecutor() as pool:
        reader = bearer(site.client.create_token("waiter", "read"))
        token = site.client.create_token("root", "admin")
        server.headers.update(bearer(token))
        sent = f"Authorization: Bearer {token}\r\n"
        with server.begin_upload("awaited", padded("awaited", ARCHIVE), headers=sent):
            job = server.job_named("awaited")["job"]
            answer = pool.submit(server.get, f"/api/jobs/{job}?wait=30", headers=reader)
            assert wait([answer], timeout=0.5).not_done
            site.client.revoke_token("waiter")
            assert problem(answer.result()) == (401, "unauthorized", "Authorization")


def test_an_answer_is_withheld_if_its_token_was_revoked_while_it_was_made(monkeypatch, laptop):
    client = laptop.client
    headers = bearer(client.create_token("slow", "read"))
    monkeypatch.setattr(Client, "jobs", lambda *_, **__: client.revoke_token("slow") or iter(()))
    transport = httpx.ASGITransport(create_app(client, Policy()))
    answer = asyncio.run(
        httpx.AsyncClient(transport=transport).get("http://localhost/api/jobs", headers=headers)
    )
    assert problem(answer) == (401, "unauthorized", "Authorization")


def test_a_read_only_server_refuses_writes_for_good(deploy, database_url, request):
    owner = deploy(database_url)
    owner.client.submit(owner.write("games.txt", ARCHIVE))
    admin = bearer(owner.client.create_token("root", "admin"))
    url = f"{database_url}?mode=ro"
    if not database_url.startswith("sqlite"):
        grant = "GRANT SELECT ON ALL TABLES IN SCHEMA public TO {}"
        url = as_new_role(request.getfixturevalue("postgres"), database_url, grant)
    server = Server(deploy(url))
    server.headers.update(admin)
    assert len(server.records("verdicts")) == 4
    for refused in (
        server.post("/api/jobs?again=true", content=ARCHIVE),
        server.delete("/api/jobs/1"),
        server.delete("/api/tokens/root"),
    ):
        assert problem(refused) == (403, "access_denied", None)
        assert "Retry-After" not in refused.headers
    server.stop()
    assert "trying again" not in server.process.log()
