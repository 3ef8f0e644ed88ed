"""The list of commands, and the options that come before any of them."""

import os
from collections.abc import Callable
from typing import Annotated

import typer

from tictac import __version__
from tictac_producer.cli.commands import jobs, matches, operating, playing, results, serving, submit, tokens
from tictac_producer.cli.common import BrokerOption, DatabaseOption
from tictac_producer.cli.overwriting import sparing_inputs
from tictac_producer.cli.parameters import with_shared_flags

COMMANDS: list[Callable[..., None]] = [
    submit.submit,
    matches.match,
    matches.bots,
    jobs.jobs,
    jobs.status,
    jobs.wait,
    jobs.cancel,
    jobs.retry,
    jobs.review,
    jobs.delete,
    *results.QUERIES,
    results.show,
    results.report,
    playing.judge,
    playing.move,
    playing.generate,
    serving.serve,
    operating.worker,
    operating.workers,
    operating.doctor,
    operating.migrate,
]

# Plain help starts in half the time, and plain tracebacks show no local variables, such as passwords.
app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
for command in COMMANDS:
    app.command(command.__name__)(sparing_inputs(with_shared_flags(command)))

token = typer.Typer(no_args_is_help=True, help="Create, list and revoke the tokens of the HTTP service.")
TOKEN_COMMANDS: dict[str, Callable[..., None]] = {
    "create": tokens.create,
    "list": tokens.tokens,
    "revoke": tokens.revoke,
}
for name, command in TOKEN_COMMANDS.items():
    token.command(name)(sparing_inputs(with_shared_flags(command)))
app.add_typer(token, name="token")


def _print_version(asked: bool) -> None:
    if asked:
        print(f"tictac {__version__}")
        raise typer.Exit


@app.callback()
def tictac(
    database: DatabaseOption = None,
    broker: BrokerOption = None,
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """Judge archives of n×n noughts and crosses, find best tiles, and query the stored results."""
    for variable, value in (("TICTAC_DATABASE_URL", database), ("TICTAC_BROKER_URL", broker)):
        if value is not None:
            os.environ[variable] = value
