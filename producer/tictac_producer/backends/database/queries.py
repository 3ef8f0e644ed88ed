"""The operations that ask about stored results.

Each takes the filters as the user gave them, and checks them itself.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

from tictac.analysis.first_moves import Opening
from tictac.analysis.sprt import Sprt
from tictac.errors import InvalidOption, InvalidRecord
from tictac.options import check_range
from tictac.query.filters import MAX_JOB, MAX_NUMBER, Selection, parse_anchor, parse_groups, parse_sort
from tictac.records import GAMES, MISTAKES, MOVES, REJECTS, VERDICTS, GameRecord, Kind, MoveRecord
from tictac.records.listings import Listing, Positions
from tictac.records.summaries import Crosstable, OpeningRecord, PairRecord, Summary
from tictac.runtime.lazy import lazy
from tictac_db import aliases
from tictac_db.models import AliasRecord
from tictac_db.queries import notices, stats
from tictac_db.queries.chunks import snapshot_of
from tictac_db.queries.listing import StoredListing, StoredMistakeBoards, StoredPositions
from tictac_db.queue import jobs
from tictac_producer.backends.callbacks import OnNotice
from tictac_producer.backends.database.base import Installation, operation
from tictac_producer.keywords import OnRead
from tictac_producer.stored import StoredBoard, StoredGame, stored_game

if TYPE_CHECKING:
    from tictac.analysis import openings, positions
    from tictac_db.queries import lookup, players, scan
else:
    openings = lazy("tictac.analysis.openings")
    positions = lazy("tictac.analysis.positions")
    lookup = lazy("tictac_db.queries.lookup")
    players = lazy("tictac_db.queries.players")
    scan = lazy("tictac_db.queries.scan")

_BY_PLAYER = ("player",)


class QueryOperations(Installation):
    @operation("read", heavy=True)
    def verdicts(self, **query: Any) -> Listing[Any]:
        return self._list(VERDICTS, **query)

    @operation("read", heavy=True)
    def games(self, **query: Any) -> Listing[Any]:
        return self._list(GAMES, **query)

    @operation("read", heavy=True)
    def moves(self, **query: Any) -> Listing[Any]:
        return self._list(MOVES, **query)

    @operation("read", heavy=True)
    def rejects(self, **query: Any) -> Listing[Any]:
        return self._list(REJECTS, **query)

    @operation("read", heavy=True)
    def mistakes(self, *, by: Any = None, boards: Any = False, **query: Any) -> Listing[Any] | Summary[Any]:
        if boards and by is not None:
            raise InvalidOption("boards", "lists each mistake, so it cannot go with counting them")
        if by is None:
            return self._list(MISTAKES, StoredMistakeBoards if boards else StoredListing, **query)
        return self._count(MISTAKES, stats.mistake_stats, by, **query)

    @operation("read", heavy=True)
    def accuracy(self, *, by: Any = None, **query: Any) -> Summary[Any]:
        return self._count(MOVES, stats.accuracy, by, **query)

    @operation("read", heavy=True)
    def stats(self, *, by: Any = None, **query: Any) -> Summary[Any]:
        return self._count(VERDICTS, stats.stats, by, **query)

    @operation("read", heavy=True)
    def players(self, *, anchor: Any = None, **query: Any) -> Summary[Any]:
        rate = partial(players.Standings, anchor=parse_anchor(anchor))
        return self._summarise(VERDICTS, lambda *asked: rate(*asked).players(), _BY_PLAYER, **query)

    @operation("read", heavy=True)
    def pairs(self, *, sprt: Any = None, sort: Any = None, **query: Any) -> Summary[Any]:
        test, limit = None if sprt is None else Sprt.parse(sprt), query.get("limit")
        keys = parse_sort(sort, [name for name in PairRecord.field_names() if name != "pentanomial"])
        return self._summarise(
            VERDICTS, lambda *asked: players.Standings(*asked).pairs(test, keys, limit), _BY_PLAYER, **query
        )

    @operation("read", heavy=True)
    def crosstable(
        self, *, anchor: Any = None, sprt: Any = None, limit: Any = None, **filters: Any
    ) -> Crosstable:
        pinned, test = parse_anchor(anchor), None if sprt is None else Sprt.parse(sprt)
        check_range("limit", limit, 0, MAX_NUMBER)
        selection = self._select(VERDICTS, _BY_PLAYER, **filters)
        with snapshot_of(self.database, selection) as connection:
            rated = players.Standings(connection, selection, pinned)
            found = Crosstable(rated.players(), rated.pairs(test, (), limit))
            if not found.players and not found.players.notices:
                found.players.notices = found.pairs.notices = notices.about_nothing(connection, selection)
        return found

    @operation("read")
    def aliases(self) -> Summary[AliasRecord]:
        return Summary.of(aliases.listed(self.database), AliasRecord)

    @operation("admin")  # it changes everybody's standings
    def alias(self, *, old: str, new: str) -> AliasRecord:
        return aliases.add(self.database, old, new)

    @operation("admin")
    def remove_alias(self, *, old: str) -> None:
        aliases.remove(self.database, old)

    @operation("read", heavy=True)
    def openings(self, *, after: Any = None, **query: Any) -> Summary[Any]:
        def explore(connection: Any, selection: Selection) -> Summary[OpeningRecord]:
            position = Opening.parse("after", "" if after is None else after, selection.symmetric)
            games = scan.scan(connection, selection, positions.COUNTED)
            rows = openings.explore(games, position)
            found = Summary.of(rows, OpeningRecord)
            if position.moves and not rows:
                found.notices.append(f"no selected game goes on after {position}")
            return found

        return self._summarise(GAMES, explore, (), **query)

    @operation("read", heavy=True)
    def positions(
        self, *, max_moves: Any = None, min_games: Any = None, limit: Any = None, **filters: Any
    ) -> Positions:
        return StoredPositions(self.database, self._select(GAMES, (), **filters), limit, max_moves, min_games)

    @operation("read")
    def show(
        self, *, job: Any = None, file: Any = None, game: Any = None, file_number: Any = None
    ) -> StoredGame | StoredBoard:
        """One game or board. Raises InvalidRecord if it is a reject, and NotFound if there is none."""
        check_range("game", game, 1, MAX_NUMBER)
        check_range("file_number", file_number, 1, MAX_JOB)
        selection = Selection.of(GAMES, {"job": job, "file": file})
        found, mistakes, review = lookup.find_record(self.database, selection, game, file_number)
        if isinstance(found, GameRecord):
            return stored_game(found, mistakes, review)
        if isinstance(found, MoveRecord):
            return StoredBoard(**found.as_dict())
        which = f"record {game}" if game else "the first record"
        raise InvalidRecord(
            found.code, f"{which} of {found.file} in job {found.job} is a reject: {found.reason}"
        )

    def _list(
        self,
        kind: Kind,
        listing: type[StoredListing[Any]] = StoredListing,
        /,
        limit: int | None = None,
        sort: Any = None,
        **filters: Any,
    ) -> Listing[Any]:
        return listing(self.database, self._select(kind, (), **filters), limit, sort)

    def _count(
        self, kind: Kind, count: Callable[..., Summary[Any]], by: Any, /, **query: Any
    ) -> Summary[Any]:
        groups = parse_groups(kind, by)
        return self._summarise(kind, partial(count, by=groups), groups, **query)

    def _summarise(
        self,
        kind: Kind,
        ask: Callable[[Any, Selection], Summary[Any]],
        by: Sequence[str],
        /,
        limit: int | None = None,
        sort: Any = None,
        **filters: Any,
    ) -> Summary[Any]:
        """Ask a question of one snapshot. If the answer has no rows and no notice, say why."""
        check_range("limit", limit, 0, MAX_NUMBER)
        selection = self._select(kind, by, **filters)
        with snapshot_of(self.database, selection) as connection:
            summary = ask(connection, selection)
            if not summary.total and not summary.notices:
                summary.notices = notices.about_nothing(connection, selection)
        summary.sort_by(parse_sort(sort, summary.fields))
        summary[:] = summary[:limit]
        return summary

    def _select(
        self,
        kind: Kind,
        by: Sequence[str],
        /,
        on_notice: OnNotice,
        on_progress: OnRead = None,
        **filters: Any,
    ) -> Selection:
        """Check the filters, and tell `on_notice` if they span two copies of a file."""
        selection = replace(Selection.of(kind, filters, by), on_progress=on_progress)
        with self.database.read() as connection:
            jobs.require(connection, selection.jobs)
            for notice in notices.about_copies(connection, selection):
                on_notice(notice)
        return selection
