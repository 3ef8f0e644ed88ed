"""Starting a match, and watching it."""

import re

from playwright.sync_api import expect

from tests.producer.web.page.access import check_access
from tests.producer.web.page.support import button, choose, field, link, rows_of, shown_job, visit


def test_a_match_is_started_by_keyboard_and_watched_until_its_test_decides(server, page):
    visit(page, server)
    link(page, "Match").press("Enter")
    for bot in ("classic", "random"):
        button(page, bot).press("Enter")
    expect(field(page, "Bots")).to_have_value("classic random")
    for label, value in {
        "Field size": "4",
        "In a line to win": "3",
        "Sequential test": "0,100",
        "Games": "201",
    }.items():
        field(page, label).fill(value)
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("“Games” must be even")
    check_access(page)
    field(page, "Games").fill("200")
    page.keyboard.press("Enter")

    panel = page.get_by_role("region", name="Match")
    expect(panel).to_contain_text("H1 is accepted: the lead of classic is above 0 Elo.")
    expect(page.locator(".heading .badge")).to_have_text("Done")
    match = server.read(f"/api/jobs/{shown_job(page)}/match")
    expect(panel).to_contain_text(f"{match['played']} of at most 200")
    expect(panel.get_by_role("img")).to_have_accessible_name(
        f"The ratio is {match['llr']:.2f} after {match['llr_games'][-1]} games, with bounds at ±2.94"
    )
    *_, inside, last = (
        float(point.split(",")[1]) for point in panel.locator("polyline").get_attribute("points").split()
    )
    assert last <= float(panel.locator(".upper").get_attribute("height")) < inside  # it stops at the bound
    expect(page.get_by_role("table", name="Standings")).to_contain_text(f"classic{match['played']}")
    assert list(rows_of(page, "Standings", "Player")) == ["classic", "random"]
    check_access(page)

    link(page, "Another like it").click()
    for label, value in {"Bots": "classic random", "Games": "200", "Random seed": "1"}.items():
        expect(field(page, label)).to_have_value(value)


def start(server, page):
    """Start the form's match, and return the set opening of each pair of its games."""
    button(page, "Start the match").click()
    expect(page.locator(".heading .badge")).to_have_text("Done")
    return [game["moves"][: game["book"]] for game in server.records("games", job=shown_job(page))[::2]]


def test_a_file_s_openings_are_played_and_another_like_it_keeps_them_and_the_review(server, page):
    openings = page.get_by_role("group", name="Openings")
    visit(page, server, "/match?bots=classic+random&size=3&review=true")
    choose(page, {"book.txt": "1 5\n2 2\n"}, button(page, "Choose a file"))
    button(page, "Start the match").click()
    expect(page.get_by_role("alert")).to_contain_text("“Openings” cannot be read: book.txt, line 2: move 2")
    choose(page, {"offsets.txt": "0,0, -1,-1\n1,1\n"}, button(page, "Choose a file"))
    expect(openings).to_contain_text("offsets.txt")
    assert start(server, page) == [[5, 1], [9]]
    first = shown_job(page)
    expect(page.locator(".facts")).to_contain_text("Openings2 given")
    page.go_back()
    expect(openings).to_contain_text(f"Those of job {first}")
    page.go_forward()

    link(page, "Another like it").click()
    assert start(server, page) == [[5, 1], [9]]
    assert shown_job(page) != first
    expect(page.locator(".heading")).to_contain_text("4 reviewed")
    link(page, "Another like it").click()
    button(page, "Draw them from the seed").click()
    start(server, page)
    expect(page.locator(".facts")).to_contain_text("OpeningsDrawn from the seed")


def test_what_cannot_be_read_in_a_link_is_shown_and_refused(server, page):
    for name, value, label in (("games", "1,000", "Games"), ("gauntlet", "perhaps", "Gauntlet")):
        visit(page, server, f"/match?bots=classic+random&size=3&{name}={value}")
        expect(field(page, label)).to_have_value(value)
        button(page, "Start the match").click()
        expect(page.get_by_role("alert")).to_contain_text(re.compile(f"“{label}” must be .* not '{value}'"))
