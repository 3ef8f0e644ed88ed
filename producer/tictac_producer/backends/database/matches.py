"""The operations on matches."""

from collections import Counter, defaultdict
from dataclasses import replace
from typing import Any

from tictac.errors import InvalidOption
from tictac.matches import roster
from tictac.matches.openings import checked_book
from tictac.matches.records import BotRecord, MatchRecord
from tictac.matches.settings import BUILT_IN, Clock, Match, bot_of, nodes_of
from tictac.options import Options
from tictac_db.models import BULK, Job
from tictac_db.queue import jobs, matches, workers
from tictac_producer.backends.callbacks import OnNotice
from tictac_producer.backends.database.base import Installation, operation

MAX_SERVED_GAMES = 100_000  # of a match that comes through the HTTP service
MAX_SERVED_SECONDS = 60  # for one of its moves


class MatchOperations(Installation):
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
        match = self._within_limits(Match.of(bots, **options))
        book = [] if openings is None else checked_book(match, openings)
        self.database.prepare()
        self.dispatcher.check_broker()
        self._check_bots(match, waits, on_notice)
        if 0 < len(book) < match.games // 2:
            on_notice(
                f"{match.games:,} games need {match.games // 2:,} openings, so the {len(book):,} given repeat"
            )
        name = name or (" v ".join(bots) if len(bots) == 2 else f"{bots[0]} and {len(bots) - 1} more")
        reviewing = Options(review=review, nodes=self.budget(None))
        owner = self.caller.name if self.caller else None
        job, chunks = matches.create(self.database, match, book, name, reviewing, owner)
        self.dispatcher.notify(BULK, chunks)
        if not waits and (lack := matches.unplayable(self.database, job).get(job)):
            remedy = "see `tictac bots`" if self.settings.broker else f"run `tictac wait {job}` where it is"
            on_notice(f"job {job} waits, as {lack}; {remedy}")
        elif not waits:
            self.dispatcher.warn_if_unheard(job)
        return jobs.status(self.database, job)

    @operation("read")
    def match_status(self, *, job: int) -> MatchRecord:
        return matches.status(self.database, job)

    @operation("read")
    def match_openings(self, *, job: int) -> list[list[int]] | None:
        return matches.openings(self.database, job)

    @operation("read")
    def bots(self) -> list[BotRecord]:
        """Raises BadRoster if this machine's bots count, and its file cannot be used."""
        found = self._known_bots()
        if not self.settings.broker or not any(each.workers for each in found):
            roster.declarations()
        return found

    def _known_bots(self) -> list[BotRecord]:
        """Without a broker, those of this machine count too, as a command plays them itself."""
        had: dict[tuple[str, str], list[str]] = defaultdict(list)
        for worker in workers.announced_bots(self.database):
            for build in worker.bots.items():
                had[build].append(worker.worker)
        if not self.settings.broker or not had:
            for build in roster.builds(() if self.settings.broker else None).items():
                had.setdefault(build, [])
        in_order = sorted(had, key=lambda build: (build[0] not in BUILT_IN, build))
        return [BotRecord(*build, had[build]) for build in in_order]

    def _within_limits(self, match: Match) -> Match:
        """Refuse what the service does not allow its callers, and lower the default budget to its own."""
        if not self.caller:
            return match
        if (games := 2 * match.pairs) > MAX_SERVED_GAMES:
            raise InvalidOption(
                "games", f"must come to at most {MAX_SERVED_GAMES:,} on a server, not {games:,}"
            )
        for name in match.bots:
            self.budget(nodes_of(name))
        if not match.clock:
            return replace(match, nodes=self.budget(match.nodes))
        if min(filter(None, Clock.parse(match.clock))) > MAX_SERVED_SECONDS:
            raise InvalidOption("clock", f"must limit a move to {MAX_SERVED_SECONDS} seconds on a server")
        return match

    def _check_bots(self, match: Match, waits: bool, on_notice: OnNotice) -> None:
        """Refuse a bot that can never play here. With workers elsewhere, one that has it may yet come."""
        builds = Counter(each.bot for each in self._known_bots())
        for bot in dict.fromkeys(map(bot_of, match.bots)):
            if not builds[bot] and not self.settings.broker:
                roster.declarations()  # which raises if a bad file is the reason
            if not builds[bot] and (waits or self.caller) and not self.settings.broker:
                problem = f"name {bot}, but no worker has that bot, nor has {roster.bots_file()}"
                raise InvalidOption("bots", f"{problem}; there are {', '.join(builds)}")
            if builds[bot] > 1:
                rule = "and the first to finish a game plays them all; see `tictac bots`"
                on_notice(f"the workers have {builds[bot]} builds of {bot}, {rule}")
