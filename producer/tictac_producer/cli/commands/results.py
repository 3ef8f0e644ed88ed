"""The commands that list, count and show stored results."""

from typing import TYPE_CHECKING, Annotated, Any

from tictac.query.filters import GROUPS, choices
from tictac.records import KINDS, MISTAKES, VERDICTS, Kind
from tictac_producer.cli.common import option
from tictac_producer.cli.drawing import draw_stored
from tictac_producer.cli.output import Output
from tictac_producer.cli.parameters import Command
from tictac_producer.cli.querying import print_listing, print_summary, query_command

if TYPE_CHECKING:
    from tictac_producer.api import Client


def _listing_command(kind: Kind) -> Command:
    @query_command(kind)
    def command(out: Output, client: "Client", **query: Any) -> None:
        print_listing(out, getattr(client, kind.name), query)

    command.__name__, command.__doc__ = kind.name, kind.summary
    return command


@query_command(MISTAKES)
def mistakes(
    out: Output,
    client: "Client",
    by: Annotated[
        list[str] | None, option("FIELD", f"Count them by {choices(GROUPS['mistakes'])}. May be repeated.")
    ] = None,
    **query: Any,
) -> None:
    """The moves that a review proved to be mistakes."""
    if by:
        print_summary(out, client.mistakes(by=by, **query), query["limit"])
    else:
        print_listing(out, client.mistakes, query)


LISTINGS = [mistakes if kind is MISTAKES else _listing_command(kind) for kind in KINDS]


@query_command(VERDICTS)
def stats(
    out: Output,
    client: "Client",
    by: Annotated[
        list[str] | None, option("FIELD", f"{choices(GROUPS['verdicts'])}. Default: job. May be repeated.")
    ] = None,
    **query: Any,
) -> None:
    """Count verdicts by group."""
    print_summary(out, client.stats(by=by or "job", **query), query["limit"])


def show(
    out: Output,
    client: "Client",
    job: Annotated[list[int] | None, option("JOB", "Default: the newest.")] = None,
    file: Annotated[list[str] | None, option("NAME", "Default: the job's first.")] = None,
    game: Annotated[
        int | None, option("N", "Its number in the file. Default: the first.", "--game", "--board")
    ] = None,
) -> None:
    """Draw one stored game or board, in the terminal or as SVG."""
    stored = client.show(job, file=file, game=game)
    out.record(stored, lambda: draw_stored(stored))
