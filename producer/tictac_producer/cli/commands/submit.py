"""`tictac submit`."""

from typing import Annotated, Any

import typer

from tictac.errors import InvalidOption
from tictac.options import Group, options_of
from tictac_producer.cli import common
from tictac_producer.cli.common import connect, flag, option
from tictac_producer.cli.output import Output
from tictac_producer.cli.parameters import with_flags
from tictac_producer.cli.previewing import print_previews
from tictac_producer.cli.reporting import conclude, note_empty_review, progress_bar


@with_flags(options_of(*Group))
def submit(
    out: Output,
    paths: Annotated[
        list[str], typer.Argument(metavar="PATH...", help="Files, folders, archives, or - for stdin.")
    ],
    name: Annotated[str | None, option("TEXT", "The job's name. Default: that of the first path.")] = None,
    detach: Annotated[bool, flag("--detach", "Return once the input is safely stored.")] = False,
    again: Annotated[bool, flag("--again", "Store files even if they are stored already.")] = False,
    replace: Annotated[
        bool, flag("--replace", "Supersede the stored copies of files that have changed.")
    ] = False,
    strict: common.Strict = False,
    dry_run: common.DryRun = False,
    database: common.DatabaseOption = None,
    broker: common.BrokerOption = None,
    **options: Any,
) -> None:
    """Store games and boards, and wait for their results.

    Files that are already stored are skipped, an interrupted run is resumed, and of a file that has
    grown only the new records are stored.
    """
    if strict and detach:
        raise InvalidOption("strict", "needs the results, so it cannot go with --detach")
    if dry_run:
        print_previews(paths, options, out)
        return
    with connect(database, broker) as client:
        with progress_bar("the same command goes on from here") as update:
            job = client.submit(
                *paths,
                name=name,
                wait=not detach,
                again=again,
                replace=replace,
                on_progress=update,
                **options,
            )
        conclude(client, job, out, strict)
    if options["review"]:
        note_empty_review(job)
