"""The token, and what other web sites can do through a visitor's browser."""

import httpx
import pytest

from tests.producer.web.server import ARCHIVE, GAME_SITE, MUST_BLOCK, TOKEN, problem

OTHER_SITE = "https://other.example"
BOARD = {"board": MUST_BLOCK}


@pytest.fixture
def stranger(guarded):
    with httpx.Client(base_url=guarded.url, trust_env=False) as client:
        yield client


@pytest.mark.parametrize(
    "headers",
    [
        {"Authorization": f"Bearer {TOKEN}x"},
        {"Authorization": "Bearer"},
        {"Authorization": b"Bearer \xff"},
        {"Authorization": TOKEN},
        {"Host": "localhost", "Cookie": "tictac_session=9999999999.00"},
    ],
)
def test_a_wrong_token_is_refused(stranger, headers):
    refused = stranger.get("/api/jobs", headers=headers)
    assert problem(refused) == (401, "unauthorized", "Authorization")
    assert refused.headers["WWW-Authenticate"] == "Bearer"


@pytest.mark.parametrize("method", ["GET", "POST", "OPTIONS"])
@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": OTHER_SITE},
        {"Origin": "null"},
        {"Origin": "http://127.0.0.1:1"},
        {"Sec-Fetch-Site": "cross-site"},
    ],
)
def test_other_sites_can_neither_read_nor_change_jobs(server, method, headers):
    refused = server.request(method, "/api/jobs", content=ARCHIVE, headers=headers)
    assert problem(refused) == (403, "cross_site", "Origin")
    assert "Access-Control-Allow-Origin" not in refused.headers


def test_a_link_from_another_site_may_be_followed_but_its_form_may_not_be_sent(server):
    navigation = {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"}
    assert server.get("/api/jobs", headers=navigation).status_code == 200
    assert server.post("/api/jobs", content=ARCHIVE, headers=navigation).status_code == 403


@pytest.mark.parametrize(
    ("host", "status"),
    [
        ("localhost:80", 200),
        ("[::1]:80", 200),
        ("127.0.0.1", 200),
        ("rebound.example", 403),
        ("localhost.example", 403),
    ],
)
def test_without_a_token_only_names_that_cannot_be_rebound_are_served(server, host, status):
    assert server.get("/api/jobs", headers={"Host": host, "Origin": f"http://{host}"}).status_code == status


def test_with_the_token_any_name_is_served(guarded):
    assert guarded.get("/api/jobs", headers={"Host": "api:8080"}).status_code == 200


def test_game_clients_are_answered_under_any_name_but_pages_cannot_read_it(server):
    answer = server.post("/api/move", json=BOARD, headers={"Host": "tictac.example", "Origin": OTHER_SITE})
    assert answer.status_code == 200
    assert "Access-Control-Allow-Origin" not in answer.headers


def test_a_named_origin_gets_the_move_route_and_no_other(guarded, stranger):
    def allowed(response):
        return response.headers.get("Access-Control-Allow-Origin")

    asking = {"Access-Control-Request-Method": "POST", "Access-Control-Request-Headers": "authorization"}
    assert allowed(stranger.options("/api/move", headers={"Origin": GAME_SITE, **asking})) == GAME_SITE
    assert allowed(guarded.post("/api/move", json=BOARD, headers={"Origin": GAME_SITE})) == GAME_SITE
    assert allowed(guarded.post("/api/move", json=BOARD, headers={"Origin": OTHER_SITE})) is None
    assert guarded.get("/api/jobs", headers={"Origin": GAME_SITE}).status_code == 403


def test_the_page_may_not_be_framed_nor_load_from_elsewhere(stranger):
    policy = stranger.get("/").raise_for_status().headers["Content-Security-Policy"]
    assert "default-src 'self'" in policy and "frame-ancestors 'none'" in policy


def test_the_pages_folder_leads_nowhere_else(stranger):
    for path in ("/static/%2e%2e/policy.py", "/static/%2e%2e/api/jobs", "/static/%00"):
        assert stranger.get(path).status_code == 404
