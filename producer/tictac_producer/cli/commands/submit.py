"""`tictac submit`."""

from contextlib import suppress
from typing import Annotated, Any

import typer

from tictac.errors import InvalidOption
from tictac.options import Group, options_of
from tictac_producer import Client
from tictac_producer.cli import flags
from tictac_producer.cli.flags import flag, option
from tictac_producer.cli.output import Output
from tictac_producer.cli.parameters import with_flags
from tictac_producer.cli.views.jobs import conclude, note_empty_review, progress_bar
from tictac_producer.cli.views.previews import print_known
from tictac_producer.errors import InputChanged


@with_flags(options_of(*Group))
def submit(
    out: Output,
    client: Client,
    paths: Annotated[
        list[str], typer.Argument(metavar="PATH...", help="Files, folders, archives, or - for stdin.")
    ],
    name: Annotated[str | None, option("TEXT", "The job's name. Default: that of the first path.")] = None,
    detach: Annotated[bool, flag("--detach", "Return once the input is safely stored.")] = False,
    again: Annotated[bool, flag("--again", "Store files even if they are stored already.")] = False,
    replace: Annotated[
        bool, flag("--replace", "Supersede the stored copies of files that have changed.")
    ] = False,
    strict: flags.Strict = False,
    dry_run: flags.DryRun = False,
    **options: Any,
) -> None:
    """Store games and boards, and wait for their results.

    Files that are already stored, under any name, are skipped, and an interrupted run is resumed. Of a
    file that has grown only the new records are stored. One that has otherwise changed is refused.
    """
    if strict and detach:
        raise InvalidOption("strict", "needs the results, so it cannot go with --detach")
    if dry_run:
        print_known(client.preview(*paths, again=again, replace=replace, **options), out)
        return
    try:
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
    except InputChanged as changed:
        with suppress(typer.Exit):
            conclude(client, changed.job, out, strict)
        raise
    conclude(client, job, out, strict)
    if options["review"]:
        note_empty_review(job)
