"""Games and boards drawn as SVG."""

from collections.abc import Mapping, Sequence
from textwrap import wrap
from typing import TYPE_CHECKING

from tictac.engine.tiles import BLANK, BLOCKED, MARK, SPENT_X
from tictac.rules import Player, Status
from tictac_producer.output.markup import Markup, element

if TYPE_CHECKING:
    from tictac_producer.showing import StoredBoard, StoredGame

ALTAIR, EZIO, INK, GRID, HIGHLIGHT = "#17727d", "#b03a78", "#22272b", "#c9ced3", "#ffe9a8"
CELL, MARGIN, LINE = 40, 12, 18


def draw_game(game: "StoredGame") -> Markup:
    """Stones carry their move's number. Those after the win are pale, and mistakes have a question mark."""
    mistaken = {mistake.move for mistake in game.mistakes}
    stones = {
        sector: _stone(
            ALTAIR if move % 2 else EZIO,
            f"{move}{'?' * (move in mistaken)}",
            pale=move > (game.decided_at or move),
        )
        for move, sector in enumerate(game.moves, 1)
    }
    ending = f"{game.verdict} wins at move {game.decided_at}" if game.decided_at else f"{game.verdict}"
    captions = [
        (INK, f"job {game.job}, {game.file}, game {game.game}"),
        (ALTAIR, f"Altair: {game.altair_name}" if game.altair_name else "Altair"),
        (EZIO, f"Ezio: {game.ezio_name}" if game.ezio_name else "Ezio"),
        (INK, ending + (f", which is a forbidden {game.forbidden}" if game.forbidden else "")),
        *(
            (INK, f"{each.move}? turns a {each.outcome_before} into a {each.outcome_after}")
            for each in game.mistakes
        ),
    ]
    return field(game.size, stones, dict.fromkeys(game.winning_line, HIGHLIGHT), captions)


def draw_board(board: "StoredBoard") -> Markup:
    stones = {
        sector: _stone(INK, "")
        if tile == BLOCKED
        else _mark(tile in (MARK[Player.X], SPENT_X), tile not in MARK.values())
        for sector, tile in enumerate((tile for row in board.tiles for tile in row), 1)
        if tile != BLANK
    }
    answer = "Draw" if board.status is Status.DRAW else "Game Over"
    if board.sector:
        stones[board.sector] = _mark(board.player is Player.X, pale=False)
        answer = f"{board.player} plays sector {board.sector}" + f": a proven {board.outcome}" * bool(
            board.outcome
        )
    captions = [(INK, f"job {board.job}, {board.file}, board {board.board}"), (INK, answer)]
    return field(board.size, stones, {board.sector or 0: HIGHLIGHT}, captions)


def field(
    size: int,
    contents: Mapping[int, Markup],
    fills: Mapping[int, str],
    captions: Sequence[tuple[str, str]] = (),
) -> Markup:
    """A field with something in the middle of some sectors, and coloured lines of text below it."""
    cell = max(CELL, 280 // size)
    side = size * cell
    lines = [
        (colour, line)
        for colour, text in captions
        for line in wrap(text, side // 8, replace_whitespace=False, expand_tabs=False)
    ]
    sectors = [
        element(
            "g",
            element(
                "rect",
                x=-20,
                y=-20,
                width=CELL,
                height=CELL,
                fill=fills.get(at + 1, "#fff"),
                stroke=GRID,
                stroke_width=0.7,
            ),
            contents.get(at + 1, ""),
            transform=f"scale({cell / CELL}) translate({at % size * CELL + 20} {at // size * CELL + 20})",
        )
        for at in range(size * size)
    ]
    texts = [
        element("text", line, y=side + LINE * (at + 1.3), fill=colour)
        for at, (colour, line) in enumerate(lines)
    ]
    width, height = side + 2 * MARGIN, side + 2 * MARGIN + LINE * len(lines)
    return element(
        "svg",
        element("title", "; ".join(text for _, text in captions)),
        element("rect", x=-MARGIN, y=-MARGIN, width=width, height=height, fill="#fff"),
        element("g", sectors, text_anchor="middle"),
        texts,
        xmlns="http://www.w3.org/2000/svg",
        viewBox=f"{-MARGIN} {-MARGIN} {width} {height}",
        width=width,
        height=height,
        role="img",
        font_family="sans-serif",
        font_size=13,
    )


def _mark(is_x: bool, pale: bool) -> Markup:
    return _stone(ALTAIR if is_x else EZIO, "X" if is_x else "O", pale)


def _stone(colour: str, label: str, pale: bool = False) -> Markup:
    circle = element("circle", r=16, fill=colour)
    return element("g", circle, element("text", label, y=4.5, fill="#fff"), opacity=0.3 if pale else 1)
