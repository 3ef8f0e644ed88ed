"""What the commands that query share: their flags, their progress, and how they print."""

import sys
import time
from collections.abc import Callable
from functools import wraps
from typing import TYPE_CHECKING, Any

from tictac.options import Parameter
from tictac.query.filters import LIMIT, SORT, filters_of
from tictac.records import Kind
from tictac_producer.cli.output import Output
from tictac_producer.cli.parameters import Command, with_flags
from tictac_producer.cli.terminal import say, show_progress
from tictac_producer.output.export import Export

if TYPE_CHECKING:
    from tictac.records.summaries import Summary

SUMMARY_PAGE = 400  # every opening of the largest field
QUIET_SECONDS = 1.0


def query_command(kind: Kind, more: tuple[Parameter, ...] = (LIMIT, SORT)) -> Callable[[Command], Command]:
    """Give a command its `**query`: the filters, `more` flags, and on a terminal `on_progress`."""

    def decorate(command: Command) -> Command:
        @wraps(command)
        def run(**given: Any) -> None:
            try:
                command(**given, on_progress=_counter() if sys.stderr.isatty() else None)
            finally:
                show_progress("")

        return with_flags([*more, *filters_of(kind)])(run)

    return decorate


def _counter() -> Callable[[int], None]:
    """Shows how many records have been read, once a query has taken a while."""
    read, due = 0, time.monotonic() + QUIET_SECONDS

    def on_progress(count: int) -> None:
        nonlocal read, due
        read += count
        if time.monotonic() > due:
            due = time.monotonic() + 0.1
            show_progress(f"{read:,} records read")

    return on_progress


def print_listing(out: Output, ask: Callable[..., Any], query: dict[str, Any]) -> None:
    """Print the records that `ask`, a method of `Client`, streams, or else why there are none."""
    limit = out.page() if query["limit"] is None else query["limit"]
    listing = ask(**query | {"limit": limit})
    if not out.records(Export.of(listing), limit, listing.count) and limit != 0:
        for notice in listing.explain_empty():
            say(notice)


def print_summary(out: Output, summary: "Summary[Any]", page: int | None) -> None:
    out.records(Export.of(summary), out.page(page or SUMMARY_PAGE))
    for notice in summary.notices:
        say(notice)
