"""A game's first moves, as `--through` and `--after` give them. Checking them does not load NumPy."""

import re
from collections.abc import Iterable
from typing import NamedTuple, Self

from tictac.errors import InvalidOption, quoted
from tictac.rules import MAX_SIZE

_MOVE = re.compile(r"([a-tA-T]?)([0-9]{1,4})[\s,;]*")


class Opening(NamedTuple):
    """The position after some moves, on a field of any size."""

    moves: tuple[tuple[int, int], ...]  # each a column from 1 and a row, or else 0 and a sector
    symmetric: bool  # whether its rotations and reflections count as the same

    @classmethod
    def parse(cls, option: str, value: object, symmetric: bool) -> Self:
        """From sectors, or from a text such as `1 5` or `h8i9`."""
        text = (
            " ".join(map(str, value)) if isinstance(value, Iterable) and not isinstance(value, str) else value
        )
        text = str(text).strip("[] \t\n")
        moves = [(ord(letter.lower()) - 96 if letter else 0, int(n)) for letter, n in _MOVE.findall(text)]
        position = cls(tuple(moves), symmetric)
        if _MOVE.sub("", text) or position.sectors(MAX_SIZE) is None:
            raise InvalidOption(
                option, f"must be different moves, such as '1 5' or 'h8 i9', not {quoted(value)}"
            )
        return position

    def sectors(self, size: int) -> list[int] | None:
        """None if it does not fit on the field."""
        sectors = [(number - 1) * size + column if column else number for column, number in self.moves]
        fits = all(column <= size for column, _ in self.moves) and all(
            0 < each <= size**2 for each in sectors
        )
        return sectors if fits and len(set(sectors)) == len(sectors) else None

    def __str__(self) -> str:
        return " ".join(f"{chr(96 + column) if column else ''}{number}" for column, number in self.moves)
