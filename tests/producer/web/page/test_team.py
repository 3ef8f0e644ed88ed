"""Who is signed in, what each role is offered, and an admin's tokens."""

from playwright.sync_api import expect

from tests.producer.web.page.access import check_access
from tests.producer.web.page.support import button, cells, choose, field, link, settled, store, visit
from tests.producer.web.server import ARCHIVE, EZIO, Server


def sign_in(page, token):
    field(page, "Token").fill(token)
    page.keyboard.press("Enter")


def make_token(page, name):
    field(page, "Holder").fill(name)
    field(page, "Holder").press("Enter")
    return shown_token(page, name)


def shown_token(page, name):
    return page.get_by_role("alert").filter(has_text=f"token of {name} now").locator("code").inner_text()


def actions(page):
    settled(page)
    return page.locator(".heading button, .review button").all_inner_texts()


def test_an_open_server_becomes_a_team_s_and_each_role_gets_its_own_actions(deploy, page):
    server = Server(deploy())
    others = server.store(ARCHIVE)
    visit(page, server)
    link(page, "Tokens").click()
    expect(page.get_by_role("alert")).to_contain_text("This server is open to all")
    tokens = {"root": make_token(page, "root")}
    expect(page.locator(".who")).to_contain_text("root admin")
    for name, role in (("ann", "submit"), ("bo", "read")):
        field(page, "Role").select_option(role)
        tokens[name] = make_token(page, name)
    expect(page.locator("tbody tr")).to_have_count(3)
    assert [row[:2] for row in cells(page, "Tokens")] == [
        ["root", "Admin"],
        ["ann", "Submit"],
        ["bo", "Read"],
    ]
    check_access(page)

    def become(name, address):
        button(page, "Sign out").click()
        expect(page.locator("main")).not_to_contain_text("Copy the token")
        sign_in(page, tokens[name])
        expect(page.locator(".who")).to_contain_text(name)
        visit(page, server, address)

    become("ann", "/tokens")
    expect(page.locator(".empty")).to_contain_text("needs a token with the role “admin”")
    expect(link(page, "Tokens")).to_have_count(0)
    visit(page, server)
    choose(page, {"own.txt": EZIO})
    own = store(page)
    expect(page.locator(".heading")).to_contain_text("by ann")
    assert actions(page) == ["Review", "Delete"]
    visit(page, server, f"/jobs/{others}")
    expect(page.locator(".heading")).to_contain_text(f"Job {others} ·")
    assert actions(page) == []

    become("bo", "/")
    assert [row[2] for row in cells(page, "Jobs")] == ["ann", "–"]
    expect(page.locator(".dropzone")).to_have_count(0)
    visit(page, server, f"/jobs/{own}/games/1")
    expect(page.locator(".review")).to_have_text("This game is not reviewed.")

    become("root", "/tokens")
    for verb, name in (("Revoke", "bo"), ("Renew", "ann")):
        button(page, f"{verb} {name}").click()
        page.get_by_role("dialog").get_by_role("button", name=verb).click()
        expect(button(page, "Revoke bo")).to_have_count(0)
        settled(page)
    tried = tokens["bo"], tokens["ann"], shown_token(page, "ann")
    answers = [server.get("/api/jobs", headers={"Authorization": f"Bearer {each}"}) for each in tried]
    assert [each.status_code for each in answers] == [401, 401, 200]
    server.stop()
