"""The commands that ask about stored results."""

from collections.abc import Sequence
from math import comb
from pathlib import Path
from typing import Annotated, Any

from tictac.analysis.first_moves import Opening
from tictac.errors import InvalidOption
from tictac.query.filters import LIMIT, filters_of
from tictac.records import VERDICTS
from tictac.records.summaries import PairRecord, PlayerRecord
from tictac_producer import Client
from tictac_producer.cli.flags import TABLE, option
from tictac_producer.cli.output import Output
from tictac_producer.cli.parameters import with_flags
from tictac_producer.cli.queries import command_for, counting_records, limit_of, print_summary
from tictac_producer.cli.terminal import say
from tictac_producer.cli.views.boards import draw_openings, draw_stored
from tictac_producer.cli.views.tables import table
from tictac_producer.questions import QUESTIONS

CROSSTABLE_PLAYERS = 20  # more would not fit a screen
CROSSTABLE_PAIRS = comb(CROSSTABLE_PLAYERS, 2)


def pairs(out: Output, client: Client, query: dict[str, Any]) -> None:
    """Print the pairs, with a crosstable above them where the players are few."""
    limit = limit_of(out, query)
    is_whole = out.for_people and query["limit"] is None and not (query["sort"] or query["player"])
    query["limit"] = CROSSTABLE_PAIRS if is_whole and limit else limit
    if not is_whole:
        print_summary(out, client.pairs(**query))
        return
    del query["sort"]
    found = client.crosstable(**query)
    heading = _crosstable(found.players, found.pairs) if 0 < len(found.players) <= CROSSTABLE_PLAYERS else []
    found.pairs[:] = found.pairs[:limit]
    print_summary(out, found.pairs, heading)


def _crosstable(standings: Sequence[PlayerRecord], met: Sequence[PairRecord]) -> list[str]:
    results = {(pair.player, pair.opponent): f"{pair.wins}-{pair.draws}-{pair.losses}" for pair in met}
    results |= {(pair.opponent, pair.player): f"{pair.losses}-{pair.draws}-{pair.wins}" for pair in met}
    rows = [
        {"#": place, "player": row.player}
        | {str(column): results.get((row.player, other.player)) for column, other in enumerate(standings, 1)}
        | {"points": row.points}
        for place, row in enumerate(standings, 1)
    ]
    return [*table(list(rows[0]), rows), "wins-draws-losses of the row's player", ""]


def openings(out: Output, client: Client, query: dict[str, Any]) -> None:
    """Print the openings, with a drawing of the position above them."""
    limit = LIMIT.checked(limit_of(out, query))
    del query["limit"]
    found = client.openings(**query)  # the drawing needs every move
    drawing = list(draw_openings(Opening.parse("after", query["after"] or "", False), found)) if found else []
    found[:] = found[:limit]
    print_summary(out, found, drawing)


_DRAWN = {"pairs": pairs, "openings": openings}
QUERIES = [command_for(question, _DRAWN.get(name)) for name, question in QUESTIONS.items()]


@with_flags(filters_of(VERDICTS))
def report(
    client: Client,
    output: Annotated[
        Path, option("FILE", "Where to write it, or - for stdout. Default: report.html.", "--output", "-o")
    ] = Path("report.html"),
    **query: Any,
) -> None:
    """Write one page of HTML about the selected games, which needs no server and no network."""
    if output.suffix.lower() not in ("", ".html", ".htm"):
        raise InvalidOption("output", f"must end in .html, not {output.suffix}")
    out = Output(TABLE, output)
    with counting_records() as on_progress:
        out.write([client.report(**query, on_progress=on_progress).encode()])
    if out.file:
        say(f"wrote {out.file}")


def show(
    out: Output,
    client: Client,
    job: Annotated[list[int] | None, option("JOB", "Default: the newest.")] = None,
    file: Annotated[list[str] | None, option("NAME", "Default: the job's first.")] = None,
    game: Annotated[
        int | None, option("N", "Its number in the file. Default: the first.", "--game", "--board")
    ] = None,
    move: Annotated[int | None, option("N", "Draw a game as it stood after this move.")] = None,
) -> None:
    """Draw one stored game or board, in the terminal or as SVG."""
    stored = client.show(job, file=file, game=game, move=move)
    out.record(stored, lambda: draw_stored(stored))
