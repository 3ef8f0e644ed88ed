"""The reading half of `Client`: questions about stored results."""

from collections.abc import Mapping
from typing import Any

from tictac_db.database import Database
from tictac_db.queries import kinds, stats
from tictac_db.queries.filters import Filters
from tictac_db.queries.listing import Listing
from tictac_db.records import MistakeRecord, MoveRecord, RejectRecord, StatsRow, VerdictRecord
from tictac_producer import showing
from tictac_producer.showing import StoredBoard, StoredGame


class Queries:
    """Filters combine with "and". `file` is a file's name, or that of a folder or archive that holds it.

    An unknown `job` raises NotFound, and a value that a filter cannot take raises InvalidOption.
    """

    _database: Database

    def verdicts(
        self,
        job: int | None = None,
        *,
        file: str | None = None,
        verdict: str | None = None,
        size: int | None = None,
        opening: int | None = None,
        decided_by: int | None = None,
        tags: Mapping[str, Any] | None = None,
        limit: int | None = None,
    ) -> Listing[VerdictRecord]:
        """`decided_by` keeps the games that were won at that move or sooner."""
        filters = Filters.of(
            job, file, tags, verdict=verdict, size=size, opening=opening, decided_by=decided_by
        )
        return Listing(self._database, kinds.VERDICTS, filters, limit)

    def moves(
        self,
        job: int | None = None,
        *,
        file: str | None = None,
        size: int | None = None,
        rules: str | None = None,
        strategy: str | None = None,
        player: str | int | None = None,
        status: str | None = None,
        winner: str | None = None,
        outcome: str | None = None,
        tags: Mapping[str, Any] | None = None,
        limit: int | None = None,
    ) -> Listing[MoveRecord]:
        asked = {"size": size, "rules": rules, "strategy": strategy, "player": player}
        filters = Filters.of(job, file, tags, **asked, status=status, winner=winner, outcome=outcome)
        return Listing(self._database, kinds.MOVES, filters, limit)

    def mistakes(
        self,
        job: int | None = None,
        *,
        file: str | None = None,
        game: int | None = None,
        side: str | None = None,
        outcome_before: str | None = None,
        outcome_after: str | None = None,
        limit: int | None = None,
    ) -> Listing[MistakeRecord]:
        filters = Filters.of(
            job, file, record=game, side=side, outcome_before=outcome_before, outcome_after=outcome_after
        )
        return Listing(self._database, kinds.MISTAKES, filters, limit)

    def rejects(
        self,
        job: int | None = None,
        *,
        file: str | None = None,
        code: str | None = None,
        limit: int | None = None,
    ) -> Listing[RejectRecord]:
        return Listing(self._database, kinds.REJECTS, Filters.of(job, file, code=code), limit)

    def stats(self, job: int | None = None, *, by: str = "job", **filters: Any) -> list[StatsRow]:
        """Verdict counts by job, file, size, k, opening, length, decided_at or tag:NAME.

        It takes the filters of `verdicts`.
        """
        if unknown := filters.keys() - {"file", "verdict", "size", "opening", "decided_by", "tags"}:
            raise TypeError(f"stats() has no filter {min(unknown)!r}")
        return stats.stats(self._database, by, Filters.of(job, **filters))

    def show(
        self, job: int | None = None, *, file: str | None = None, game: int = 1
    ) -> StoredGame | StoredBoard:
        """One game with its moves, or one board with its tiles. Raises InvalidRecord if it was rejected.

        Without `job` it is the newest job's, and without `file` the first file's.
        """
        return showing.show(self._database, Filters.of(job, file), game)
