"""How a caller lends the engine its memory of earlier searches."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

# Given a question in words and the search that answers it, a cache returns the answer, which suits JSON.
Cache = Callable[[str, Callable[[], Any]], Any]


def uncached(_question: str, search: Callable[[], Any]) -> Any:
    return search()


@dataclass
class KeptTable:
    """The transposition table of one player in one game, which each search leaves to the next.

    With budgets in nodes, the same searches in the same order give the same moves. One search at a time may
    use it. It starts afresh if the size or the rules change, and the search for points does without it.
    """

    rules: tuple[int, int, int] | None = None  # the size, k and rule that its entries hold for
    table: Any = None  # the last search's `transpositions.Table`
    memory: Any = None  # which that points into
