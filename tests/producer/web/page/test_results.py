"""Tables, charts, players and the explorer. Their numbers are those of the command that the page names."""

import csv
import io
import json
import re
import shlex

import pytest
from playwright.sync_api import expect

from tests.producer.web.page.support import (
    GOMOKU,
    HOSTILE,
    Held,
    button,
    cells,
    downloaded,
    field,
    link,
    marks,
    settled,
    tile,
    zipped,
)
from tests.producer.web.server import ALTAIR, ARCHIVE, EZIO, STALE


def as_commanded(server, page, name, *more, table=False):
    """The records of the command line that the page shows."""
    words = shlex.split(page.locator(".command code", has_text=f"tictac {name}").inner_text())[1:]
    if table:
        return server.deployment.run(*words, *more).stdout
    return server.deployment.records(*words, *more)


def test_the_table_the_charts_and_the_report_follow_the_filters(server, league_job, page):
    page.goto(f"{server.url}/#/jobs/{league_job}")
    field(page, "Player").fill(HOSTILE)
    field(page, "Tag").fill("round>=1")
    field(page, "File").fill("gue.c")
    flags = "--job", league_job, "--player", HOSTILE, "--tag", "round>=1"
    games = server.deployment.records("verdicts", *flags)
    assert games == as_commanded(server, page, "verdicts")
    expect(page.locator(".total")).to_have_text(f"{len(games)} games")
    assert [row[:4] for row in cells(page, "Games")] == [
        [str(game["game"]), game["altair_name"], game["ezio_name"], game["verdict"]] for game in games[:25]
    ]
    assert f">{len(games)}<" in downloaded(page, "Report")

    page.get_by_role("combobox", name="Field").select_option("4×4, 3 in a line")
    own = [game for game in games if (game["size"], game["k"]) == (4, 3)]
    expect(page.get_by_text(f"{len(own)} games on 4×4, 3 in a line")).to_have_count(2)
    opened = [game["verdict"] for game in own if game["opening"] == own[0]["opening"]]
    shares = ", ".join(f"{opened.count(side) / len(opened):.0%}" for side in ("Altair", "Ezio")).replace(
        ", ", ", Ezio "
    )
    name = f"Sector {own[0]['opening']}: Altair wins {shares} of {len(opened)} game"
    expect(page.get_by_role("gridcell", name=name)).to_contain_text(f"of {len(opened)}")
    sevens = sum(game["decided_at"] == 7 for game in own)
    expect(page.get_by_role("listitem", name=f"7 moves: Altair {sevens}", exact=True)).to_be_attached()

    wins = sum(game["verdict"] == "Ezio" for game in own)
    page.get_by_role("button", name=f"Ezio on 4×4, 3 in a line: {wins} games").click()
    page.reload()
    expect(page.locator(".total")).to_have_text(f"{wins} games")
    expect(field(page, "In a line")).to_have_value("3")
    expect(page.locator("main img")).to_have_count(0)


def test_a_filter_that_was_just_typed_counts_for_downloads_and_the_next_page(server, league_job, page):
    wanted = [
        str(game["game"]) for game in server.records("verdicts", job=league_job, tag="round=1", limit=999)
    ]
    page.goto(f"{server.url}/#/jobs/{league_job}")
    settled(page)
    held = Held(page, re.compile(r"api/verdicts.*limit="))
    field(page, "Tag").press_sequentially("round=1")
    assert [row.split(",")[2] for row in downloaded(page, "CSV").splitlines()[1:]] == wanted
    button(page, "Next →").click()
    expect(page.locator(".flush").get_by_text("Loading…")).to_be_visible()
    held.release()
    expect(page.get_by_text("Page 2")).to_be_visible()
    assert [row[0] for row in cells(page, "Games")] == wanted[25:50]


def test_every_way_back_from_a_game_leads_to_its_page(server, league_job, page):
    page.goto(f"{server.url}/#/jobs/{league_job}")
    for number in (2, 3):
        button(page, "Next →").click()
        expect(page.get_by_text(f"Page {number}")).to_be_visible()
    for back in (page.go_back, link(page, f"Job {league_job}").click):
        link(page, "Game 60").click()
        expect(page.get_by_role("heading", level=1)).to_have_text("Game 60")
        page.reload()
        back()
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
        page.goto(f"{server.url}/#/jobs/{job}")
        link(page, "Game 1").nth(at).click()
        expect(page.locator(".headline")).to_have_text(headline)


def test_standings_crosstable_and_a_player(server, league_job, page):
    page.goto(f"{server.url}/#/jobs/{league_job}?size=3")
    link(page, "Players").click()
    shown = cells(page, "Standings")
    printed = [
        re.split(" {2,}", line) for line in as_commanded(server, page, "players", table=True).splitlines()[1:]
    ]
    assert len(printed) == 4
    assert [[*row[1:7], row[10], *row[11].split(" to "), *row[7:10]] for row in shown] == printed
    expect(page.locator(".error-bar")).to_have_count(4)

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
    page.reload()
    own = shown[names.index("Bo & Co?")]
    expect(page.locator(".facts")).to_contain_text(f"Elo{own[10]} ({own[11]})Points{own[6]} of {own[2]}")
    expect(page.locator(".total")).to_have_text(f"{own[2]} games")
    assert [" ".join(row[:6]) for row in cells(page, "Opponents")] == [
        "Bo & Co? against {opponent} {games} {wins} {draws} {losses}".format(**pair)
        for pair in as_commanded(server, page, "pairs")
    ]
    assert {"Bo & Co?" in row[1:3] for row in cells(page, "Games")} == {True}

    page.go_back()
    page.get_by_role("table", name="Crosstable").locator("td a").first.click()
    expect(page.locator(".total")).to_have_text(f"{crossed[0][2].partition('/')[2]} games")
    assert {frozenset(row[1:3]) for row in cells(page, "Games")} == {frozenset(names[:2])}
    expect(page.locator(".facts")).to_contain_text(f"Elo{shown[0][10]} ")


def test_a_column_s_title_sorts_all_pages_and_the_downloads(server, league_job, page):
    games = server.records("verdicts", job=league_job, limit=999)
    longest = [str(game["game"]) for game in sorted(games, key=lambda game: -game["length"])]
    page.goto(f"{server.url}/#/jobs/{league_job}")
    link(page, "Sort by Moves").focus()
    for order in ("ascending", "descending"):
        page.keyboard.press("Enter")
        expect(page.locator(f"th[aria-sort={order}]")).to_have_text("Moves")
        settled(page)
    button(page, "Next →").click()
    expect(page.get_by_text("Page 2")).to_be_visible()
    page.reload()
    assert [row[0] for row in cells(page, "Games")] == longest[25:50]
    assert [row["game"] for row in csv.DictReader(io.StringIO(downloaded(page, "CSV")))] == longest
    assert [str(game["game"]) for game in as_commanded(server, page, "verdicts")] == longest


def test_without_names_the_standings_say_what_is_missing(server, page):
    page.goto(f"{server.url}/#/jobs/{server.store(ARCHIVE)}?tab=players")
    expect(page.get_by_role("heading", name="Nobody to rate")).to_be_visible()


def test_the_explorer_by_keyboard(server, league_job, page):
    games = [game for game in server.records("games", job=league_job, limit=999) if game["size"] == 3]
    page.goto(f"{server.url}/#/jobs/{league_job}?tab=openings&field=4-4-freestyle")
    page.get_by_role("combobox", name="Field").select_option("3×3")
    tile(page, 1).focus()
    for key in ("ArrowDown", "ArrowRight", "Enter"):
        page.keyboard.press(key)
    following = [game["moves"][1] for game in games if game["moves"][0] == 5]
    expect(page.locator(".total")).to_have_text(f"{len(following)} games")
    rows = cells(page, "Next moves")
    assert {int(row[0]): int(row[1]) for row in rows} == {each: following.count(each) for each in following}
    assert [row[:3] for row in rows] == [
        [str(row["sector"]), str(row["games"]), row["outcome"].title()]
        for row in as_commanded(server, page, "openings")
    ]
    expect(tile(page, rows[0][0])).to_have_text(f"{int(rows[0][1]) / len(following):.0%}")

    link(page, f"Play sector {rows[0][0]}").press("Enter")
    page.reload()
    expect(marks(page)).to_have_count(2)
    reached = [str(game["game"]) for game in games if game["moves"][:2] == [5, int(rows[0][0])]]
    assert [row[0] for row in cells(page, "Games that reach this position")] == reached
    page.go_back()
    expect(marks(page)).to_have_count(1)
    field(page, "Size").fill("4")
    expect(page.locator(".tile")).to_have_count(16)
    expect(marks(page)).to_have_count(0)

    page.goto(f"{server.url}/#/jobs/{league_job}?tab=openings&field=3-3-freestyle&moves=1-4-2-5-3")
    expect(page.locator(".headline")).to_have_text("Altair has won")
    tile(page, 9).click()
    expect(marks(page)).to_have_count(5)


def test_a_review_is_started_from_a_job_and_told_in_the_replay(server, page):
    job = server.store(ARCHIVE)
    page.goto(f"{server.url}/#/jobs/{job}?tab=mistakes")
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
    page.reload()
    expect(marks(page)).to_have_count(5)
    button(page, "Replay").click()
    expect(page.locator(".commentary")).to_contain_text("completes a line")


def test_a_large_game_is_reviewed_by_itself_and_shows_the_forced_win(server, page):
    job = server.store(GOMOKU * 2)
    page.goto(f"{server.url}/#/jobs/{job}/games/2")
    button(page, "Review this game").click()
    button(page, "Show the forced win").click()
    stored = server.read(f"/api/jobs/{job}/games/2")
    assert server.read(f"/api/jobs/{job}")["reviewed"] == 1
    page.reload()
    expect(page.locator(".review")).to_contain_text(f"Ezio was lost from move {stored['lost_at']} on")
    expect(marks(page)).to_have_count(stored["lost_at"] + len(stored["continuation"]))
    expect(tile(page, stored["continuation"][0])).to_have_text("1")
    expect(page.locator(".swing polyline")).to_have_attribute("points", re.compile(r"^(\S+ ){9}9.5,2$"))


def test_a_review_that_found_nothing_says_so(server, page):
    job = server.store("3 5 1 9 3 2 8 4 6 7\n", review=True)
    page.goto(f"{server.url}/#/jobs/{job}?tab=mistakes")
    expect(page.get_by_role("heading", name="The review found no mistake")).to_be_visible()
    button(page, "Review").click()
    button(page, "Start the review").click()
    expect(page.locator(".heading")).to_contain_text("1 of 1 games have a review already")
    page.goto(f"{server.url}/#/jobs/{job}/games/1")
    expect(page.locator(".review")).to_contain_text("The review found no mistake.")


def test_first_content_does_not_wait_for_counts_or_charts(server, league_job, page):
    held = Held(page, re.compile("api/stats|count=true"))
    page.goto(f"{server.url}/#/explore?file=league.csv")
    expect(page.locator("tbody tr")).to_have_count(25)
    expect(page.locator(".charts .loading")).to_have_count(3)
    expect(page.locator(".total")).to_have_text("Counting…")
    held.release()
    settled(page)
    expect(page.locator(".shares .bar")).to_have_count(3)


def test_boards_are_filtered_and_show_each_blank_s_outcome(server, page):
    boards = [{"board": "..X/.X./..O"}, {"board": "X../.O./..."}]
    job = server.store("\n".join(map(json.dumps, boards)), all=True)
    page.goto(f"{server.url}/#/jobs/{job}")
    field(page, "To move").select_option("O")
    expect(page.locator(".total")).to_have_text("1 board")
    link(page, "Board 1").click()
    expect(page.locator(".tile")).to_have_text(["L", "L", "", "L", "", "L", "★", "L", ""])
