"""What the commands that query share: their flags, their progress, and how they print."""

import sys
import time
from collections.abc import Callable, Iterable
from functools import wraps
from typing import Any

from tictac.options import Parameter
from tictac.query.filters import LIMIT, SORT, filters_of
from tictac_producer import Client, Summary
from tictac_producer.cli.output import PAGE, Output
from tictac_producer.cli.parameters import Command, with_flags
from tictac_producer.cli.terminal import say, show_progress
from tictac_producer.output.export import Export
from tictac_producer.questions import Form, Question

SUMMARY_PAGE = 400  # every opening of the largest field
QUIET_SECONDS = 1.0


def query_command(parameters: Iterable[Parameter]) -> Callable[[Command], Command]:
    """Give a command its `**query`: a flag for each parameter, and on a terminal `on_progress`."""

    def decorate(command: Command) -> Command:
        @wraps(command)
        def run(**given: Any) -> None:
            try:
                command(**given, on_progress=_counter() if sys.stderr.isatty() else None)
            finally:
                show_progress("")

        return with_flags(parameters)(run)

    return decorate


def command_for(question: Question, show: Command | None = None) -> Command:
    """The command that asks a question. `show` asks and prints it, if a plain table will not do."""

    def plainly(out: Output, client: Client, **query: Any) -> None:
        ask = getattr(client, question.name)
        if question.is_summed_up(query):
            out.hiding = "by" not in query  # a group's name or a count says something even if it is the usual
            print_summary(out, ask(**query | {"limit": limit_of(out, query, SUMMARY_PAGE)}))
        else:
            print_listing(out, ask, query)

    ordering = [LIMIT] if question.form is Form.STREAM else [LIMIT, SORT]
    command = query_command([*question.options, *ordering, *filters_of(question.kind)])(show or plainly)
    command.__name__, command.__doc__ = question.name, question.summary
    return command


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


def limit_of(out: Output, query: dict[str, Any], page: int = PAGE) -> int | None:
    """How many records to ask for: as many as the user says, or else as a table's first page shows."""
    return out.page(page) if query["limit"] is None else int(query["limit"])


def print_listing(out: Output, ask: Callable[..., Any], query: dict[str, Any]) -> None:
    """Print the records that `ask`, a method of `Client`, streams, or else why there are none."""
    limit = limit_of(out, query)
    listing = ask(**query | {"limit": limit})
    if not out.records(Export.of(listing), limit, listing.count) and limit != 0:
        for notice in listing.explain_empty():
            say(notice)


def print_summary(out: Output, summary: Summary[Any]) -> None:
    out.records(Export.of(summary), len(summary), lambda: summary.total)
    for notice in summary.notices:
        say(notice)
