"""The operations on matches."""

from collections import Counter, defaultdict
from typing import TYPE_CHECKING, Any

from tictac.errors import InvalidOption
from tictac.matches import roster
from tictac.matches.records import BotRecord, MatchRecord
from tictac.matches.settings import BUILT_IN, Entrant, Match
from tictac.options import Options
from tictac.runtime.lazy import lazy
from tictac_db.models import BULK, Job
from tictac_db.queue import jobs, matches, workers
from tictac_producer.backends.callbacks import OnNotice
from tictac_producer.backends.store import Store, operation

if TYPE_CHECKING:
    from tictac.matches import openings as books
else:
    books = lazy("tictac.matches.openings")


class MatchOperations(Store):
    @operation("submit")
    def match(
        self,
        *,
        bots: list[str],
        options: dict[str, Any],
        openings: list[list[int]] | None,
        review: bool,
        name: str | None,
        waits: bool,
        on_notice: OnNotice,
    ) -> Job:
        """Queue a match. A caller who `waits` learns on the way if no worker can play it."""
        match = Match.of(bots, **options)
        book = [] if openings is None else books.checked_book(match, openings)
        self.database.prepare()
        self.dispatcher.check_broker()
        self._check_bots(match, waits, on_notice)
        if 0 < len(book) < match.games // 2 and not match.sprt:
            on_notice(
                f"{match.games:,} games need {match.games // 2:,} openings, so the {len(book):,} given repeat"
            )
        name = name or (" v ".join(bots) if len(bots) == 2 else f"{bots[0]} and {len(bots) - 1} more")
        job, chunks = matches.create(self.database, match, book, name, Options(review=review), None)
        self.dispatcher.notify(BULK, chunks)
        if not waits:
            self.dispatcher.warn_if_unheard(job)
        return jobs.status(self.database, job)

    @operation("read")
    def match_status(self, *, job: int) -> MatchRecord:
        return matches.status(self.database, job)

    @operation("read")
    def bots(self) -> list[BotRecord]:
        """Without a broker, those of this machine count too, as a command plays them itself."""
        had: dict[tuple[str, str], list[str]] = defaultdict(list)
        for worker in workers.announced_bots(self.database):
            for build in worker.bots.items():
                had[build].append(worker.worker)
        if not self.settings.broker or not had:
            roster.declarations()  # which raises for a bad file
            for build in roster.builds(() if self.settings.broker else None).items():
                had.setdefault(build, [])
        in_order = sorted(had, key=lambda build: (build[0] not in BUILT_IN, build))
        return [BotRecord(*build, had[build]) for build in in_order]

    def _check_bots(self, match: Match, waits: bool, on_notice: OnNotice) -> None:
        """Refuse a bot that can never play here. With workers elsewhere, one that has it may yet come."""
        builds = Counter(each.bot for each in self.bots())
        for bot in dict.fromkeys(Entrant.parse(name).bot for name in match.bots):
            if not builds[bot] and waits and not self.settings.broker:
                problem = f"name {bot}, but no worker has that bot, nor has {roster.bots_file()}"
                raise InvalidOption("bots", f"{problem}; there are {', '.join(builds)}")
            if builds[bot] > 1:
                rule = "and the first to finish a game plays them all; see `tictac bots`"
                on_notice(f"the workers have {builds[bot]} builds of {bot}, {rule}")
