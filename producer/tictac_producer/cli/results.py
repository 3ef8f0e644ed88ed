"""The commands that list, count and show stored results."""

from typing import Annotated, Any

from tictac.filters import GROUPS, choices
from tictac.records import KINDS, MISTAKES, VERDICTS, Kind
from tictac_producer.cli.common import (
    BrokerOption,
    DatabaseOption,
    FormatOption,
    OutputOption,
    connect,
    option,
)
from tictac_producer.cli.drawing import draw_stored
from tictac_producer.cli.output import Output
from tictac_producer.cli.parameters import Command, with_filters
from tictac_producer.cli.querying import (
    SUMMARY_PAGE,
    Limit,
    Sort,
    print_summary,
    querying,
)
from tictac_producer.cli.terminal import say
from tictac_producer.export import Export


def _list(kind: Kind, out: Output, database: str | None, broker: str | None, **query: Any) -> None:
    limit = query["limit"] = out.page() if query["limit"] is None else query["limit"]
    with querying(database, broker, query) as client:
        listing = getattr(client, kind.name)(**query)
        if not out.records(Export.of(listing), limit, listing.count) and limit != 0:
            for notice in listing.explain_empty():
                say(notice)


def _listing_command(kind: Kind) -> Command:
    @with_filters(kind)
    def command(
        limit: Limit = None,
        sort: Sort = None,
        format: FormatOption = None,
        output: OutputOption = None,
        database: DatabaseOption = None,
        broker: BrokerOption = None,
        **filters: Any,
    ) -> None:
        out = Output(format, output, command=kind.name)
        _list(kind, out, database, broker, limit=limit, sort=sort, **filters)

    command.__name__, command.__doc__ = kind.name, kind.summary
    return command


@with_filters(MISTAKES)
def mistakes(
    by: Annotated[
        list[str] | None, option("FIELD", f"Count them by {choices(GROUPS['mistakes'])}. May be repeated.")
    ] = None,
    limit: Limit = None,
    sort: Sort = None,
    format: FormatOption = None,
    output: OutputOption = None,
    database: DatabaseOption = None,
    broker: BrokerOption = None,
    **filters: Any,
) -> None:
    """The moves that a review proved to be mistakes."""
    out = Output(format, output)
    if not by:
        _list(MISTAKES, out, database, broker, limit=limit, sort=sort, **filters)
        return
    with querying(database, broker, filters) as client:
        print_summary(out, client.mistakes(by=by, limit=limit, sort=sort, **filters), limit or SUMMARY_PAGE)


LISTINGS = [mistakes if kind is MISTAKES else _listing_command(kind) for kind in KINDS]


@with_filters(VERDICTS)
def stats(
    by: Annotated[
        list[str] | None, option("FIELD", f"{choices(GROUPS['verdicts'])}. Default: job. May be repeated.")
    ] = None,
    limit: Limit = None,
    sort: Sort = None,
    format: FormatOption = None,
    output: OutputOption = None,
    database: DatabaseOption = None,
    broker: BrokerOption = None,
    **filters: Any,
) -> None:
    """Count verdicts by group."""
    out = Output(format, output)
    with querying(database, broker, filters) as client:
        print_summary(
            out, client.stats(by=by or "job", limit=limit, sort=sort, **filters), limit or SUMMARY_PAGE
        )


def show(
    job: Annotated[list[int] | None, option("JOB", "Default: the newest.")] = None,
    file: Annotated[list[str] | None, option("NAME", "Default: the job's first.")] = None,
    game: Annotated[
        int | None, option("N", "Its number in the file. Default: the first.", "--game", "--board")
    ] = None,
    format: FormatOption = None,
    output: OutputOption = None,
    database: DatabaseOption = None,
    broker: BrokerOption = None,
) -> None:
    """Draw one stored game or board, in the terminal or as SVG."""
    out = Output(format, output, command="show")
    with connect(database, broker) as client:
        stored = client.show(job, file=file, game=game)
    out.record(stored, lambda: draw_stored(stored))
