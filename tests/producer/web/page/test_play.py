"""Playing the engine."""

import re

from playwright.sync_api import expect

from tests.producer.web.page.support import (
    Held,
    button,
    field,
    marks,
    tile,
    visit,
)
from tictac import best_move


def headline(page):
    return page.locator(".headline")


def test_a_game_to_a_draw_by_keyboard(server, page):
    visit(page, server, "/play")
    expect(headline(page)).to_have_text("Your move")
    page.keyboard.press("Tab")
    row = col = 0
    for made in range(0, 9, 2):
        expect(marks(page)).to_have_count(made)
        expect(headline(page)).to_have_text("Your move")
        names = page.locator(".tile").evaluate_all("tiles => tiles.map(tile => tile.dataset.tile)")
        tiles = [{"blank": 0, "X": 3, "O": 5}[name] for name in names]
        best = best_move([tiles[:3], tiles[3:6], tiles[6:]])
        keys = ["ArrowDown"] * (best.row - row) + ["ArrowUp"] * (row - best.row)
        for key in keys + ["ArrowRight"] * (best.col - col) + ["ArrowLeft"] * (col - best.col) + ["Enter"]:
            page.keyboard.press(key)
        row, col = best.row, best.col
    expect(headline(page)).to_have_text("Draw")
    page.reload()
    expect(marks(page)).to_have_count(9)
    button(page, "Take back").click()
    expect(marks(page)).to_have_count(8)


def test_a_shared_position_is_one_request_and_survives_a_reload_and_back_while_it_loads(server, page):
    shared = f"{server.url}/#/play?size=15&moves=113-114-98-128-99-97"
    visit(page, server)
    held = Held(page, re.compile("api/(replay|play|best-move)"))
    page.goto(shared)
    held.wait()
    expect(headline(page)).to_have_text("Loading…")
    assert len(held.routes) == 1
    for step in (page.reload, page.go_back, page.go_forward):
        step()
    expect(marks(page)).to_have_count(6)
    held.release()
    expect(headline(page)).to_have_text("Your move")
    assert page.url == shared
    expect(page.locator(".ruler.across")).to_have_text("abcdefghijklmno")
    expect(tile(page, 113)).to_have_accessible_name("H8 (sector 113): X")


def test_it_says_thinking_only_while_the_engine_is(server, page):
    visit(page, server, "/play")
    held = Held(page, re.compile("api/best-move"))
    expect(headline(page)).to_have_text("Your move")
    tile(page, 1).click()
    expect(headline(page)).to_have_text("The engine is thinking…")
    held.wait().abort()
    held.routes.clear()
    expect(headline(page)).to_have_text("Waiting for the server…")
    held.release()
    expect(tile(page, 5)).to_have_attribute("data-tile", "O")


def test_a_setting_keeps_the_game_or_asks(server, page):
    visit(page, server, "/play?moves=1-5")
    field(page, "Engine").select_option("classic")
    field(page, "Field").select_option("4")
    button(page, "Keep this game").click()
    expect(field(page, "Field")).to_have_value("3")
    expect(marks(page)).to_have_count(2)
    field(page, "You play").select_option("O")
    expect(marks(page)).to_have_count(3)
    field(page, "Field").select_option("20")
    page.get_by_role("dialog").get_by_role("button", name="New game").click()
    expect(page.locator(".tile")).to_have_count(400)
    expect(marks(page)).to_have_count(1)
    page.go_back()
    expect(marks(page)).to_have_count(3)


def test_each_tile_s_outcome_and_a_hint(server, page):
    visit(page, server, "/play?moves=1&you=O")
    field(page, "Show each tile’s outcome").check()
    page.reload()
    expect(page.locator(".tile")).to_have_text(["", *"LLLDLLLL"])  # only the centre holds a corner
    button(page, "Hint").click()
    expect(page.locator(".standing")).to_contain_text("Try sector 5.")


def test_variants_and_the_score_rules(server, page):
    crossing = "111-1-112-3-83-5-98-7"  # X would make two open threes on h8
    visit(page, server, f"/play?size=15&variant=renju&you=both&moves={crossing}")
    expect(page.locator('[data-note="forbidden"]')).to_have_attribute("data-sector", "113")
    expect(tile(page, 113)).to_have_attribute("title", re.compile("a forbidden double-three$"))
    tile(page, 113).click()
    expect(page.locator(".standing")).to_have_text(re.compile("Game Over: O wins.*forbidden double-three"))

    for variant, state in {"exact": "O to move", "freestyle": "Game Over: X wins"}.items():
        visit(page, server, f"/play?size=4&k=3&variant={variant}&you=both&moves=1-5-2-10-4-16-3")
        expect(headline(page)).to_have_text(state)

    visit(page, server, "/play?size=4&rules=score&you=both&moves=1-5-2-10-3")
    expect(page.locator('[data-tile="spent X"]')).to_have_count(3)
    expect(page.locator(".standing")).to_contain_text("X has 1, and O has 0")


def test_changing_sides_after_a_lost_game_starts_a_new_one(server, page):
    visit(page, server, "/play?moves=1-5-2-3-4-7")
    expect(headline(page)).to_have_text("Game Over: the engine wins")
    field(page, "You play").select_option("O")
    expect(marks(page)).to_have_count(1)
    expect(headline(page)).to_have_text("Your move")
    page.go_back()
    expect(headline(page)).to_have_text("Game Over: the engine wins")


def test_the_rule_line_says_what_the_judge_does(server, page):
    blocked_six = "2-1-3-8-4-30-6-60-7-90-5"
    visit(page, server, f"/play?size=15&variant=caro&you=both&moves={blocked_six}")
    expect(page.locator(".standing")).to_have_text(
        re.compile("X wins.*opposing stone.*longer line always wins")
    )
    visit(page, server, "/play?size=3&rules=score&you=both&moves=1-4-2-5-3")
    expect(page.locator(".standing")).to_have_text(re.compile("X wins.*first line scores, and ends the game"))


def test_arrow_keys_pass_through_a_setting_without_choosing(server, page):
    visit(page, server, "/play?moves=1-5")
    expect(headline(page)).to_have_text("Your move")
    field(page, "Field").press("ArrowDown")
    field(page, "Field").press("Escape")
    expect(field(page, "Field")).to_have_value("3")
    field(page, "You play").press("ArrowDown")
    expect(field(page, "You play")).to_have_value("O")
    assert page.url.endswith("?moves=1-5")
    field(page, "You play").press("ArrowDown")
    page.keyboard.press("Tab")
    expect(headline(page)).to_have_text("X to move")
    expect(marks(page)).to_have_count(2)


def test_quick_clicks_all_count_until_the_game_is_over(server, page):
    visit(page, server, "/play?you=both")
    expect(headline(page)).to_have_text("X to move")
    held = Held(page, re.compile("api/replay"))
    for sector in (1, 4, 2, 5, 3, 6, 9):
        tile(page, sector).click()
    expect(marks(page)).to_have_count(7)
    held.release()
    expect(headline(page)).to_have_text("Game Over: X wins")
    assert page.url.endswith("moves=1-4-2-5-3")


def test_what_failed_can_be_asked_for_again(server, page):
    def refuse_once():
        page.route(
            "**/api/best-move", lambda route: route.fulfill(status=429, json={"message": "busy"}), times=1
        )

    visit(page, server, "/play?moves=1&you=O")
    refuse_once()
    button(page, "Hint").click()
    expect(page.get_by_role("alert")).to_contain_text("Busy")
    button(page, "Hint").click()
    expect(page.locator(".standing")).to_contain_text("Try sector 5.")
    refuse_once()
    tile(page, 5).click()
    button(page, "Try again").click()
    expect(marks(page)).to_have_count(3)
    expect(page.get_by_role("alert")).to_have_count(0)


def test_a_tile_leaves_the_browser_its_own_keys(server, page):
    visit(page, server, "/play")
    tile(page, 5).focus()
    for key, is_taken in {"Alt+ArrowUp": False, "Control+Enter": False, "ArrowUp": True}.items():
        page.evaluate("onkeydown = event => void (window.taken = event.defaultPrevented); 0")
        page.keyboard.press(key)
        assert page.evaluate("taken") is is_taken, key
    expect(tile(page, 2)).to_be_focused()
    expect(marks(page)).to_have_count(0)
