"""Standings, pairs and a player's page. Their numbers are those of the command that the page names."""

import re

from playwright.sync_api import expect

from tests.producer.web.page.access import check_access
from tests.producer.web.page.support import (
    PHONE,
    as_commanded,
    button,
    cells,
    field,
    link,
    rows_of,
    visit,
)
from tests.producer.web.server import ALTAIR, ARCHIVE, EZIO, STALE


def test_standings_crosstable_and_a_player(server, league_job, page):
    visit(page, server, f"/jobs/{league_job}?size=3")
    link(page, "Players").click()
    shown = cells(page, "Standings")
    printed = [
        re.split(" {2,}", line) for line in as_commanded(server, page, "players", table=True).splitlines()[1:]
    ]
    assert len(printed) == 4
    assert [[*row[1:7], row[-2], *row[-1].split(" to "), *row[7:10]] for row in shown] == [
        row[:12] for row in printed
    ]
    expect(page.get_by_role("table", name="Standings").locator(".error-bar")).to_have_count(4)

    names = [row[1] for row in shown]
    crossed, pairs = cells(page, "Crosstable"), as_commanded(server, page, "pairs")
    assert len(pairs) == 6
    for pair in pairs:
        one, other, points = (
            names.index(pair["player"]),
            names.index(pair["opponent"]),
            pair["wins"] + pair["draws"] / 2,
        )
        assert crossed[one][other + 1] == f"{points:g}/{pair['games']}"
        assert crossed[other][one + 1] == f"{pair['games'] - points:g}/{pair['games']}"

    link(page, "Bo & Co?").first.click()
    own = shown[names.index("Bo & Co?")]
    expect(page.locator(".facts")).to_contain_text(f"Elo{own[-2]} ({own[-1]})Points{own[6]} of {own[2]}")
    expect(page.locator(".total")).to_have_text(f"{own[2]} games")
    assert [" ".join(row[:4]) for row in cells(page, "Opponents")] == [
        "Bo & Co? {opponent} {games} {wins} – {draws} – {losses}".format(**pair)
        for pair in as_commanded(server, page, "pairs")
    ]
    assert {"Bo & Co?" in row[1:3] for row in cells(page, "Games")} == {True}

    page.go_back()
    page.get_by_role("table", name="Crosstable").locator("td a").first.click()
    expect(page.locator(".total")).to_have_text(f"{crossed[0][2].partition('/')[2]} games")
    assert {frozenset(row[1:3]) for row in cells(page, "Games")} == {frozenset(names[:2])}
    expect(page.locator(".facts")).to_contain_text(f"Elo{shown[0][-2]} ")


def test_without_names_the_standings_say_what_is_missing(server, page):
    visit(page, server, f"/jobs/{server.store(ARCHIVE)}?tab=players")
    expect(page.get_by_role("heading", name="Nobody to rate")).to_be_visible()


def test_a_player_s_page_opens_at_its_top_with_the_notices_and_follows_to_other_tabs(server, page):
    rows = [f"ash,birch,3,{moves[2:]}" for moves in (ALTAIR, EZIO, "3 1 2\n")] + [
        f"birch,cedar,3,{STALE[2:]}"
    ]
    job = server.store("altair,ezio,size,moves\n" + "".join(rows))
    page.set_viewport_size(PHONE)
    visit(page, server, f"/jobs/{job}?tab=players")
    page.get_by_role("table", name="Crosstable").get_by_role("link", name="ash").click()
    expect(page.locator(".profile")).to_contain_text(re.compile("1.0 of 2.*left out 1 game left unfinished"))
    assert page.evaluate("scrollY") == 0
    page.get_by_role("navigation", name="Results").get_by_role("link", name="Games").click()
    expect(field(page, "Player")).to_have_value("ash")
    expect(page.locator(".total")).to_have_text("3 games")
    link(page, "Players").click()
    expect(page.locator(".profile .headline")).to_have_text("ash")


def paired_league():
    """ash beats birch in each pair's first game, and draws the second. `Birch` forfeits once to cedar."""
    games = [("ash", "birch", ALTAIR), ("birch", "ash", STALE)] * 6 + [("cedar", "ash", STALE)]
    rows = [
        f"{one},{other},{number // 2},,,3,{moves[2:]}" for number, (one, other, moves) in enumerate(games)
    ]
    return (
        "altair,ezio,pair,winner,termination,size,moves\n" + "".join(rows) + "cedar,Birch,,cedar,time,3,5\n"
    )


def test_forfeits_an_anchor_a_sequential_test_and_an_alias(server, page):
    job = server.store(paired_league())
    visit(page, server, f"/jobs/{job}?tab=players")
    field(page, "Anchor").fill("ash=1500")
    field(page, "Sequential test").fill("0,100")
    expect(page.get_by_role("columnheader", name="Test", exact=True)).to_be_visible()
    standings = rows_of(page, "Standings", "Player")
    assert (standings["ash"]["Elo"], standings["Birch"]["Forfeits"]) == ("1500", "1")
    [pair] = [each for each in as_commanded(server, page, "pairs") if each["opponent"] == "birch"]
    shown = rows_of(page, "Head to head", "Opponent")["birch"]
    assert shown["Pairs with 0 to 2 points"] == "0 · 0 · 0 · 6 · 0"
    assert shown["Test"] == f"{pair['sprt'] or 'Open'} ({pair['llr']:.2f})"
    field(page, "Sequential test").fill("9,1")
    expect(page.get_by_role("alert")).to_contain_text("“Sequential test” must be two leads")
    field(page, "Sequential test").fill("0,100")

    page.get_by_text("Aliases").press("Enter")
    page.mouse.move(0, 0)  # a row under it would seem to answer to the mouse alone
    field(page, "The name").fill("Birch")
    field(page, "Counts as").fill("birch")
    page.keyboard.press("Enter")
    standings = page.get_by_role("table", name="Standings").locator("tbody tr")
    expect(standings).to_have_count(3)
    assert rows_of(page, "Standings", "Player")["birch"]["Games"] == "13"
    check_access(page)
    button(page, "Remove the alias of Birch").click()
    expect(standings).to_have_count(4)

    visit(page, server, f"/jobs/{job}?termination=time")
    assert rows_of(page, "Games", "Game")["14"]["Verdict"] == "Altair wins on time"
    link(page, "Game 14").click()
    expect(page.locator(".headline")).to_have_text("cedar wins on time")
