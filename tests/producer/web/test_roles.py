"""Every route, against each role and against none. A new route needs a line in `NEEDS`."""

import asyncio

import httpx
import pytest
from fastapi.routing import iter_route_contexts

from tests.producer.web.server import ARCHIVE, bearer
from tictac_producer import Client, ServerRefused
from tictac_producer.web.app import create_app
from tictac_producer.web.policy import Policy

ROLES = ["read", "submit", "admin"]


def each(pattern, names):
    return [pattern.format(name) for name in names.split()]


QUESTIONS = "verdicts games moves mistakes rejects stats players pairs crosstable openings positions accuracy"
OF_THE_OWNER = ["DELETE /api/jobs/{job}", *each("POST /api/jobs/{{job}}/{}", "review cancel retry")]
NEEDS = {
    None: [
        *each("GET {}", "/ /docs /static/{path} /static/js/declared.js /healthz"),
        *each("{} /session", "GET POST DELETE"),
    ],
    "read": [
        *each("POST /api/{}", "move best-move play replay estimates judge"),
        *each("GET /api/{}", f"{QUESTIONS} report aliases bots workers queues about"),
        *each("GET /api/{}", "jobs jobs/{job} jobs/{job}/games/{game} jobs/{job}/match"),
        *each("GET {}", "/metrics /openapi.json"),
        *each("POST /api/calls/{}", f"{QUESTIONS} aliases show bots match_status match_openings submitter"),
        *each(
            "POST /api/calls/{}", "jobs status glance warn_if_unheard overlaps workers queues totals embedded"
        ),
    ],
    "submit": [
        *OF_THE_OWNER,
        *("POST /api/jobs", "PUT /api/uploads/{file}", "POST /api/matches"),
        *each("POST /api/calls/{}", "review cancel retry delete match"),
        *each("POST /api/calls/{}", "submission_terms begin_submission end_submission post append_chunk"),
        *each("POST /api/calls/{}", "survey_ledger find_entries find_families find_file_names stored_plays"),
        *each("POST /api/calls/{}", "pause_input renew_input abandon_input withdraw_file"),
        *each("POST /api/calls/{}", "find_keyed_job note_keyed_input note_archives recall_archive"),
    ],
    "admin": [
        *("GET /api/tokens", "POST /api/tokens", "DELETE /api/tokens/{name}"),
        *each("{} /api/aliases", "PUT DELETE"),
        *each("POST /api/calls/{}", "alias remove_alias doctor create_token tokens revoke_token"),
    ],
}


@pytest.fixture(scope="module")
def tokens(guarded):
    client = guarded.deployment.client
    made = {role: client.create_token(f"a-{role}", role) for role in ROLES}
    made |= {name: client.create_token(name, "submit") for name in ("owner", "revoked")}
    client.revoke_token("revoked")
    return made


@pytest.fixture(scope="module")
def call(guarded, tokens):
    """Calls a route as the holder of a token, with no arguments that would change anything."""
    with httpx.Client(base_url=guarded.url, trust_env=False, timeout=200) as http:

        def call(route, holder, job=0):
            method, path = route.split()
            path = path.format(job=job, game=1, file="a", name="nobody", path="icon.svg")
            return http.request(method, path, headers=bearer(tokens[holder]) if holder else {})

        yield call


def test_the_table_has_every_route(laptop):
    served = [
        f"{method} {route.path_format}"
        for route in iter_route_contexts(create_app(laptop.client, Policy()).routes)
        for method in route.methods or ["GET"]
        if method != "HEAD"
    ]
    assert set(served) == {route for routes in NEEDS.values() for route in routes}


@pytest.mark.parametrize("holder", [None, "revoked", *ROLES])
def test_each_route_admits_its_role_and_those_above(call, holder):
    def outcome(answer):
        if answer.status_code == 403:
            assert f"needs the role {answer.json()['role']}" in answer.json()["message"]
            return f"needs {answer.json()['role']}"
        assert answer.status_code < 500 and "no such route" not in answer.text, answer.text
        return "unknown" if answer.status_code == 401 else "admitted"

    def expected(role):
        if role and holder not in ROLES:
            return "unknown"
        return f"needs {role}" if role and ROLES.index(holder) < ROLES.index(role) else "admitted"

    wanted = {route: expected(role) for role, routes in NEEDS.items() for route in routes}
    assert {route: outcome(call(route, holder)) for route in wanted} == wanted


def test_a_stranger_cannot_tell_which_routes_there_are(call):
    assert call("GET /api/nothing", None).status_code == call("PATCH /api/jobs", None).status_code == 401


def test_a_route_that_declares_no_role_is_for_admins(laptop):
    submitter, admin = (bearer(laptop.client.create_token(role, role)) for role in ("submit", "admin"))
    app = create_app(laptop.client, Policy())
    app.get("/forgotten")(lambda: "secret")

    async def statuses():
        async with httpx.AsyncClient(transport=httpx.ASGITransport(app), base_url="http://localhost") as http:
            return [(await http.get("/forgotten", headers=who)).status_code for who in ({}, submitter, admin)]

    assert asyncio.run(statuses()) == [401, 403, 200]


def test_only_its_owner_and_admins_change_a_job(guarded, tokens, call):
    assert set(OF_THE_OWNER) == {route for route in NEEDS["submit"] if "{job}" in route}
    nobodys = guarded.store(ARCHIVE)
    sent = guarded.post("/api/jobs?again=true", content=ARCHIVE, headers=bearer(tokens["owner"]))
    owned = guarded.ended(sent.json()["job"])
    assert owned["owner"] == "owner"
    for job in (nobodys, owned["job"], f"+{owned['job']}", f"{owned['job']}.0"):
        for route in OF_THE_OWNER:
            refused = call(route, "submit", job)
            assert (refused.status_code, refused.json()["role"]) == (403, "admin")
    with Client(server=guarded.url, token=tokens["submit"]) as other:
        for change in (other.review, other.cancel, other.retry, other.delete):
            with pytest.raises(ServerRefused, match="belongs to owner"):
                change(owned["job"])
    untouched = guarded.read(f"/api/jobs/{owned['job']}")
    assert (untouched["state"], untouched["reviewed"]) == ("done", 0)
    for route in [*OF_THE_OWNER[1:], OF_THE_OWNER[0]]:
        assert call(route, "owner", owned["job"]).is_success
        assert call(route, "admin", nobodys).is_success


def test_the_reference_names_each_routes_role(guarded):
    for path, methods in guarded.read("/openapi.json")["paths"].items():
        for method, operation in methods.items():
            [role] = operation["security"][0]["token"] if operation["security"] else [None]
            assert f"{method.upper()} {path}" in NEEDS[role]
