"""The commands for whoever runs the cluster."""

import socket
from typing import Annotated

import typer

from tictac.wording import printable
from tictac_producer import Client, QueueRecord, WorkerRecord
from tictac_producer.cli.flags import flag, option
from tictac_producer.cli.output import Output
from tictac_producer.cli.terminal import keep_a_log, styled
from tictac_producer.cli.views.tables import table


def worker(
    client: Client,
    concurrency: Annotated[
        int | None, option("N", "Chunks at a time. Default: one a core.", "--concurrency", "-c")
    ] = None,
    queues: Annotated[
        str, typer.Option("--queues", "-Q", metavar="NAMES", help="The queues to serve.")
    ] = "interactive,bulk",
    burst: Annotated[bool, flag("--burst", "Stop once no work is left.")] = False,
) -> None:
    """Process chunks until stopped. Start more to go faster."""
    keep_a_log()
    client.work(concurrency=concurrency, queues=queues.replace(",", " ").split(), burst=burst)


def workers(
    out: Output,
    client: Client,
    backlog: Annotated[bool, flag("--backlog", "Only the queues. With --format, their records.")] = False,
    check: Annotated[bool, flag("--check", "Exit with 1 unless a worker on this host is alive.")] = False,
) -> None:
    """Show who is working on what, and how much is waiting."""
    alive, queues = client.workers(), client.queues()
    if backlog:
        out.records(queues)
    elif out.for_people:
        who = (
            table(WorkerRecord.field_names(), [each.as_dict() for each in alive])
            if alive
            else ["no worker is alive"]
        )
        out.lines([*who, "", *table(QueueRecord.field_names(), [queue.as_dict() for queue in queues])])
    else:
        out.records(alive)
    if check and socket.gethostname() not in {each.host for each in alive}:
        raise typer.Exit(1)


def doctor(out: Output, client: Client) -> None:
    """Check the database, schema, broker and workers."""
    checks = client.doctor()
    if out.for_people:
        lines = []
        for check in checks:
            verdict = styled("ok   ", fg="green") if check.ok else styled("FAULT", fg="red")
            lines.append(f"{verdict} {check.check:9}{printable(check.finding)}")
            lines += [f"{'':15}{check.fix}"] if check.fix else []
        out.lines(lines)
    else:
        out.records(checks)
    if not all(check.ok for check in checks):
        raise typer.Exit(1)


def migrate(client: Client) -> None:
    """Create or update the schema, as any first use would."""
    found, current = client.migrate()
    print(
        f"the schema is at revision {current}" + ("" if found == current else f", up from {found or 'none'}")
    )
