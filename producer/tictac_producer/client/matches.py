"""The part of `Client` that plays matches."""

import logging
import os
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from operator import index
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, SupportsIndex, Unpack

from tictac.errors import InvalidOption, InvalidRecord
from tictac.matches.openings import checked_book
from tictac.matches.records import BotRecord, MatchRecord
from tictac.matches.settings import DEFAULT_SIZE, Match, MatchOptions
from tictac.options import MAX_OPENINGS, check_opening_count, check_range
from tictac.rules import MAX_SIZE, MIN_SIZE
from tictac.runtime.lazy import lazy
from tictac.wording import place
from tictac_db.models import Job
from tictac_producer.backends.callbacks import OnNotice, OnProgress
from tictac_producer.client.queries import Queries
from tictac_producer.client.submit import checked_name

if TYPE_CHECKING:
    from tictac.formats import batching
    from tictac.formats.sniff import openings as opening_files
    from tictac_producer.files import offline
else:
    batching = lazy("tictac.formats.batching")
    opening_files = lazy("tictac.formats.sniff.openings")
    offline = lazy("tictac_producer.files.offline")

log = logging.getLogger("tictac")


class Matches(Queries):
    def match(
        self,
        *bots: str,
        openings: str | os.PathLike[str] | Iterable[Sequence[int]] | None = None,
        review: bool = False,
        name: str | None = None,
        wait: bool = True,
        on_progress: OnProgress = None,
        on_notice: OnNotice = log.warning,
        **options: Unpack[MatchOptions],
    ) -> Job:
        """Have bots play each other on the workers, as a new job whose games are queried like any others.

        A bot is `random`, `classic`, `search`, or a name in the workers' own file of bots. `openings` is a
        path, or lists of sectors; by default they are drawn from the seed. `options` are the command's.
        """
        if isinstance(openings, str | os.PathLike):
            options["size"], openings = _read_openings(Path(openings), options.get("size"))
        match = Match.of(bots, **options)
        book = None if openings is None else checked_book(match, openings)
        if book and options.get("games") is None:  # bots without chance would only repeat their games
            match = replace(match, games=min(match.games, 2 * len(book)))
        job = self._backend.match(
            bots=list(bots),
            options=match.options(),
            openings=book,
            review=bool(review),
            name=checked_name(name),
            waits=wait,
            on_notice=on_notice,
        )
        return self._backend.wait(job.job, None, on_progress) if wait else job

    def match_status(self, job: SupportsIndex) -> MatchRecord:
        """A match's settings, and how far its test has come. Raises NotFound for any other job."""
        return self._backend.match_status(job=index(job))

    def match_openings(self, job: SupportsIndex) -> list[list[int]] | None:
        """The openings that a match was given, as `match` takes them. None if it draws them."""
        return self._backend.match_openings(job=index(job))

    def bots(self) -> list[BotRecord]:
        """Each build of each bot, and the workers that have it."""
        return self._backend.bots()


def _read_openings(path: Path, size: int | None) -> tuple[int, list[list[int]]]:
    """Return the size of the field, and each opening's sectors. Raises InvalidOption."""
    check_range("size", size, MIN_SIZE, MAX_SIZE)
    if path.is_fifo():  # which can be read only once
        with TemporaryDirectory() as folder:
            (copy := Path(folder, path.name)).write_bytes(path.read_bytes())
            return _read_openings(copy, size)
    games: list[list[int]] = []
    if not size:
        with suppress(InvalidOption):
            size, games = _read_games(path, None)
    check_opening_count(len(games))
    size = size or DEFAULT_SIZE
    return size, _read_list(path, size) or games or _read_games(path, size)[1]


def _read_list(path: Path, size: int) -> list[list[int]]:
    """The openings of a file that has one on each line, and none of any other."""
    if path.is_dir():
        return []
    try:
        with path.open(encoding="utf-8-sig", errors="replace") as lines:
            return opening_files.read_openings(lines, size, path.name)
    except InvalidRecord as fault:
        raise InvalidOption("openings", f"cannot be read: {fault}") from None


def _read_games(path: Path, size: int | None) -> tuple[int | None, list[list[int]]]:
    """The size and the openings of whatever `submit` reads. It stops at the first that is too many."""
    openings: list[list[int]] = []
    for file in offline.input_files([path], {"size": size}):
        if not (room := MAX_OPENINGS + 1 - len(openings)):
            break
        name = file.name.removeprefix(f"{path.parent}{os.sep}")  # which may be a server's own folder
        games, boards, rejects = batching.read_batches(list(offline.first_records(file, room)))
        if rejects.count:
            where = place(name, rejects["line"][0])
            raise InvalidOption("openings", f"cannot be read: {where}: {rejects['reason'].tolist()[0]}")
        if boards.count:
            raise InvalidOption("openings", f"must be moves, but {name} holds boards")
        for line, its_size in zip(games["line"].tolist(), games["size"].tolist(), strict=True):
            if its_size != (size := size or its_size):
                problem = f"must all be of size {size}, but {place(name, line)} is of size {its_size}"
                raise InvalidOption("openings", problem)
        openings += games["moves"].tolist()
    return size, openings
