"""A board and its options, as a file or a caller gave them."""

from collections.abc import Sequence
from typing import NamedTuple


class BoardState(NamedTuple):
    """The arguments of `best_move` as the input gave them. The worker checks them."""

    board: Sequence[Sequence[int]]
    player: str | None = None
    k: int | None = None
    rules: str | None = None
    strategy: str | None = None
    nodes: int | None = None
    seed: int | None = None
    variant: str | None = None


BOARD_OPTIONS = BoardState._fields[1:]
