"""The commands that ask about players and positions, and the report."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Annotated, Any

from tictac.conditions import Position
from tictac.errors import InvalidOption
from tictac.filters import MAX_NUMBER
from tictac.options import check_range
from tictac.records import GAMES, VERDICTS
from tictac.summaries import PairRecord, PlayerRecord
from tictac_producer.cli.common import (
    TABLE,
    BrokerOption,
    DatabaseOption,
    FormatOption,
    OutputOption,
    option,
)
from tictac_producer.cli.drawing import draw_openings
from tictac_producer.cli.output import PAGE, Output
from tictac_producer.cli.parameters import with_filters
from tictac_producer.cli.querying import SUMMARY_PAGE, Limit, Sort, print_summary, querying
from tictac_producer.cli.tables import table
from tictac_producer.cli.terminal import say
from tictac_producer.export import Export

CROSSTABLE_PLAYERS = 20  # more would not fit a screen


@with_filters(VERDICTS)
def players(
    limit: Limit = None,
    sort: Sort = None,
    format: FormatOption = None,
    output: OutputOption = None,
    database: DatabaseOption = None,
    broker: BrokerOption = None,
    **filters: Any,
) -> None:
    """The standings, with each player's Elo and its 95% interval."""
    out = Output(format, output)
    with querying(database, broker, filters) as client:
        print_summary(out, client.players(limit=limit, sort=sort, **filters), limit or SUMMARY_PAGE)


@with_filters(VERDICTS)
def pairs(
    limit: Limit = None,
    sort: Sort = None,
    format: FormatOption = None,
    output: OutputOption = None,
    database: DatabaseOption = None,
    broker: BrokerOption = None,
    **filters: Any,
) -> None:
    """Head to head: each two players who met, and how likely it is that one is the stronger."""
    out = Output(format, output)
    with querying(database, broker, filters) as client:
        met = client.pairs(limit=limit, sort=sort, **filters)
        names = {name for pair in met for name in (pair.player, pair.opponent)}
        if (
            out.for_people
            and 0 < len(names) <= CROSSTABLE_PLAYERS
            and not (sort or limit or filters["player"])
        ):
            out.heading = [
                *_crosstable(client.players(**filters), met),
                "wins-draws-losses of the row's player",
                "",
            ]
        print_summary(out, met, limit or PAGE)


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


@with_filters(GAMES)
def openings(
    after: Annotated[
        str | None, option("MOVES", "The position, such as '1 5' or 'h8 i9'. Default: the start.")
    ] = None,
    limit: Limit = None,
    sort: Sort = None,
    format: FormatOption = None,
    output: OutputOption = None,
    database: DatabaseOption = None,
    broker: BrokerOption = None,
    **filters: Any,
) -> None:
    """What was played next in a position, and how those games ended."""
    check_range("limit", limit, 0, MAX_NUMBER)
    out = Output(format, output)
    with querying(database, broker, filters) as client:
        found = client.openings(after=after, sort=sort, **filters)  # the drawing needs every move
    if found:
        out.heading = list(draw_openings(Position.parse("after", after or "", False), found))
    found[:] = found[:limit]
    print_summary(out, found, limit or PAGE)


@with_filters(GAMES)
def positions(
    max_moves: Annotated[int | None, option("N", "Only positions with at most N marks.")] = None,
    min_games: Annotated[int | None, option("N", "Only positions that at least N games reached.")] = None,
    limit: Limit = None,
    format: FormatOption = None,
    output: OutputOption = None,
    database: DatabaseOption = None,
    broker: BrokerOption = None,
    **filters: Any,
) -> None:
    """Each distinct position, and how its games ended. As JSON Lines it is input for `submit`."""
    out = Output(format, output)
    with querying(database, broker, filters) as client:
        limit = out.page() if limit is None else limit
        found = client.positions(max_moves=max_moves, min_games=min_games, limit=limit, **filters)
        if not out.records(Export.of(found), limit, found.count) and limit != 0:
            for notice in found.explain_empty():
                say(notice)


@with_filters(VERDICTS)
def report(
    output: Annotated[
        Path, option("FILE", "Where to write it, or - for stdout. Default: report.html.", "--output", "-o")
    ] = Path("report.html"),
    database: DatabaseOption = None,
    broker: BrokerOption = None,
    **filters: Any,
) -> None:
    """Write one page of HTML about the selected games, which needs no server and no network."""
    if output.suffix.lower() not in ("", ".html", ".htm"):
        raise InvalidOption("output", f"must end in .html, not {output.suffix}")
    out = Output(TABLE, output)
    with querying(database, broker, filters) as client:
        out.write([client.report(**filters).encode()])
    if out.file:
        say(f"wrote {out.file}")
