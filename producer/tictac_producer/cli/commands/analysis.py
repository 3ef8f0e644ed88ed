"""The commands that ask about players and positions, and the report."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from tictac.analysis.first_moves import Opening
from tictac.errors import InvalidOption
from tictac.query.filters import LIMIT
from tictac.records import GAMES, VERDICTS
from tictac.records.summaries import PairRecord, PlayerRecord
from tictac_producer.cli.common import TABLE, option
from tictac_producer.cli.drawing import draw_openings
from tictac_producer.cli.output import PAGE, Output
from tictac_producer.cli.querying import print_listing, print_summary, query_command
from tictac_producer.cli.tables import table
from tictac_producer.cli.terminal import say

if TYPE_CHECKING:
    from tictac_producer.api import Client

CROSSTABLE_PLAYERS = 20  # more would not fit a screen


@query_command(VERDICTS)
def players(out: Output, client: "Client", **query: Any) -> None:
    """The standings, with each player's Elo and its 95% interval."""
    print_summary(out, client.players(**query), query["limit"])


@query_command(VERDICTS)
def pairs(out: Output, client: "Client", **query: Any) -> None:
    """Head to head: each two players who met, and how likely it is that one is the stronger."""
    met = client.pairs(**query)
    names = {name for pair in met for name in (pair.player, pair.opponent)}
    is_whole = not (query["sort"] or query["limit"] or query["player"])
    if out.for_people and is_whole and 0 < len(names) <= CROSSTABLE_PLAYERS:
        out.heading = [
            *_crosstable(client.players(**query), met),
            "wins-draws-losses of the row's player",
            "",
        ]
    print_summary(out, met, query["limit"] or PAGE)


def _crosstable(standings: Sequence[PlayerRecord], met: Sequence[PairRecord]) -> Iterator[str]:
    results = {(pair.player, pair.opponent): f"{pair.wins}-{pair.draws}-{pair.losses}" for pair in met}
    results |= {(pair.opponent, pair.player): f"{pair.losses}-{pair.draws}-{pair.wins}" for pair in met}
    rows = [
        {"#": place, "player": row.player}
        | {str(column): results.get((row.player, other.player)) for column, other in enumerate(standings, 1)}
        | {"points": row.points}
        for place, row in enumerate(standings, 1)
    ]
    yield from table(list(rows[0]), rows)


@query_command(GAMES)
def openings(
    out: Output,
    client: "Client",
    after: Annotated[
        str | None, option("MOVES", "The position, such as '1 5' or 'h8 i9'. Default: the start.")
    ] = None,
    **query: Any,
) -> None:
    """What was played next in a position, and how those games ended."""
    limit = LIMIT.checked(query.pop("limit"))
    found = client.openings(after=after, **query)  # the drawing needs every move
    if found:
        out.heading = list(draw_openings(Opening.parse("after", after or "", False), found))
    found[:] = found[:limit]
    print_summary(out, found, limit or PAGE)


@query_command(GAMES, (LIMIT,))
def positions(
    out: Output,
    client: "Client",
    max_moves: Annotated[int | None, option("N", "Only positions with at most N marks.")] = None,
    min_games: Annotated[int | None, option("N", "Only positions that at least N games reached.")] = None,
    **query: Any,
) -> None:
    """Each distinct position, and how its games ended. As JSON Lines it is input for `submit`."""
    print_listing(out, client.positions, {"max_moves": max_moves, "min_games": min_games, **query})


@query_command(VERDICTS, ())
def report(
    client: "Client",
    output: Annotated[
        Path, option("FILE", "Where to write it, or - for stdout. Default: report.html.", "--output", "-o")
    ] = Path("report.html"),
    **query: Any,
) -> None:
    """Write one page of HTML about the selected games, which needs no server and no network."""
    if output.suffix.lower() not in ("", ".html", ".htm"):
        raise InvalidOption("output", f"must end in .html, not {output.suffix}")
    out = Output(TABLE, output)
    out.write([client.report(**query).encode()])
    if out.file:
        say(f"wrote {out.file}")
