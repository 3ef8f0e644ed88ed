"""One stored game: its story, its review, and the ways to its neighbours and back."""

import json
import re

import pytest
from playwright.sync_api import expect

from tests.producer.web.page.support import (
    GOMOKU,
    PHONE,
    button,
    cells,
    downloaded,
    link,
    marks,
    rows_of,
    settled,
    tile,
    visit,
    zipped,
)
from tests.producer.web.server import ALTAIR, ARCHIVE, EZIO, STALE


def test_every_way_back_from_a_game_leads_to_its_page(server, league_job, page):
    visit(page, server, f"/jobs/{league_job}")
    for number in (2, 3):
        button(page, "Next →").click()
        expect(page.get_by_text(f"Page {number}")).to_be_visible()
    link(page, "Game 60").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("Game 60")
    page.reload()
    link(page, f"Job {league_job}").click()
    assert cells(page, "Games")[0][0] == "51"
    link(page, "Game 70").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("Game 70")
    page.go_back()
    expect(link(page, "Game 70")).to_be_focused()
    button(page, "← Previous").click()
    expect(link(page, "Game 26")).to_be_visible()


@pytest.mark.filterwarnings("ignore:Duplicate name")
def test_each_of_two_files_with_one_name_opens_its_own_game(server, page):
    job = server.store(zipped([("a.txt", EZIO), ("a.txt", ALTAIR), ("a.txt", STALE)]), review=True)
    for at, headline in enumerate(["Ezio wins at move 6", "Altair wins at move 7", "Stale"]):
        visit(page, server, f"/jobs/{job}")
        link(page, "Game 1").nth(at).click()
        expect(page.locator(".headline")).to_have_text(headline)


def test_a_review_is_started_from_a_job_and_told_in_the_replay(server, page):
    job = server.store(ARCHIVE)
    visit(page, server, f"/jobs/{job}?tab=mistakes")
    expect(page.get_by_role("heading", name="Not reviewed yet")).to_be_visible()
    button(page, "Review").click()
    button(page, "Start the review").click()
    expect(page.locator(".heading")).to_contain_text("4 reviewed")
    mistakes = server.records("mistakes", job=job)
    expect(page.locator(".total")).to_have_text(f"{len(mistakes)} mistakes")

    link(page, "Game 2").last.click()
    last = [each for each in mistakes if each["game"] == 2][-1]
    expect(page.locator(".commentary")).to_contain_text(
        f"The losing mistake. It turns a {last['outcome_before']} into a loss"
    )
    expect(page.locator('[data-note="best"]')).to_have_attribute("data-sector", str(last["better"]))
    swing = page.get_by_role("img", name=f"after move {last['move']} a win for Ezio")
    expect(swing).to_have_accessible_name(re.compile("Proven outcome: at the start a draw"))
    page.keyboard.press("End")
    expect(page.locator(".strokes path")).to_have_attribute("d", "M0.5 0.5 0.5 2.5")
    page.keyboard.press("ArrowLeft")
    expect(marks(page)).to_have_count(5)
    button(page, "Replay").click()
    expect(page.locator(".commentary")).to_contain_text("completes a line")


def test_a_large_game_is_reviewed_by_itself_and_shows_the_forced_win(server, page):
    job = server.store(GOMOKU * 2)
    page.set_viewport_size(PHONE)
    visit(page, server, f"/jobs/{job}/games/2")
    button(page, "Review this game").click()
    button(page, "Show the forced win").click()
    expect(page.locator(".board")).to_be_in_viewport(ratio=0.9)
    stored = server.read(f"/api/jobs/{job}/games/2")
    assert server.read(f"/api/jobs/{job}")["reviewed"] == 1
    page.reload()
    expect(page.locator(".review")).to_contain_text(f"Ezio was lost from move {stored['lost_at']} on")
    expect(marks(page)).to_have_count(stored["lost_at"] + len(stored["continuation"]))
    expect(tile(page, stored["continuation"][0])).to_have_text("1")
    expect(page.locator(".swing polyline")).to_have_attribute("points", re.compile(r"^(\S+ ){9}9.5,2$"))


def test_a_review_that_found_nothing_says_so(server, page):
    job = server.store("3 5 1 9 3 2 8 4 6 7\n", review=True)
    visit(page, server, f"/jobs/{job}?tab=mistakes")
    expect(page.get_by_role("heading", name="The review found no mistake")).to_be_visible()
    button(page, "Review").click()
    button(page, "Start the review").click()
    expect(page.locator(".heading")).to_contain_text("1 of 1 games have a review already")
    visit(page, server, f"/jobs/{job}/games/1")
    expect(page.locator(".review")).to_contain_text("The review found no mistake.")


def test_stepping_follows_the_listing_across_its_pages(server, league_job, page):
    games = [
        each["game"] for each in server.records("verdicts", job=league_job, verdict="Ezio", sort="-length")
    ]
    title = page.get_by_role("heading", level=1)
    visit(page, server, f"/jobs/{league_job}?verdict=Ezio&sort=-length")
    link(page, f"Game {games[24]}").click()
    link(page, "Next game →").focus()
    for game in games[25:27]:
        page.keyboard.press("Enter")
        expect(title).to_have_text(f"Game {game}")
        expect(link(page, "Next game →")).to_be_focused()
    link(page, f"Job {league_job}").click()
    expect(link(page, f"Game {games[26]}")).to_be_focused()
    link(page, f"Game {games[25]}").click()
    link(page, "← Previous game").click()
    expect(title).to_have_text(f"Game {games[24]}")

    unlisted = next(game for game in range(100, 400) if game not in games)  # as from a link that was shared
    visit(page, server, f"/jobs/{league_job}/games/{unlisted}")
    link(page, "← Previous game").click()
    expect(title).to_have_text(f"Game {unlisted - 1}")

    visit(page, server, f"/jobs/{league_job}?tab=mistakes&player=Ann")
    page.locator("tbody a").first.click()
    for mistake in server.records("mistakes", job=league_job, player="Ann", limit=3):
        expect(title).to_have_text(f"Game {mistake['game']}")
        expect(page.locator(".commentary")).to_contain_text(f"Move {mistake['move']}:")
        expect(link(page, "Next mistake →")).not_to_have_attribute("href", f"#{page.url.partition('#')[2]}")
        link(page, "Next mistake →").click()


def test_a_forfeit_has_no_opening_and_an_empty_field(server, page):
    games = "size,k,moves,black,white,winner\n15,5,,ash,birch,birch\n15,5,113 1,birch,ash,birch\n"
    visit(page, server, f"/jobs/{server.store(games, review=True, nodes=2000)}")
    forfeit, played = cells(page, "Games")
    assert forfeit[:3] == ["1", "ash", "birch"]
    assert forfeit[played.index("h8")] == "–"
    expect(page.locator(".heat .warm")).to_have_count(1)
    page.get_by_role("table", name="Games", exact=True).locator("tbody a").first.click()
    expect(page.locator(".commentary")).to_have_text("The record has a result, but no moves.")
    settled(page)
    expect(marks(page)).to_have_count(0)
    expect(page.get_by_role("alert")).to_have_count(0)


def test_a_resigned_game_of_gomoku_names_its_book_its_squares_and_who_lost_it(server, page):
    moves = [113, 1, 114, 15, 115, 211, 116]  # Ezio lets three in a row become an open four, and gives up
    game = {"size": 15, "k": 5, "moves": moves, "black": "elm", "white": "fir", "winner": "elm"}
    job = server.store(json.dumps(game | {"termination": "resigned", "book": 2}), review=True, nodes=20_000)
    mistake = server.records("mistakes", job=job, player="fir")[-1]
    visit(page, server, f"/jobs/{job}?tab=mistakes&player=fir")
    row = rows_of(page, "Mistakes", "Move")[str(mistake["move"])]
    assert (row["Player"], row["Kind"]) == ("fir", mistake["kind"].capitalize())
    assert row["Played"] == {4: "o1", 6: "a15"}[mistake["move"]]
    assert json.loads(downloaded(page, "As boards").splitlines()[-1])["played"] == mistake["played"]
    link(page, "Game 1").last.click()
    expect(page.locator(".headline")).to_have_text("elm wins by resignation")
    expect(page.locator(".facts")).to_contain_text(
        re.compile(r"Ezio’s accuracy \(estimate\)\S+%.*Set opening2 moves")
    )
    button(page, "Show the forced win").click()
    expect(page.locator(".commentary")).to_contain_text("Altair wins by force")
    page.get_by_role("button", name="Move 2:").click()
    expect(page.locator(".commentary")).to_contain_text("the set opening gives Ezio a1")
    link(page, "fir").click()
    [player] = [each for each in server.records("players", job=job) if each["player"] == "fir"]
    expect(page.locator(".profile")).to_contain_text(f"Accuracy (estimate){player['accuracy']:.0%}")
