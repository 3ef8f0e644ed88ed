"""How the fields of a record lie in a block.

A block holds `count` records. Below, i is a record's position in it, and a *packed* value is a string of
unsigned little-endian integers of one width: 1, 2, 4 or 8 bytes, as its length tells.

number  `x` + entry i of the packed `x_offsets`, which is null if they are all 0. `record` and `line` add i
        too, so they take no room where they count up. A word is a number: its position in its enum.
        So is a share, in ten-thousandths.
text    A number: where the text starts in `texts`, counted from 1, or 0 for null. `texts` holds each of
        the block's distinct texts once, in UTF-8 and ended by a zero byte.
list    The entries of the packed `x` from entry i of the packed `x_bounds` up to its entry i + 1.
        An empty list is null, and so are both columns if all are.
tags    `tag_names` is a JSON array. Name j has the text at entry j × count + i of the packed `tags`.

Plain SQL can read any one value at a fixed cost, which is what lets the views work without an extension.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import Enum, auto
from typing import get_origin

from tictac.records import GAMES, MISTAKES, MOVES, REJECTS, REVIEWS, TAG_PREFIX, Field, Kind

MAX_RECORDS = 256
MAX_BYTES = 8192  # roughly, of lists and texts: SQL copies a column to read one entry of it
COUNTING = ("record", "line")


class Shape(Enum):
    NUMBER = auto()
    TEXT = auto()
    LIST = auto()
    TAGS = auto()


def shape_of(field: Field) -> Shape:
    shapes = {str: Shape.TEXT, list: Shape.LIST, dict: Shape.TAGS}
    return shapes.get(get_origin(field.type) or field.type, Shape.NUMBER)


@dataclass(frozen=True)
class Layout:
    table: str
    shapes: dict[str, Shape]  # by the column of a batch

    @classmethod
    def of(cls, table: str, kind: Kind) -> "Layout":
        stored = [field for name, field in kind.fields.items() if name not in ("job", "file")]
        return cls(table, {"record": Shape.NUMBER} | {field.column: shape_of(field) for field in stored})

    def is_wide(self, column: str) -> bool:
        """Whether a column's numbers may outgrow two bytes."""
        return column in (*COUNTING, "nodes") or self.shapes[column] in (Shape.TEXT, Shape.TAGS)

    def stored(self, columns: Iterable[str]) -> list[str]:
        """The columns of the table that decoding these columns of a batch needs."""
        names = ["job", "chunk", "file", "number", "count"]
        for name in ("tags" if name.startswith(TAG_PREFIX) else name for name in columns):
            names += self.sql_columns(name) if name in self.shapes else ()
        return list(dict.fromkeys(names))

    def sql_columns(self, column: str) -> tuple[str, ...]:
        """The columns of the table that hold a column of a batch."""
        return {
            Shape.NUMBER: (column, f"{column}_offsets"),
            Shape.TEXT: (column, f"{column}_offsets", "texts"),
            Shape.LIST: (f"{column}_bounds", column),
            Shape.TAGS: ("tag_names", column, "texts"),
        }[self.shapes[column]]


# By `Kind.counter`.
LAYOUTS = {
    "verdicts": Layout.of("tictac_game_blocks", GAMES),
    "moves": Layout.of("tictac_board_blocks", MOVES),
    "mistakes": Layout.of("tictac_mistake_blocks", MISTAKES),
    "rejects": Layout.of("tictac_reject_blocks", REJECTS),
    "reviews": Layout.of("tictac_review_blocks", REVIEWS),
}
