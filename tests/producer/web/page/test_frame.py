"""What holds for every view: signing in, outages, damaged links and other sites."""

import re

from playwright.sync_api import expect

from tests.producer.web.page.access import check_access, serious
from tests.producer.web.page.support import (
    GOMOKU,
    PHONE,
    button,
    cells,
    choose,
    downloaded,
    field,
    link,
    settled,
    store,
    visit,
    zipped,
)
from tests.producer.web.server import ARCHIVE, EZIO, TOKEN, Server, padded

LONG = "long" * 40


def test_every_view_fits_and_is_accessible(server, league_job, page):
    """The views of matches, grades and tokens are checked in their own tests."""
    files = [(LONG, ARCHIVE), ("b.json", '{"board": "X../.O./..."}'), ("c", GOMOKU)]
    mixed = server.store(zipped(files), file=LONG, review=True, nodes=5000)
    server.store("nothing to see", file=LONG)  # for the longest state that the list of jobs can show
    views = [
        *(
            f"/jobs/{league_job}?{tab}"
            for tab in ("size=3", "tab=players", "tab=players&name=Ann", "tab=openings&moves=5")
        ),
        *(f"/jobs/{mixed}?tab={tab}" for tab in ("verdicts&size=15", "mistakes", "moves", "rejects")),
        *(f"/jobs/{mixed}/games/1?file_number={file}" for file in (1, 2, 3)),
        *("/play?size=7&outcomes=true&you=both", "/nowhere", "/"),
    ]
    visit(page, server, "/nowhere")
    for view in views:
        page.evaluate("view => new Promise(done => (onhashchange = done, location.hash = view))", view)
        check_access(page)
    choose(page, {LONG: ARCHIVE, "notes.txt": "5 9 3\n1 2 3 4\n"})
    page.get_by_text("Reading options").click()
    check_access(page)


def test_docs_give_the_meaning_of_every_field_of_every_route(server):
    document = server.read("/openapi.json")

    def blank(node, where):
        children = (
            node.items() if isinstance(node, dict) else enumerate(node) if isinstance(node, list) else ()
        )
        for name, child in children:
            if name in ("properties", "parameters"):
                fields = child.items() if name == "properties" else ((each["name"], each) for each in child)
                yield from (f"{where}/{key}" for key, each in fields if not each.get("description"))
            yield from blank(child, f"{where}/{name}")

    assert list(blank(document, "")) == []


DAMAGED = {
    "/jobs/999999": ("There is no job 999999", "See all jobs"),
    "/jobs/99999999999999999999": ("There is no page at this address", "See all jobs"),
    "/jobs/%E0%A4%A": ("There is no page at this address", "See all jobs"),
    "/?after=x": ("This link is damaged", "See the newest jobs"),
    "/jobs/{job}?size=banana": ("“Size” must be a valid integer", "Clear “Size”"),
    "/jobs/{job}?tab=players&tag=x": ("“Tag” must be", "Clear “Tag”"),
    "/jobs/{job}?after={job}-1-999": ("This link is damaged", "Go to the start"),
    "/jobs/{job}?after=zzz": ("This link is damaged", "Go to the start"),
    "/jobs/{job}?tab=constructor&size=9": ("Nothing matches", "Clear the filters"),
    "/jobs/{job}?tab=openings&moves=5-5": ("This link is damaged", "Go to the start"),
    "/jobs/{job}/games/401": ("No game or board 401 is stored", "Job {job}"),
    "/jobs/{job}/games/1?file_number=x": ("This link is damaged", "Job {job}"),
    "/play?moves=1-1": ("This link is damaged: move 2 repeats sector 1", "Start a new game"),
    "/play?moves=1-x": ("This link is damaged", "Start a new game"),
    "/play?size=99": ("impossible value for “Field”", "Start a new game"),
}


def test_a_damaged_link_gets_plain_words_and_a_way_on(server, league_job, page):
    for address, (words, way) in DAMAGED.items():
        visit(page, server, f"{address.format(job=league_job)}")
        expect(page.locator(".empty")).to_contain_text(words)
        page.locator(".empty").get_by_role("link", name=way.format(job=league_job)).click()
        expect(page.locator("main tbody, .stage").first).to_be_visible()
        expect(page.locator(".empty")).to_have_count(0)


def test_signing_in_and_out_reaches_every_tab(guarded, page):
    job = guarded.store(ARCHIVE, name="secret")
    visit(page, guarded, f"/jobs/{job}?verdict=Ezio")
    page.get_by_label("Token").fill("guess")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("knows no such token")
    assert serious(page) == []
    page.get_by_label("Token").fill(TOKEN)
    page.keyboard.press("Enter")
    assert downloaded(page, "CSV").splitlines()[1].startswith(f"{job},upload,2,2,3,3,Ezio,")

    other = page.context.new_page()
    other.goto(f"{guarded.url}/#/jobs/{job}/games/2")  # which asks the server nothing more by itself
    settled(other)
    link(page, "Jobs").first.click()
    choose(page, {"signed-in.txt": EZIO})
    store(page)
    button(page, "Sign out").click()
    for tab in (page, other):
        expect(tab).to_have_title("Sign in · tictac")
        expect(tab.locator("main > *")).to_have_count(1)


def test_a_failed_action_stays_in_sight_and_views_outlast_the_server(deploy, page):
    server = Server(site := deploy())
    visit(page, server, f"/jobs/{server.store(ARCHIVE)}")
    settled(page)
    server.stop()
    button(page, "Delete").click()
    page.get_by_role("dialog").get_by_role("button", name="Delete").click()
    page.get_by_role("link", name="Rejects").click()
    expect(page.get_by_text("This page keeps trying")).to_be_visible()

    server = Server(site, port=server.port)
    assert cells(page, "Rejects")[0][0] == "5"
    expect(page.get_by_text("This page keeps trying")).to_have_count(0)
    with page.expect_response(re.compile(r"api/jobs/1$")):
        pass
    expect(page.get_by_role("alert")).to_contain_text("The server does not answer")
    button(page, "Dismiss").click()
    expect(page.get_by_role("alert")).to_have_count(0)
    server.stop()


def test_a_page_on_another_origin_can_neither_upload_nor_read(server, guarded, browser):
    attempts = """async url => {
        await fetch(url + "?name=forged", {method: "POST", mode: "no-cors", body: "3 1"}).catch(() => {});
        return fetch(url).then(() => "read", () => "blocked");
    }"""
    with browser.new_context(bypass_csp=True) as context:
        elsewhere = context.new_page()
        elsewhere.goto(guarded.url)
        assert elsewhere.evaluate(attempts, f"{server.url}/api/jobs") == "blocked"
    assert "forged" not in [job["name"] for job in server.records("jobs", order="newest")]


def test_a_job_is_followed_while_it_arrives_without_disturbing_a_click_or_a_filter(server, page):
    with server.begin_upload("live", padded("live", EZIO), more=10**7) as connection:
        visit(page, server, f"/jobs/{server.job_named('live')['job']}")
        expect(page.locator(".empty")).to_contain_text("Nothing yet")
        field(page, "File").fill("uplo")
        button(page, "Cancel").hover()
        page.mouse.down()
        connection.sendall(EZIO.encode() * 80_000)
        expect(page.locator("tbody tr")).to_have_count(25)
        expect(page.locator(".shares .bar")).to_be_visible()
        expect(field(page, "File")).to_have_value("uplo")
        page.mouse.up()
        expect(page.locator(".heading .badge")).to_have_text("Cancelled")


def test_a_session_serves_the_reference_and_its_cookie_alone_serves_nothing(guarded, page):
    page.set_viewport_size(PHONE)
    page.goto(f"{guarded.url}/docs")
    field(page, "Token").fill(TOKEN)
    page.keyboard.press("Enter")
    paths = guarded.read("/openapi.json")["paths"]
    expect(page.locator(".opblock")).to_have_count(sum(map(len, paths.values())))
    page.locator("#operations-Jobs-status button").first.press("Enter")
    expect(page.locator(".opblock.is-open")).to_contain_text("Wait at most so many seconds")
    assert serious(page) == []
    about = page.locator(".opblock", has=page.locator("[data-path='/api/about']"))
    for control in ("button", ".try-out__btn", ".execute"):
        about.locator(control).first.click()
    expect(page.locator(".live-responses-table")).to_contain_text("max_upload_bytes")
    expect(page.locator(".curl-command")).not_to_contain_text("Tictac-Session")
    assert page.context.cookies()
    assert page.goto(f"{guarded.url}/api/jobs").status == 401
