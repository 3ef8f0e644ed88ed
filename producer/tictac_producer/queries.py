"""The reading half of `Client`: questions about stored results."""

import logging
from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any, SupportsIndex, Unpack, overload

from tictac.analysis.first_moves import Opening
from tictac.options import check_range
from tictac.query.filters import MAX_NUMBER, Selection, parse_groups, parse_sort
from tictac.records import (
    GAMES,
    MISTAKES,
    MOVES,
    REJECTS,
    VERDICTS,
    GameRecord,
    Kind,
    MistakeRecord,
    MoveRecord,
    RejectRecord,
    VerdictRecord,
)
from tictac.records.summaries import (
    MistakeStatsRow,
    OpeningRecord,
    PairRecord,
    PlayerRecord,
    StatsRow,
    Summary,
)
from tictac.runtime.lazy import lazy
from tictac_db.connection.database import Database
from tictac_db.queries import notices, stats
from tictac_db.queries.listing import Listing, Positions
from tictac_db.queue import jobs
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
from tictac_producer.showing import StoredBoard, StoredGame, show

if TYPE_CHECKING:
    from tictac.analysis import openings
    from tictac_db.queries import players, scan
else:
    openings = lazy("tictac.analysis.openings")
    players = lazy("tictac_db.queries.players")
    scan = lazy("tictac_db.queries.scan")

Jobs = SupportsIndex | Iterable[SupportsIndex] | None

log = logging.getLogger("tictac")


class Queries:
    """The filters are those of the commands, with `_` for `-`, and `tags` as a mapping. All must hold.

    `job` and `file` may be lists, which mean any of them. `sort` names fields, with `-` before one that
    descends. `on_progress` is called with the number of records read, batch by batch.
    An unknown `job` raises NotFound, and an unknown filter or a bad value InvalidOption.
    """

    _database: Database
    _warned: set[str]

    def verdicts(self, job: Jobs = None, **query: Unpack[GameQuery]) -> Listing[VerdictRecord]:
        """The verdicts of stored games. Like every listing, it also takes `limit`."""
        return self._list(VERDICTS, job, **query)

    def games(self, job: Jobs = None, **query: Unpack[GameQuery]) -> Listing[GameRecord]:
        """Stored games: each verdict with its moves."""
        return self._list(GAMES, job, **query)

    def moves(self, job: Jobs = None, **query: Unpack[MoveQuery]) -> Listing[MoveRecord]:
        """Stored boards, each with its best tile."""
        return self._list(MOVES, job, **query)

    @overload
    def mistakes(
        self, job: Jobs = None, *, by: None = None, **query: Unpack[MistakeQuery]
    ) -> Listing[MistakeRecord]: ...

    @overload
    def mistakes(
        self, job: Jobs = None, *, by: Names, **query: Unpack[MistakeQuery]
    ) -> Summary[MistakeStatsRow]: ...

    def mistakes(self, job: Jobs = None, *, by: Names | None = None, **query: Unpack[MistakeQuery]) -> Any:
        """The moves that a review proved to be mistakes or, with `by`, their counts by group."""
        if by is None:
            return self._list(MISTAKES, job, **query)
        groups = parse_groups(MISTAKES, by)
        return self._summarise(MISTAKES, partial(stats.mistake_stats, by=groups), job, **query)

    def rejects(self, job: Jobs = None, **query: Unpack[RejectQuery]) -> Listing[RejectRecord]:
        """The records that were refused, and why."""
        return self._list(REJECTS, job, **query)

    def stats(self, job: Jobs = None, *, by: Names = "job", **query: Unpack[GameQuery]) -> Summary[StatsRow]:
        """Verdict counts, grouped by one field or by several. It takes the filters of `verdicts`."""
        groups = parse_groups(VERDICTS, by)
        return self._summarise(VERDICTS, partial(stats.stats, by=groups), job, **query)

    def players(self, job: Jobs = None, **query: Unpack[GameQuery]) -> Summary[PlayerRecord]:
        """The standings of the selected games, with ratings."""
        return self._summarise(VERDICTS, players.players, job, **query)

    def pairs(self, job: Jobs = None, **query: Unpack[GameQuery]) -> Summary[PairRecord]:
        """One row for each two players who met."""
        return self._summarise(VERDICTS, players.pairs, job, **query)

    def openings(
        self, job: Jobs = None, *, after: Moves | None = None, **query: Unpack[GameQuery]
    ) -> Summary[OpeningRecord]:
        """What was played next in the position after these moves, and how those games ended."""

        def explore(connection: Any, selection: Selection) -> Summary[OpeningRecord]:
            position = Opening.parse("after", "" if after is None else after, selection.symmetric)
            games = scan.scan(connection, selection, openings.COLUMNS)
            rows = openings.explore(games, position)
            found = Summary.of(rows, OpeningRecord)
            if position.moves and not rows:
                found.notices.append(f"no selected game goes on after {position}")
            return found

        return self._summarise(GAMES, explore, job, **query)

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
        selection = self._select(GAMES, job, on_progress, **filters)
        return Positions(self._database, selection, limit, max_moves, min_games)

    def show(
        self,
        job: Jobs = None,
        *,
        file: Names | None = None,
        game: int | None = None,
        file_number: int | None = None,
    ) -> StoredGame | StoredBoard:
        """One game with its moves, or one board with its tiles. Raises InvalidRecord if it was rejected.

        Without `job` it is the newest job's, without `file` the first file's, and without `game` the first.
        `file_number`, from a page's `file_numbers`, picks one of several files that share a name.
        """
        check_range("game", game, 1, MAX_NUMBER)
        check_range("file_number", file_number, 1, jobs.MAX_JOB)
        return show(self._database, Selection.of(GAMES, {"job": job, "file": file}), game, file_number)

    def _list(
        self, kind: Kind, job: Jobs, /, limit: int | None = None, sort: Any = None, **filters: Any
    ) -> Listing[Any]:
        return Listing(self._database, self._select(kind, job, **filters), limit, sort)

    def _summarise(
        self, kind: Kind, ask: Any, job: Jobs, /, limit: int | None = None, sort: Any = None, **filters: Any
    ) -> Summary[Any]:
        """Ask a question of one snapshot. If the answer has no rows and no notice, say why."""
        check_range("limit", limit, 0, MAX_NUMBER)
        selection = self._select(kind, job, **filters)
        with self._database.snapshot() as connection:
            jobs.require(connection, selection.jobs)
            summary: Summary[Any] = ask(connection, selection)
            if not summary and not summary.notices:
                summary.notices = notices.about_nothing(connection, selection)
        summary.sort_by(parse_sort(sort, summary.fields))
        summary[:] = summary[:limit]
        return summary

    def _select(self, kind: Kind, job: Jobs, /, on_progress: OnRead = None, **filters: Any) -> Selection:
        """Check the filters, and warn, once for each Client, if they span two copies of a file."""
        selection = replace(Selection.of(kind, {"job": job, **filters}), on_progress=on_progress)
        with self._database.read() as connection:
            jobs.require(connection, selection.jobs)
            for notice in set(notices.about_copies(connection, selection)) - self._warned:
                self._warned.add(notice)
                log.warning("%s", notice)
        return selection
