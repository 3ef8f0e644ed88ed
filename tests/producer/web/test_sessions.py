"""The sessions that stand for the token in a browser."""

from contextlib import closing

import httpx
import pytest

from tests.producer.web.server import TOKEN, Server


class Browser(httpx.Client):
    """Signed in. It keeps sending its cookie, whatever a server says, and to any server."""

    def __init__(self, server, token=TOKEN):
        super().__init__(base_url=server.url, headers={"Host": "games"}, trust_env=False, timeout=200)
        answer = self.post("/session", json={"token": token})
        self.set_cookie = answer.headers["Set-Cookie"]
        self.cookies.clear()
        self.cookie = {"Cookie": self.set_cookie.partition(";")[0]}
        self.key, self.link = {"Tictac-Session": answer.json()["key"]}, {"session": answer.json()["id"]}

    def statuses(self, server):
        """Of a call by the page, and of a download."""
        url = f"{server.url}/api/verdicts"
        call = self.get(url, headers=self.cookie | self.key)
        return {call.status_code, self.get(url, params=self.link, headers=self.cookie).status_code}


@pytest.fixture
def signed_in(guarded):
    with closing(Browser(guarded)) as browser:
        yield browser


def test_a_wrong_token_begins_no_session(guarded):
    answer = guarded.post("/session", json={"token": "guess"})
    assert answer.json() == {"admitted": False}
    assert "Set-Cookie" not in answer.headers


def test_neither_half_of_a_session_admits_by_itself(guarded, signed_in):
    cookie, key, link = signed_in.cookie, signed_in.key, signed_in.link
    assert "HttpOnly" in signed_in.set_cookie and "SameSite=strict" in signed_in.set_cookie
    assert signed_in.statuses(guarded) == {200}
    with closing(Browser(guarded)) as other:
        for headers in (cookie, key, cookie | other.key, cookie | {"Tictac-Session": link["session"]}):
            assert signed_in.get("/api/jobs", headers=headers).status_code == 401
    assert signed_in.get("/api/jobs", params=link).status_code == 401
    nobody = {"guarded": True, "admitted": False, "name": None, "role": None}
    assert signed_in.get("/session", headers=cookie).json() == nobody


def test_a_link_changes_nothing_and_nor_does_another_site(signed_in):
    assert signed_in.delete("/api/jobs/0", params=signed_in.link, headers=signed_in.cookie).status_code == 401
    both = signed_in.cookie | signed_in.key
    assert signed_in.delete("/api/jobs/0", headers=both).status_code == 404
    assert signed_in.delete("/api/jobs/0", headers=both | {"Sec-Fetch-Site": "same-site"}).status_code == 403


def test_a_session_holds_on_every_server_until_it_ends_on_one(deploy):
    site = deploy(API_TOKEN=TOKEN)
    with closing(Server(site)) as first, closing(Browser(first)) as ann, closing(Browser(first)) as bob:
        with closing(Server(site, "--access-log")) as second:
            assert ann.statuses(second) == {200}
            assert ann.delete("/session", headers=ann.cookie | ann.key).status_code == 204
            assert ann.statuses(first) == ann.statuses(second) == {401}
            assert bob.statuses(first) == bob.statuses(second) == {200}
            assert bob.head(f"{second.url}/api/games", params=bob.link, headers=bob.cookie).status_code == 200
            assert "GET /api/verdicts" in second.process.log() and "HEAD /api/games" in second.process.log()
            assert bob.link["session"] not in second.process.log()

        site.environment["TICTAC_API_TOKEN"] = "another"
        with closing(Server(site)) as third:
            assert bob.statuses(third) == {401}

        site.sql("UPDATE tictac_sessions SET expires_at = expires_at - 7 * 24 * 3600")
        assert bob.statuses(first) == {401}


def test_a_session_has_its_tokens_role_and_ends_with_it_for_good(guarded):
    client = guarded.deployment.client
    with closing(Browser(guarded, client.create_token("visitor", "read"))) as browser:
        both = browser.cookie | browser.key
        who = {"guarded": True, "admitted": True, "name": "visitor", "role": "read"}
        assert browser.get("/session", headers=both).json() == who
        assert browser.statuses(guarded) == {200}
        assert browser.get("/api/tokens", headers=both).status_code == 403
        client.revoke_token("visitor")
        assert browser.statuses(guarded) == {401}
        client.create_token("visitor", "admin")
        assert browser.statuses(guarded) == {401}


def test_the_database_holds_no_part_of_a_session(guarded, signed_in):
    stored = str(guarded.deployment.sql("SELECT * FROM tictac_sessions"))
    parts = signed_in.cookie["Cookie"].partition("=")[2], *signed_in.key.values(), *signed_in.link.values()
    assert [part for part in parts if part in stored] == []
