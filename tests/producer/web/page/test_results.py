"""Tables, charts and the explorer. Their numbers are those of the command that the page names."""

import csv
import io
import json
import re

from playwright.sync_api import expect

from tests.producer.web.page.access import check_access
from tests.producer.web.page.support import (
    HOSTILE,
    PHONE,
    Held,
    as_commanded,
    button,
    cells,
    downloaded,
    field,
    link,
    marks,
    rows_of,
    settled,
    tile,
    visit,
)
from tests.producer.web.server import EZIO


def test_the_table_the_charts_and_the_report_follow_the_filters(server, league_job, page):
    visit(page, server, f"/jobs/{league_job}")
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
    sevens = sum(game["length"] == 7 for game in own)
    button(page, f"7 moves: Altair {sevens}").click()
    expect(page.locator(".total")).to_have_text(f"{sevens} games")
    expect(field(page, "Moves")).to_have_value("7")
    page.go_back()

    wins = sum(game["verdict"] == "Ezio" for game in own)
    page.get_by_role("button", name=f"Ezio on 4×4, 3 in a line: {wins} games").click()
    expect(page.locator(".total")).to_have_text(f"{wins} games")
    expect(field(page, "In a line")).to_have_value("3")
    expect(page.locator("main img")).to_have_count(0)


def test_the_table_says_who_won_and_how_and_the_chart_counts_each_record_s_moves(server, page):
    endings = {
        "Ezio wins by resignation": ("5", "Ezio", "resigned"),
        "Altair wins by forfeit: an illegal move": ("5", "Altair", "illegal"),
        "Stale by adjudication": ("5 1", "draw", "adjudicated"),
        "Ezio wins by its record": ("5 1", "Ezio", ""),
        "Unfinished": ("5 1", "", ""),
        "Ezio claims Altair": (EZIO[2:-1], "Altair", ""),  # won at move 6 of its 9
    }
    rows = "".join(f"3,{','.join(row)}\n" for row in endings.values())
    visit(page, server, "/jobs/{}".format(server.store(f"size,moves,winner,termination\n{rows}")))
    assert list(rows_of(page, "Games", "Verdict")) == list(endings)
    button(page, "9 moves: Ezio 1").click()
    expect(page.locator(".total")).to_have_text("1 game")


def test_a_filter_that_was_just_typed_counts_for_downloads_and_the_next_page(server, league_job, page):
    wanted = [
        str(game["game"]) for game in server.records("verdicts", job=league_job, tag="round=1", limit=999)
    ]
    visit(page, server, f"/jobs/{league_job}")
    settled(page)
    held = Held(page, re.compile(r"api/verdicts.*limit="))
    field(page, "Tag").press_sequentially("round=1")
    assert [row.split(",")[2] for row in downloaded(page, "CSV").splitlines()[1:]] == wanted
    button(page, "Next →").click()
    expect(page.locator(".flush").get_by_text("Loading…")).to_be_visible()
    held.release()
    expect(page.get_by_text("Page 2")).to_be_visible()
    assert [row[0] for row in cells(page, "Games")] == wanted[25:50]


def test_a_column_s_title_sorts_all_pages_and_the_downloads_on_a_phone_too(server, league_job, page):
    page.set_viewport_size(PHONE)
    games = server.records("verdicts", job=league_job, limit=999)
    longest = [str(game["game"]) for game in sorted(games, key=lambda game: -game["length"])]
    visit(page, server, f"/jobs/{league_job}")
    link(page, "Sort by Moves").focus()
    for order in ("ascending", "descending"):
        page.keyboard.press("Enter")
        expect(page.locator(f"th[aria-sort={order}]")).to_have_text("Moves")
        settled(page)
    button(page, "Next →").click()
    expect(link(page, f"Game {longest[25]}")).to_be_in_viewport()
    page.reload()
    assert [row[0] for row in cells(page, "Games")] == longest[25:50]
    assert [row["game"] for row in csv.DictReader(io.StringIO(downloaded(page, "CSV")))] == longest
    assert [str(game["game"]) for game in as_commanded(server, page, "verdicts")] == longest


def test_the_explorer_by_keyboard(server, league_job, page):
    games = [game for game in server.records("games", job=league_job, limit=999) if game["size"] == 3]
    visit(page, server, f"/jobs/{league_job}?tab=openings&field=4-4-freestyle")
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
    expect(page.get_by_role("columnheader", name="Proven for Ezio")).to_be_visible()
    expect(tile(page, rows[0][0])).to_have_text(f"{int(rows[0][1]) / len(following):.0%}")

    link(page, f"Play sector {rows[0][0]}").press("Enter")
    expect(marks(page)).to_have_count(2)
    reached = [str(game["game"]) for game in games if game["moves"][:2] == [5, int(rows[0][0])]]
    assert [row[0] for row in cells(page, "Games that reach this position")] == reached
    page.go_back()
    expect(marks(page)).to_have_count(1)
    field(page, "Size").fill("4")
    expect(page.locator(".tile")).to_have_count(16)
    expect(marks(page)).to_have_count(0)

    three = map(str, games[0]["moves"][:3])
    visit(page, server, f"/jobs/{league_job}?tab=openings&field=3-3-freestyle&moves={'-'.join(three)}")
    expect(page.locator(".explorer")).to_contain_text("by the same moves in another order count too")
    visit(page, server, f"/jobs/{league_job}?tab=openings&field=3-3-freestyle&moves=1-4-2-5-3")
    expect(page.locator(".headline")).to_have_text("Altair has won")
    tile(page, 9).click()
    expect(marks(page)).to_have_count(5)


def test_first_content_does_not_wait_for_counts_or_charts(server, league_job, page):
    held = Held(page, re.compile("api/stats|count=true"))
    visit(page, server, "/explore?file=league.csv")
    expect(page.locator("tbody tr")).to_have_count(25)
    expect(page.locator(".charts .loading")).to_have_count(3)
    expect(page.locator(".total")).to_have_text("Counting…")
    held.release()
    expect(page.locator(".total")).to_have_text("400 games")
    expect(page.locator(".shares .bar")).to_have_count(3)
    assert len({route.request.url for route in held.routes}) == 1  # one pass over the games gives them all


def test_boards_are_filtered_and_show_each_blank_s_outcome(server, page):
    boards = [{"board": "..X/.X./..O"}, {"board": "X../.O./..."}]
    job = server.store("\n".join(map(json.dumps, boards)), all=True)
    visit(page, server, f"/jobs/{job}")
    tabs = page.get_by_role("navigation", name="Results").get_by_role("link")
    expect(tabs).to_have_text(["Best tiles 2", "Accuracy"])
    field(page, "To move").select_option("O")
    expect(page.locator(".total")).to_have_text("1 board")
    link(page, "Board 1").click()
    expect(page.locator(".tile")).to_have_text(["L", "L", "", "L", "", "L", "★", "L", ""])


def test_a_name_is_found_despite_spaces_and_a_near_one_is_offered(server, league_job, page):
    games = f"{len(server.records('verdicts', job=league_job, player='Ann', limit=999))} games"
    visit(page, server, f"/jobs/{league_job}")
    field(page, "Player").fill("Ann ")
    expect(page.locator(".total")).to_have_text(games)
    for label, typed, nearest in (("Player", "ann", "Ann"), ("File", "LEAGUE", "league.csv")):
        field(page, label).fill(typed)
        link(page, f"Try “{nearest}”").click()
        expect(field(page, label)).to_have_value(nearest)
        expect(page.locator(".total")).to_have_text(games)


def test_played_moves_are_graded_and_counted_by_tag(server, page):
    played = [
        ("sharp", 7),
        ("sharp", 7),
        ("blunt", 7),
        ("blunt", 1),
        ("blunt", 5),
    ]  # only 7 blocks; 5 is taken
    boards = [{"board": "..X/.X./..O", "agent": agent, "played": sector} for agent, sector in played]
    job = server.store("\n".join(map(json.dumps, boards)))
    visit(page, server, f"/jobs/{job}?tab=accuracy")
    field(page, "Group by").select_option("tag:agent")
    expect(page.locator("tbody tr")).to_have_count(2)
    rows = rows_of(page, "Accuracy", "Tag “agent”")
    assert [rows["blunt"][title] for title in ("Best", "Mistakes", "Illegal", "Accuracy")] == [
        "1",
        "1",
        "1",
        "33%",
    ]
    assert {name: row["95% interval"] for name, row in rows.items()} == {
        row["tag:agent"]: f"{row['accuracy_low']:.0%} to {row['accuracy_high']:.0%}"
        for row in as_commanded(server, page, "accuracy")
    }
    check_access(page)
    page.get_by_role("link", name="Best tiles").click()
    link(page, "Board 3").click()
    link(page, "Next board →").click()
    expect(page.locator(".facts")).to_contain_text("Playedsector 1: a mistake")
    expect(tile(page, 1)).to_have_attribute("data-note", "mistake")


def test_since_is_in_the_browser_s_time_zone(server, league_job, page):
    devtools = page.context.new_cdp_session(page)
    devtools.send("Emulation.setTimezoneOverride", {"timezoneId": "Asia/Tokyo"})
    visit(page, server, f"/jobs/{league_job}?since=2020-03-02 18:00")
    expect(page.locator(".total")).to_have_text("400 games")
    expect(page.locator(".command")).to_contain_text("--since 2020-03-02T09:00:00")
    devtools.detach()
