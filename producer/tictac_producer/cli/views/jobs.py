"""Telling the user how a job is getting on, and how it ended."""

import signal
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress
from typing import TYPE_CHECKING

import typer

from tictac.runtime.lazy import lazy
from tictac.wording import place, plural, printable
from tictac_producer import Client, Job, NotFound
from tictac_producer.cli.output import Output
from tictac_producer.cli.terminal import say
from tictac_producer.cli.views.standings import about_forfeits, standings
from tictac_producer.cli.views.tables import duration, table

if TYPE_CHECKING:
    from rich import console, progress

    from tictac.analysis import participants
else:
    participants = lazy("tictac.analysis.participants")
    console = lazy("rich.console")
    progress = lazy("rich.progress")


REJECTS_SHOWN = 5
JOB_COLUMNS = (
    "job",
    "name",
    "state",
    "files",
    "verdicts",
    "moves",
    "rejects",
    "mistakes",
    "progress",
    "seconds_left",
)


@contextmanager
def interruptible(advice: Callable[[], str]) -> Iterator[None]:
    """On Ctrl-C, say how to go on, and exit. SIGTERM counts as Ctrl-C, so that work is handed back."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        yield
    except KeyboardInterrupt:
        say(f"interrupted; {advice()}")
        raise typer.Exit(130) from None


@contextmanager
def progress_bar(if_interrupted: str) -> Iterator[Callable[[Job], None] | None]:
    """Give the `on_progress` that draws a bar on stderr, or None unless that is a terminal."""
    with interruptible(lambda: if_interrupted), _bar() if sys.stderr.isatty() else nullcontext() as update:
        yield update


@contextmanager
def _bar() -> Iterator[Callable[[Job], None]]:
    columns = (
        "{task.description}",
        progress.BarColumn(),
        progress.TaskProgressColumn(),
        progress.TextColumn("{task.fields[detail]}"),
    )
    with progress.Progress(*columns, console=console.Console(stderr=True), transient=True) as bar:
        task = bar.add_task("reading", total=None, detail="")

        def update(job: Job) -> None:
            detail = f"{job.verdicts + job.moves + job.rejects:,} stored"
            if job.seconds_left is not None:
                detail += f", {duration(job.seconds_left)} left"
            known = {} if job.progress is None else {"total": 1, "completed": job.progress}
            bar.update(task, description=f"job {job.job} {job.state}", detail=detail, **known)  # type: ignore[arg-type]

        yield update


def watch(client: Client, job: int, timeout: float | None = None) -> Job:
    """Wait for the job, with a progress bar."""
    with progress_bar(f"`tictac wait {job}` goes on from here") as update:
        return client.wait(job, timeout=timeout, on_progress=update)


def job_table(jobs: Sequence[Job]) -> Iterator[str]:
    rows = [job.as_dict() | ({"progress": None} if job.state == "done" else {}) for job in jobs]
    return table((*JOB_COLUMNS, *["superseded_by"] * any(job.superseded_by for job in jobs)), rows)


def print_job(client: Client, job: Job, output: Output, *, with_error: bool = True) -> None:
    """Print the job with its verdicts, or with its standings if it is a match."""
    match, notices = None, list[str]()
    with suppress(NotFound):
        match = client.match_status(job)

    def summary() -> Iterator[str]:
        yield from job_table([job])
        if match:
            yield from standings(client, job, match, notices)
        elif job.verdicts:
            for row in client.stats(job.job):
                yield from ("", *table(row.field_names()[2:-1], [row.as_dict()]))
        if job.error and with_error:
            yield from ("", printable(job.error))
        if job.superseded_by:
            yield from ("", f"superseded by job {job.superseded_by}")

    output.record(job, summary)
    for notice in (*notices, *(about_forfeits(client, job) if match else ())):
        say(notice)


def note_empty_review(job: Job) -> None:
    """Say so if a review found no mistake, which would otherwise look like no review at all."""
    if job.state == "done" and job.verdicts and not job.mistakes:
        say(f"the review proved no mistake; `tictac show --job {job.job}` tells what else it found")


def conclude(client: Client, job: Job, output: Output, strict: bool = False) -> None:
    """Print the job, warn of what went wrong, and exit with 1 if that calls for it."""
    print_job(client, job, output, with_error=False)  # which `tell_faults` tells
    if not tell_faults(client, job) or (strict and job.rejects and not job.superseded_by):
        raise typer.Exit(1)


def tell_faults(client: Client, job: Job, rejects: bool = True) -> bool:
    """Warn of what went wrong in a job. Return whether it counts as a success all the same."""
    for notice in client.overlaps(job) if job.skipped_games or job.replaced_games or job.owner else ():
        say(notice)
    if job.rejects and rejects:
        for reject in client.rejects(job.job, limit=REJECTS_SHOWN):
            say(f"{place(reject.file, reject.line)}: {reject.reason}")
        say(f"{plural(job.rejects, 'reject')}; see `tictac rejects --job {job.job}`")
    if job.verdicts and (disputed := client.verdicts(job.job, disputed=True).count()):
        say(participants.about_disputes(disputed, f"--job {job.job} --disputed"))
    if job.state == "failed":
        say(f"job {job.job} failed: {job.error}")
    elif job.superseded_by:
        return True
    elif job.state == "cancelled":
        say(f"job {job.job} is cancelled; `tictac retry {job.job}` takes it up again")
    elif job.state == "done" and not job.verdicts + job.moves + job.skipped_games:
        say("nothing usable in the input: no game or board was stored")
    elif rejects and job.rejects and (lost := client.rejects(job.job, code="unreadable").count()):
        say(f"{plural(lost, 'file')} could not be opened; submit again once that is mended")
    else:
        return True
    return False
