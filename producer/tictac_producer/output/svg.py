"""A field with stones and captions, drawn as SVG."""

from collections.abc import Mapping, Sequence
from string import ascii_lowercase
from textwrap import wrap

from tictac.engine.squares import MIN_LETTERED_SIZE
from tictac_producer.output.markup import Markup, element

ALTAIR, EZIO, INK, GRID, HIGHLIGHT = "#17727d", "#b03a78", "#22272b", "#c9ced3", "#ffe9a8"
GOOD, BAD = "#c8ecc9", "#f8cfcb"
CELL, MARGIN, LINE = 40, 12, 18
RIM = 20  # room for the coordinates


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
    lettered = range(size if size >= MIN_LETTERED_SIZE else 0)
    coordinates = [
        *(element("text", ascii_lowercase[col], x=(col + 0.5) * cell, y=-8) for col in lettered),
        *(element("text", row + 1, x=-14, y=(row + 0.5) * cell + 4.5) for row in lettered),
    ]
    start = -MARGIN - RIM * bool(lettered)
    width, height = side + MARGIN - start, side + MARGIN - start + LINE * len(lines)
    return element(
        "svg",
        element("title", "; ".join(text for _, text in captions)),
        element("rect", x=start, y=start, width=width, height=height, fill="#fff"),
        element("g", sectors, coordinates, text_anchor="middle"),
        texts,
        xmlns="http://www.w3.org/2000/svg",
        viewBox=f"{start} {start} {width} {height}",
        width=width,
        height=height,
        role="img",
        font_family="sans-serif",
        font_size=13,
    )


def mark(is_x: bool, pale: bool) -> Markup:
    return stone(ALTAIR if is_x else EZIO, "X" if is_x else "O", pale)


def stone(colour: str, label: str, pale: bool = False) -> Markup:
    circle = element("circle", r=16, fill=colour)
    return element("g", circle, element("text", label, y=4.5, fill="#fff"), opacity=0.3 if pale else 1)
