"""`tictac match` and `tictac bots`."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from tictac.errors import TictacError
from tictac.matches.settings import MATCH_OPTIONS
from tictac.runtime.lazy import lazy
from tictac_producer import BotRecord, Client, Job
from tictac_producer.cli.flags import flag, option
from tictac_producer.cli.output import Output
from tictac_producer.cli.parameters import with_flags
from tictac_producer.cli.terminal import unstyled
from tictac_producer.cli.views.jobs import conclude, interruptible, job_table
from tictac_producer.cli.views.standings import standings

if TYPE_CHECKING:
    from rich import console, live, text

else:
    console = lazy("rich.console")
    live = lazy("rich.live")
    text = lazy("rich.text")

REFRESH_SECONDS = 1.0


@with_flags(MATCH_OPTIONS.values())
def match(
    out: Output,
    client: Client,
    bots: Annotated[
        list[str],
        typer.Argument(
            metavar="BOTS...",
            help="random, classic, search, or names in $TICTAC_BOTS (default: bots.toml). "
            "Options follow a colon, as in search:nodes=20000.",
        ),
    ],
    openings: Annotated[
        Path | None,
        option("FILE", "Games to start from, or Gomocup's offsets. Default: drawn from the seed."),
    ] = None,
    review: Annotated[bool, flag("--review", "Also store the mistakes of each game.")] = False,
    name: Annotated[str | None, option("TEXT", "The job's name. Default: that of the bots.")] = None,
    detach: Annotated[bool, flag("--detach", "Return once the match is queued.")] = False,
    **options: Any,
) -> None:
    """Have bots play each other, and rate them.

    Each two play every opening twice, with the sides swapped. The games are stored as a job.
    """
    with _watching(client) as update:
        job = client.match(
            *bots, openings=openings, review=review, name=name, wait=not detach, on_progress=update, **options
        )
    conclude(client, job, out)


def bots(out: Output, client: Client) -> None:
    """List the bots, and the workers that have them."""
    out.records(found := client.bots(), BotRecord, page=len(found))


@contextmanager
def _watching(client: Client) -> Iterator[Callable[[Job], None]]:
    """Show the standings on a terminal as they change."""
    number, due, display = None, 0.0, None

    def update(job: Job) -> None:
        nonlocal number, due, display
        number = job.job
        if not sys.stderr.isatty() or job.ended or (started := time.monotonic()) < due:
            return
        if not display:
            terminal = console.Console(stderr=True)
            display = stack.enter_context(live.Live(console=terminal, transient=True, auto_refresh=False))
        with suppress(TictacError):  # the wait itself rides out an outage, or reports it
            lines = *job_table([job]), *standings(client, job, client.match_status(job), [])
            display.update(text.Text(unstyled("\n".join(lines)), no_wrap=True), refresh=True)
        due = started + max(REFRESH_SECONDS, 10 * (time.monotonic() - started))

    def advice() -> str:
        return f"`tictac wait {number}` goes on from here" if number else "`tictac jobs` shows what is queued"

    with interruptible(advice), ExitStack() as stack:
        yield update
