"""A game without moves in the table, the charts and the replay."""

from playwright.sync_api import expect

from tests.producer.web.page.support import cells, marks, settled

GAMES = "size,k,moves,black,white,winner\n15,5,,ash,birch,birch\n15,5,113 1,birch,ash,birch\n"


def test_a_forfeit_has_no_opening_and_an_empty_field(server, page):
    site = server.deployment
    job = site.records("submit", site.write("forfeit.csv", GAMES), "--review")[0]["job"]
    page.goto(f"{server.url}/#/jobs/{job}")
    forfeit, played = cells(page, "Games")
    assert forfeit[:3] == ["1", "ash", "birch"]
    assert forfeit[played.index("h8 (113)")] == "–"
    expect(page.locator(".heat .warm")).to_have_count(1)
    page.get_by_role("table", name="Games", exact=True).locator("tbody a").first.click()
    expect(page.locator(".commentary")).to_have_text("The record has a result, but no moves.")
    settled(page)
    expect(marks(page)).to_have_count(0)
    expect(page.get_by_role("alert")).to_have_count(0)
