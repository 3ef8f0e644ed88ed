"""The commands that watch and steer jobs."""

import re
import sys
from datetime import timedelta
from itertools import islice
from typing import Annotated, Any

import typer

from tictac.errors import InvalidOption, quoted
from tictac.query.filters import SINCE, filters_of
from tictac.records import VERDICTS
from tictac.wording import plural, printable
from tictac_producer import Client, Job
from tictac_producer.cli.flags import JobArgument, Strict, flag, option
from tictac_producer.cli.output import Output
from tictac_producer.cli.parameters import with_flags
from tictac_producer.cli.terminal import say
from tictac_producer.cli.views.jobs import (
    conclude,
    job_table,
    note_empty_review,
    print_job,
    progress_bar,
    tell_faults,
    watch,
)


@with_flags([SINCE])
def jobs(
    out: Output,
    client: Client,
    limit: Annotated[int | None, typer.Option(min=0, metavar="N", help="Only the newest N.")] = None,
    **filters: Any,
) -> None:
    """List the jobs, oldest first."""
    if limit is None and not out.for_people:
        out.records(client.jobs(**filters))
        return
    backwards = client.jobs(newest_first=True, **filters)
    newest = list(islice(backwards, out.page() if limit is None else limit))[::-1]
    if not out.for_people:
        out.records(newest, Job)
        return
    lines = list(job_table(newest))
    older = sum(1 for _ in backwards) if filters["since"] else client.totals().jobs - len(newest)
    if older > 0:
        lines.append(f"… and {older:,} more, older; --limit N shows them")
    out.lines(lines)


def status(out: Output, client: Client, job: JobArgument) -> None:
    """Show a job's state, counts, progress and time left."""
    print_job(client, client.status(job), out)


def wait(
    out: Output,
    client: Client,
    job: JobArgument,
    timeout: Annotated[float | None, typer.Option(min=0, metavar="SECONDS", help="Then exit with 1.")] = None,
    strict: Strict = False,
) -> None:
    """Wait for a job. Without a broker, work on it too."""
    conclude(client, watch(client, job, timeout), out, strict)


def cancel(out: Output, client: Client, job: JobArgument) -> None:
    """Stop a job, keeping what it has stored."""
    print_job(client, client.cancel(job), out)


def retry(out: Output, client: Client, job: JobArgument) -> None:
    """Queue a job's failed and cancelled chunks again.

    Without a broker, work on them too.
    """
    revived = client.retry(job)
    conclude(client, watch(client, job) if client.embedded else revived, out)


@with_flags(filters_of(VERDICTS))
def review(
    out: Output,
    client: Client,
    job: Annotated[list[int], typer.Argument(metavar="JOB...", help="The jobs' numbers.")],
    nodes: Annotated[
        int | None, option("N", "The budget for each game. A larger one replaces a review.")
    ] = None,
    detach: Annotated[bool, flag("--detach", "Return once the games are queued.")] = False,
    **filters: Any,
) -> None:
    """Find the mistakes in the stored games of one job or of several."""
    with progress_bar("the same command goes on from here") as update:
        reviewed = client.review(job, nodes=nodes, wait=not detach, on_progress=update, **filters)
    if len(reviewed) == 1:
        print_job(client, reviewed[0], out, with_error=False)
    elif out.for_people:
        out.lines(job_table(reviewed))
    else:
        out.records(reviewed)
    ended_well = [tell_faults(client, each, rejects=False) for each in reviewed]
    for each in reviewed:
        note_empty_review(each)
    if not all(ended_well):
        raise typer.Exit(1)


def delete(
    client: Client,
    job: Annotated[int | None, typer.Argument(metavar="[JOB]", help="The job's number.")] = None,
    older_than: Annotated[
        str | None, option("AGE", "In place of one job, all that have ended and are older: 12h, 30d or 8w.")
    ] = None,
    yes: Annotated[bool, flag("--yes", "Do not ask first. Only a terminal is ever asked.")] = False,
) -> None:
    """Remove a job with its input and its results."""
    if (job is None) == (older_than is None):
        raise InvalidOption("JOB", "or --older-than is needed, but not both")
    found = client.jobs_older_than(_parse_age(older_than or "")) if job is None else [client.status(job)]
    results = plural(sum(each.verdicts + each.moves for each in found), "result")
    what = f"{plural(len(found), 'job')} ({results})"
    if len(found) == 1:
        what = f"job {found[0].job} ({printable(found[0].name)}, {results})"
    if found and not yes and sys.stdin.isatty() and sys.stderr.isatty():
        relied = " Later submissions skipped files that are stored only there." * any(
            each.relied_on for each in found
        )
        typer.confirm(f"Delete {what}?{relied}", abort=True, err=True)
    for each in found:
        client.delete(each)
    say(f"deleted {what}")


def _parse_age(text: str) -> timedelta:
    """Read hours, days or weeks. Minutes are refused, as `6m` could as well mean months."""
    if not (
        found := re.fullmatch(r"\s*([0-9]{1,4}(?:\.[0-9]+)?) ?(h|d|w)(?:ours?|ays?|eeks?)?\s*", text.lower())
    ):
        raise InvalidOption("older_than", f"must be hours, days or weeks, such as 30d, not {quoted(text)}")
    return timedelta(hours=float(found[1]) * {"h": 1, "d": 24, "w": 7 * 24}[found[2]])
