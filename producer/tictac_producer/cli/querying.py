"""What the commands that query share: their order and limit, their progress, and their summaries."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated, Any

from tictac_producer.cli.common import connect, option
from tictac_producer.cli.output import Output
from tictac_producer.cli.terminal import say, show_progress
from tictac_producer.export import Export

if TYPE_CHECKING:
    from tictac.summaries import Summary
    from tictac_producer.api import Client

SUMMARY_PAGE = 400  # every opening of the largest field
QUIET_SECONDS = 1.0

Limit = Annotated[int | None, option("N", "At most N records.")]
Sort = Annotated[
    list[str] | None, option("FIELD", "Sort by this field, or downwards by -FIELD. May be repeated.")
]


@contextmanager
def querying(database: str | None, broker: str | None, filters: dict[str, Any]) -> Iterator["Client"]:
    """Connect, and add to the filters a callback that counts records on a terminal if a query is long."""
    read, due = 0, time.monotonic() + QUIET_SECONDS

    def on_progress(count: int) -> None:
        nonlocal read, due
        read += count
        if time.monotonic() > due:
            due = time.monotonic() + 0.1
            show_progress(f"{read:,} records read")

    if sys.stderr.isatty():
        filters["on_progress"] = on_progress
    try:
        with connect(database, broker) as client:
            yield client
    finally:
        show_progress("")


def print_summary(out: Output, summary: "Summary[Any]", page: int = SUMMARY_PAGE) -> None:
    out.records(Export.of(summary), out.page(page))
    for notice in summary.notices:
        say(notice)
