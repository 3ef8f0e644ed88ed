"""The standings of a selection of games, with what reviews have found of each player."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
from sqlalchemy import Connection

from tictac.analysis import standings, tournament
from tictac.analysis.participants import NAMES
from tictac.analysis.repeats import SeenGames
from tictac.analysis.sprt import Sprt
from tictac.query.filters import Selection
from tictac.records import MISTAKES, REJECTS, REVIEWS, SHARE_UNIT
from tictac.records.batches import Batch
from tictac.records.summaries import PairRecord, PlayerRecord, Summary
from tictac.wording import plural
from tictac_db.queries import grouping
from tictac_db.queries.scan import scan, with_aliases

SAMPLE = 20_000  # the first games, which are searched for repeats
ILLEGAL_MOVES = ("repeated_sector", "sector_out_of_range", "too_many_moves")  # the codes of such rejects


class Standings:
    """Reads the selected games once, and answers for the players and for their pairs from that."""

    def __init__(
        self, connection: Connection, selection: Selection, anchor: tuple[str, float] | None = None
    ) -> None:
        self._connection = connection
        self._selection = selection = with_aliases(connection, selection)
        if anchor and selection.aliases:
            anchor = selection.aliases.get(anchor[0], anchor[0]), anchor[1]
        self._games = tournament.Tournament(scan(connection, selection, tournament.COLUMNS), anchor)
        self._cautions = _cautions(connection, selection, self._games)
        self._player, self._opponent = selection.named("player"), selection.named("opponent")

    def players(self) -> Summary[PlayerRecord]:
        found = standings.players(self._games, _play(self._connection, self._selection))
        if found and (name := self._player or self._opponent):
            found.notices.append(f"these ratings rest on the games of {name} alone")
        found.notices += self._cautions
        return found

    def pairs(
        self, test: Sprt | None, sort: Sequence[tuple[str, bool]], limit: int | None
    ) -> Summary[PairRecord]:
        found = standings.pairs(self._games, self._player, test, sort, limit, self._opponent)
        found.notices += self._cautions
        return found


def _play(connection: Connection, selection: Selection) -> dict[str, standings.PlayQuality]:
    """Each player's mistakes a game and accuracy, over reviewed games. Self-play counts for both sides."""
    mistakes: Counter[str] = Counter()
    for (name,), counts in grouping.count_mistakes(connection, replace(selection, kind=MISTAKES), ["player"]):
        mistakes[name] += sum(counts)
    totals: defaultdict[str, np.ndarray] = defaultdict(lambda: np.zeros(3, int))
    for (name,), counts in grouping.count_reviews(connection, replace(selection, kind=REVIEWS)):
        totals[name] += counts
    return {
        name: standings.PlayQuality(
            round(mistakes[name] / (rated + unrated), 3),
            round(parts / rated / SHARE_UNIT, 4) if rated else None,
        )
        for name, counts in totals.items()
        for unrated, rated, parts in [counts.tolist()]
    }


def _cautions(connection: Connection, selection: Selection, games: tournament.Tournament) -> list[str]:
    """Notices of what the ratings cannot show: games that were rejected, and games that repeat."""
    if not games.names:
        return []
    notices = []
    of_inputs = replace(selection, kind=REJECTS, conditions=(), distinct=False, on_progress=None)
    rejects = scan(connection, of_inputs, ["code"])
    if count := sum(int(batch["code"].equals(code).sum()) for batch in rejects for code in ILLEGAL_MOVES):
        notices.append(
            f"{plural(count, 'game')} with an illegal move count{'s' * (count == 1)} for nobody; "
            "`submit --illegal forfeit` makes such a game the mover's loss, not a reject"
        )
    if not selection.distinct and games.meetings.results.sum(axis=(0, 1)).max() >= standings.MIN_REPEATED:
        notices += standings.about_repeats(Batch.join(list(_sample(connection, selection))))
    return notices


def _sample(connection: Connection, selection: Selection) -> Iterator[Batch]:
    left = SAMPLE
    for batch in scan(connection, replace(selection, on_progress=None), [*SeenGames.COLUMNS, *NAMES]):
        yield batch.head(left)
        if (left := left - batch.count) <= 0:
            return
