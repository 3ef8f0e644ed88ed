"""The list of commands, and the options that come before any of them."""

import os
from typing import Annotated

import typer

from tictac import InvalidOption, __version__
from tictac_producer.cli.commands import (
    aliases,
    cluster,
    jobs,
    matches,
    offline,
    results,
    serve,
    submit,
    tokens,
)
from tictac_producer.cli.flags import BrokerOption, DatabaseOption, ServerOption
from tictac_producer.cli.parameters import NEED_THE_DATABASE, Command, with_all_flags

COMMANDS: list[Command] = [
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
    aliases.alias,
    offline.judge,
    offline.move,
    offline.generate,
    serve.serve,
    cluster.worker,
    cluster.workers,
    cluster.doctor,
    cluster.migrate,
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
    app.command(command.__name__)(with_all_flags(command))

token = typer.Typer(no_args_is_help=True, help="Create, list and revoke the tokens of the HTTP service.")
token.command("create")(with_all_flags(tokens.create))
token.command("list")(with_all_flags(tokens.tokens))
token.command("revoke")(with_all_flags(tokens.revoke))
app.add_typer(token, name="token")


def _print_version(asked: bool) -> None:
    if asked:
        print(f"tictac {__version__}")
        raise typer.Exit


@app.callback()
def tictac(
    context: typer.Context,
    database: DatabaseOption = None,
    broker: BrokerOption = None,
    server: ServerOption = None,
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """Judge archives of n×n noughts and crosses, find best tiles, and query the stored results."""
    if server and (database or broker):
        raise InvalidOption("server", "cannot go with a database or a broker, as the server has its own")
    if server and context.invoked_subcommand in NEED_THE_DATABASE:
        raise InvalidOption(
            "server", f"cannot go with {context.invoked_subcommand}, which needs the database"
        )
    given = {"DATABASE_URL": database, "BROKER_URL": broker, "SERVER": "" if database or broker else server}
    os.environ.update({f"TICTAC_{name}": value for name, value in given.items() if value is not None})
