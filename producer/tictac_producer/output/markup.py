"""HTML and SVG, built so that users' text can only ever be text."""

from collections.abc import Iterable
from html import escape

from tictac.wording import printable


class Markup(str):
    """Text that is markup already."""


def element(name: str, /, *children: object, **attributes: object) -> Markup:
    """An element, whose children may be nested in lists. Write `font_size` for `font-size`."""
    given = "".join(
        f' {key.rstrip("_").replace("_", "-")}="{_markup(value)}"' for key, value in attributes.items()
    )
    return Markup(f"<{name}{given}>{_markup(children)}</{name}>")


def _markup(content: object) -> str:
    if isinstance(content, Markup):
        return content
    if isinstance(content, Iterable) and not isinstance(content, str):
        return "".join(map(_markup, content))
    text = f"{content:.6g}" if isinstance(content, float) else str(content)
    # XML has no place for control characters, and direction marks would reorder their neighbours.
    return escape(printable(text))
