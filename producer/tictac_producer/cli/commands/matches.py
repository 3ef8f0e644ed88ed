"""`tictac match` and `tictac bots`."""

import signal
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from tictac.errors import InvalidOption, TictacError
from tictac.matches.settings import MATCH_OPTIONS
from tictac.runtime.lazy import lazy
from tictac_producer.cli.common import flag, option
from tictac_producer.cli.output import Output
from tictac_producer.cli.parameters import with_flags
from tictac_producer.cli.reporting import conclude, job_table
from tictac_producer.cli.tables import table
from tictac_producer.cli.terminal import plural, say, unstyled
from tictac_producer.output.export import Export

if TYPE_CHECKING:
    from rich import console, live, text

    from tictac_producer import api
else:
    api = lazy("tictac_producer.api")
    console = lazy("rich.console")
    live = lazy("rich.live")
    text = lazy("rich.text")

REFRESH_SECONDS = 1.0


@with_flags(MATCH_OPTIONS.values())
def match(
    out: Output,
    client: "api.Client",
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
    try:
        with _watching(client) as update:
            job = client.match(
                *bots,
                openings=openings,
                review=review,
                name=name,
                wait=not detach,
                on_progress=update,
                **options,
            )
    except InvalidOption as invalid:
        raise InvalidOption("BOTS" if invalid.option == "bots" else invalid.option, invalid.problem) from None
    if job.state != "done":
        conclude(client, job, out)
        return
    notices: list[str] = []
    out.record(job, lambda: _standings(client, job, notices))
    for notice in (*notices, *_about_forfeits(client, job)):
        say(notice)


def bots(out: Output, client: "api.Client") -> None:
    """List the bots, and the workers that have them."""
    out.records(Export.of(found := client.bots(), api.BotRecord), len(found))


@contextmanager
def _watching(client: "api.Client") -> Iterator[Callable[["api.Job"], None]]:
    """Show the standings on a terminal as they change. SIGTERM counts as Ctrl-C, which hands work back."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    number, due, display = None, 0.0, None

    def update(job: "api.Job") -> None:
        nonlocal number, due, display
        number = job.job
        if not sys.stderr.isatty() or job.ended or (started := time.monotonic()) < due:
            return
        if not display:
            terminal = console.Console(stderr=True)
            display = stack.enter_context(live.Live(console=terminal, transient=True, auto_refresh=False))
        with suppress(TictacError):  # the wait itself rides out an outage, or reports it
            lines = unstyled("\n".join(_standings(client, job, [])))
            display.update(text.Text(lines, no_wrap=True), refresh=True)
        due = started + max(REFRESH_SECONDS, 10 * (time.monotonic() - started))

    try:
        with ExitStack() as stack:
            yield update
    except KeyboardInterrupt:
        say("interrupted" + f"; `tictac wait {number}` goes on from here" * bool(number))
        raise typer.Exit(130) from None


def _standings(client: "api.Client", job: "api.Job", notices: list[str]) -> Iterator[str]:
    """The job, then the first of two bots against the other, or else everyone's rating, then the test."""
    state = client.match_status(job)
    yield from job_table([job])
    if job.verdicts:
        found = client.pairs(job, player=state.bots[0]) if len(state.bots) == 2 else client.players(job)
        notices += found.notices
        shown = [name for name in found.fields if name not in ("llr", "sprt")]
        yield from ("", *table(shown, [row.as_dict() for row in found]))
    if state.test:
        yield from ("", *_about_test(state, job.ended))


def _about_test(state: "api.MatchRecord", ended: bool) -> Iterator[str]:
    low, high = str(state.test).split(",")
    yield f"{low} against {high} Elo: log-likelihood ratio {state.llr:+.2f}, bounds ±{state.bound:.2f}"
    if state.sprt:
        lead = f"above {low}" if state.sprt == "H1" else f"below {high}"
        yield f"{state.sprt} after {state.played:,} games: the lead of {state.bots[0]} is {lead} Elo"
    elif ended:
        yield f"undecided after {state.played:,} games"


def _about_forfeits(client: "api.Client", job: "api.Job") -> Iterator[str]:
    """For each way to forfeit, how often it happened, and the first case."""
    for word in ("time", "illegal", "crash"):
        games = client.verdicts(job, termination=word)
        if first := next(iter(games), None):
            loser = first.altair_name if first.claimed == "Ezio" else first.ezio_name
            where = f"`tictac verdicts --job {job.job} --termination {word}`"
            fault = (first.tags or {}).get("fault")
            yield f"{plural(games.count(), 'forfeit')} ({where}); in game {first.game}, {loser} {fault}"
