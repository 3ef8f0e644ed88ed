"""The keyword arguments of `Client`'s queries, for editors and type checkers. See `tictac.query.filters`."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from datetime import date
from typing import Any, TypedDict

Names = str | Iterable[str]
Moves = str | Iterable[int]
Range = int | str | range | tuple[int | None, int | None]
OnRead = Callable[[int], None] | None


def reusable(arguments: Mapping[str, Any]) -> dict[str, Any]:
    """The arguments with each iterator as a list, so that they can be used more than once."""
    return {name: list(value) if isinstance(value, Iterator) else value for name, value in arguments.items()}


class _Listed(TypedDict, total=False):
    limit: int | None
    sort: Names | None
    on_progress: OnRead


class _FieldFilters(TypedDict, total=False):
    file: Names | None
    since: str | date | None
    size: int | None
    k: int | None
    variant: str | None
    tag: Names | None
    tags: Mapping[str, object] | None


class GameFilters(_FieldFilters, total=False):
    game: int | None
    verdict: str | None
    termination: str | None
    opening: int | None
    length: Range | None
    decided_at: Range | None
    decided_by: int | None
    player: str | None
    opponent: str | None
    result: str | None
    disputed: bool
    through: Moves | None
    symmetric: bool
    distinct: bool


class GameQuery(GameFilters, _Listed):
    pass


class MistakeQuery(GameQuery, total=False):
    kind: str | None
    side: str | None
    move: Range | None
    outcome_before: str | None
    outcome_after: str | None


class MoveQuery(_FieldFilters, _Listed, total=False):
    rules: str | None
    strategy: str | None
    player: str | int | None
    status: str | None
    winner: str | None
    outcome: str | None
    grade: str | None


class RejectQuery(_Listed, total=False):
    file: Names | None
    since: str | date | None
    code: str | None
