"""`/docs`, and the OpenAPI document that it shows."""

import pytest
from playwright.sync_api import expect


def operations(server):
    paths = server.read("/openapi.json")["paths"]
    return {(method, path): each for path, methods in paths.items() for method, each in methods.items()}


def test_each_example_of_a_question_is_answered(server):
    asked = [
        (path, content["schema"]["examples"][0])
        for (_, path), each in operations(server).items()
        if each["tags"] == ["Play"] and (content := each["requestBody"]["content"]["application/json"])
    ]
    assert {server.post(path, json=example).status_code for path, example in asked} == {200}


def test_the_stated_default_of_k_holds_under_each_variant(server):
    k = operations(server)["post", "/api/judge"]["requestBody"]["content"]["application/json"]["schema"]
    assert "5 for exact, renju and caro" in k["properties"]["k"]["description"]
    for variant, usual in {"exact": 5, "renju": 5, "caro": 5, "freestyle": 15}.items():
        assert (
            server.post("/api/judge", json={"size": 15, "moves": [1], "variant": variant}).json()["k"]
            == usual
        )


@pytest.mark.slow
def test_the_form_example_is_answered_and_a_refusal_is_documented(server, page):
    page.goto(f"{server.url}/docs")
    page.get_by_text("/api/move", exact=True).click()
    page.get_by_label("Request content type").select_option("application/x-www-form-urlencoded")
    page.get_by_role("button", name="Try it out").click()
    status = page.locator(".live-responses-table tbody .response-col_status")
    page.get_by_role("button", name="Execute").click()
    expect(status).to_have_text("200")
    for board, refusal in (("nonsense", "400"), ("[[0]]", "422")):
        page.get_by_placeholder("board").fill(board)
        page.get_by_role("button", name="Execute").click()
        expect(status).to_have_text(refusal)
