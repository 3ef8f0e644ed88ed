"""What the commands that query share: their flags, their progress, and how they print."""

import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from tictac.query.filters import LIMIT, SORT, filters_of
from tictac_producer import Client, Summary
from tictac_producer.cli.output import PAGE, Output
from tictac_producer.cli.parameters import Command, with_flags
from tictac_producer.cli.terminal import say, show_progress
from tictac_producer.keywords import OnRead
from tictac_producer.questions import Form, Question

SUMMARY_PAGE = 400  # every opening of the largest field
QUIET_SECONDS = 1.0

Show = Callable[[Output, Client, dict[str, Any]], None]


def command_for(question: Question, show: Show | None = None) -> Command:
    """The command that asks a question. `show` asks and prints it, if a plain table will not do."""
    ordering = [LIMIT] if question.form is Form.STREAM else [LIMIT, SORT]

    @with_flags([*question.options, *ordering, *filters_of(question.kind)])
    def command(out: Output, client: Client, **query: Any) -> None:
        ask = getattr(client, question.name)
        with counting_records() as on_progress:
            query["on_progress"] = on_progress
            if show:
                show(out, client, query)
            elif question.is_summed_up(query):
                summary = ask(**query | {"limit": limit_of(out, query, SUMMARY_PAGE)})
                # A group's name or a count says something even if it is the usual one.
                print_summary(out, summary, hiding="by" not in query)
            else:
                _print_listing(out, ask, query)

    command.__name__, command.__doc__ = question.name, question.summary
    return command


@contextmanager
def counting_records() -> Iterator[OnRead]:
    """Give a query's `on_progress`. On a terminal, it shows how many records a slow query has read."""
    read, due = 0, time.monotonic() + QUIET_SECONDS

    def on_progress(count: int) -> None:
        nonlocal read, due
        read += count
        if time.monotonic() > due:
            due = time.monotonic() + 0.1
            show_progress(f"{read:,} records read")

    try:
        yield on_progress if sys.stderr.isatty() else None
    finally:
        show_progress("")


def limit_of(out: Output, query: dict[str, Any], page: int = PAGE) -> int | None:
    """How many records to ask for: as many as the user says, or else as a table's first page shows."""
    return out.page(page) if query["limit"] is None else int(query["limit"])


def _print_listing(out: Output, ask: Callable[..., Any], query: dict[str, Any]) -> None:
    """Print the records that `ask`, a method of `Client`, streams, or else why there are none."""
    limit = limit_of(out, query)
    listing = ask(**query | {"limit": limit})
    if not out.records(listing, page=limit, count=listing.count) and limit != 0:
        for notice in listing.explain_empty():
            say(notice)


def print_summary(
    out: Output, summary: Summary[Any], heading: Iterable[str] = (), hiding: bool = True
) -> None:
    out.records(summary, page=len(summary), count=lambda: summary.total, heading=heading, hiding=hiding)
    for notice in summary.notices:
        say(notice)
