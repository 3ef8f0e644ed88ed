"""The reading half of `Client`: questions about stored results."""

import logging
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal, SupportsIndex, Unpack, overload

from tictac.records import GameRecord, MistakeRecord, MoveRecord, RejectRecord, VerdictRecord
from tictac.records.listings import Listing, Positions
from tictac.records.summaries import (
    AccuracyRow,
    Crosstable,
    MistakeBoard,
    MistakeStatsRow,
    OpeningRecord,
    PairRecord,
    PlayerRecord,
    StatsRow,
    Summary,
)
from tictac_db.models import AliasRecord
from tictac_producer.keywords import (
    GameFilters,
    GameQuery,
    MistakeQuery,
    MoveQuery,
    Moves,
    Names,
    OnRead,
    RejectQuery,
)
from tictac_producer.stored import StoredBoard, StoredGame

if TYPE_CHECKING:
    from tictac_producer.backends.database.backend import DatabaseBackend

Jobs = SupportsIndex | Iterable[SupportsIndex] | None

log = logging.getLogger("tictac")


class Queries:
    """The filters are those of the commands, with `_` for `-`, and `tags` as a mapping. All must hold.

    `job` and `file` may be lists, which mean any of them. `sort` names fields, with `-` before one that
    descends. `on_progress` is called with the number of records read, batch by batch.
    An unknown `job` raises NotFound, and an unknown filter or a bad value InvalidOption.
    """

    _backend: "DatabaseBackend"  # or its remote stand-in, which has only the methods marked `@operation`
    _warned: set[str]

    def verdicts(self, job: Jobs = None, **query: Unpack[GameQuery]) -> Listing[VerdictRecord]:
        """The verdicts of stored games. Like every listing, it also takes `limit`."""
        return self._backend.verdicts(**self._about(job), **query)

    def games(self, job: Jobs = None, **query: Unpack[GameQuery]) -> Listing[GameRecord]:
        """Stored games: each verdict with its moves."""
        return self._backend.games(**self._about(job), **query)

    def moves(self, job: Jobs = None, **query: Unpack[MoveQuery]) -> Listing[MoveRecord]:
        """Stored boards, each with its best tile."""
        return self._backend.moves(**self._about(job), **query)

    @overload
    def mistakes(
        self,
        job: Jobs = None,
        *,
        by: None = None,
        boards: Literal[False] = False,
        **query: Unpack[MistakeQuery],
    ) -> Listing[MistakeRecord]: ...

    @overload
    def mistakes(
        self, job: Jobs = None, *, boards: Literal[True], **query: Unpack[MistakeQuery]
    ) -> Listing[MistakeBoard]: ...

    @overload
    def mistakes(
        self, job: Jobs = None, *, by: Names, **query: Unpack[MistakeQuery]
    ) -> Summary[MistakeStatsRow]: ...

    def mistakes(
        self,
        job: Jobs = None,
        *,
        by: Names | None = None,
        boards: bool = False,
        **query: Unpack[MistakeQuery],
    ) -> Any:
        """The mistakes that reviews found: one by one, as `boards` for `submit`, or counted `by` group."""
        return self._backend.mistakes(**self._about(job), by=by, boards=boards, **query)

    def accuracy(
        self, job: Jobs = None, *, by: Names = "job", **query: Unpack[MoveQuery]
    ) -> Summary[AccuracyRow]:
        """The grades of the moves that were played on stored boards, counted by group."""
        return self._backend.accuracy(**self._about(job), by=by, **query)

    def rejects(self, job: Jobs = None, **query: Unpack[RejectQuery]) -> Listing[RejectRecord]:
        """The records that were refused, and why."""
        return self._backend.rejects(**self._about(job), **query)

    def stats(self, job: Jobs = None, *, by: Names = "job", **query: Unpack[GameQuery]) -> Summary[StatsRow]:
        """Verdict counts, grouped by one field or by several. It takes the filters of `verdicts`."""
        return self._backend.stats(**self._about(job), by=by, **query)

    def players(
        self, job: Jobs = None, *, anchor: str | Mapping[str, float] | None = None, **query: Unpack[GameQuery]
    ) -> Summary[PlayerRecord]:
        """The standings of the selected games, with ratings. `anchor` fixes one, as in `"random=0"`."""
        return self._backend.players(**self._about(job), anchor=anchor, **query)

    def pairs(
        self, job: Jobs = None, *, sprt: str | Sequence[float] | None = None, **query: Unpack[GameQuery]
    ) -> Summary[PairRecord]:
        """One row for each two players who met. `sprt` tests between two leads in Elo, as in `"0,10"`."""
        return self._backend.pairs(**self._about(job), sprt=sprt, **query)

    def crosstable(
        self,
        job: Jobs = None,
        *,
        anchor: str | Mapping[str, float] | None = None,
        sprt: str | Sequence[float] | None = None,
        limit: int | None = None,
        on_progress: OnRead = None,
        **filters: Unpack[GameFilters],
    ) -> Crosstable:
        """The answers of `players` and of `pairs`, for the time that one takes. `limit` is of the pairs."""
        own = {"anchor": anchor, "sprt": sprt, "limit": limit, "on_progress": on_progress}
        return self._backend.crosstable(**self._about(job), **own, **filters)

    def alias(self, old: str, new: str) -> AliasRecord:
        """Have every query count the player `old` as `new`. The stored games stay as they are."""
        return self._backend.alias(old=old, new=new)

    def aliases(self) -> Summary[AliasRecord]:
        """The names that queries count as other players'."""
        return self._backend.aliases()

    def remove_alias(self, old: str) -> None:
        """Count this name as a player of its own again."""
        self._backend.remove_alias(old=old)

    def openings(
        self, job: Jobs = None, *, after: Moves | None = None, **query: Unpack[GameQuery]
    ) -> Summary[OpeningRecord]:
        """What was played next in the position after these moves, and how those games ended."""
        return self._backend.openings(**self._about(job), after=after, **query)

    def positions(
        self,
        job: Jobs = None,
        *,
        max_moves: int | None = None,
        min_games: int | None = None,
        limit: int | None = None,
        on_progress: OnRead = None,
        **filters: Unpack[GameFilters],
    ) -> Positions:
        """Each distinct position up to the deciding move, and how the games that reached it ended."""
        bounds = {"max_moves": max_moves, "min_games": min_games, "limit": limit}
        return self._backend.positions(**self._about(job), **bounds, on_progress=on_progress, **filters)

    def show(
        self,
        job: Jobs = None,
        *,
        file: Names | None = None,
        game: int | None = None,
        file_number: int | None = None,
        move: int | None = None,
    ) -> StoredGame | StoredBoard:
        """One game with its moves, or one board with its tiles. Raises InvalidRecord if it was rejected.

        Without `job` it is the newest job's, without `file` the first file's, and without `game` the first.
        `file_number`, from a page's `file_numbers`, picks one of several files that share a name.
        With `move`, a game is drawn as it stood after that move.
        """
        found = self._backend.show(job=job, file=file, game=game, file_number=file_number)
        return found if move is None else found.at(move)

    def _about(self, job: Jobs) -> dict[str, Any]:
        """The arguments that every query has."""
        return {"job": job, "on_notice": self._warn_once}

    def _warn_once(self, notice: str) -> None:
        if notice not in self._warned:
            self._warned.add(notice)
            log.warning("%s", notice)
