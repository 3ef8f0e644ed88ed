"""Playing the engine."""

import re

from playwright.sync_api import expect

from tests.producer.web.page.support import (
    Held,
    button,
    field,
    marks,
    tile,
)
from tictac import best_move


def headline(page):
    return page.locator(".headline")


def test_a_game_to_a_draw_by_keyboard(server, page):
    page.goto(f"{server.url}/#/play")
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
    page.goto(server.url)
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
    page.goto(f"{server.url}/#/play")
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
    page.goto(f"{server.url}/#/play?moves=1-5")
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
    page.goto(f"{server.url}/#/play?moves=1&you=O")
    field(page, "Show each tile’s outcome").check()
    page.reload()
    expect(page.locator(".tile")).to_have_text(["", *"LLLDLLLL"])  # only the centre holds a corner
    button(page, "Hint").click()
    expect(page.locator(".standing")).to_contain_text("Try sector 5.")


def test_variants_and_the_score_rules(server, page):
    crossing = "111-1-112-3-83-5-98-7"  # X would make two open threes on h8
    page.goto(f"{server.url}/#/play?size=15&variant=renju&you=both&moves={crossing}")
    expect(page.locator('[data-note="forbidden"]')).to_have_attribute("data-sector", "113")
    tile(page, 113).click()
    expect(page.locator(".standing")).to_have_text(re.compile("Game Over: O wins.*forbidden double-three"))

    for variant, state in {"exact": "O to move", "freestyle": "Game Over: X wins"}.items():
        page.goto(f"{server.url}/#/play?size=4&k=3&variant={variant}&you=both&moves=1-5-2-10-4-16-3")
        expect(headline(page)).to_have_text(state)

    page.goto(f"{server.url}/#/play?size=4&rules=score&you=both&moves=1-5-2-10-3")
    expect(page.locator('[data-tile="spent X"]')).to_have_count(3)
    expect(page.locator(".standing")).to_contain_text("X has 1, and O has 0")


def test_changing_sides_after_a_lost_game_starts_a_new_one(server, page):
    page.goto(f"{server.url}/#/play?moves=1-5-2-3-4-7")
    expect(headline(page)).to_have_text("Game Over: the engine wins")
    field(page, "You play").select_option("O")
    expect(marks(page)).to_have_count(1)
    expect(headline(page)).to_have_text("Your move")
    page.go_back()
    expect(headline(page)).to_have_text("Game Over: the engine wins")
