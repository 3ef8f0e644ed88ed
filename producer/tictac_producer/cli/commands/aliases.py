"""`tictac alias`."""

from typing import Annotated

import typer

from tictac.errors import InvalidOption
from tictac_producer import Client
from tictac_producer.cli.flags import flag, option
from tictac_producer.cli.output import Output
from tictac_producer.cli.terminal import say


def alias(
    out: Output,
    client: Client,
    old: Annotated[str | None, typer.Argument(metavar="OLD", help="A name in the stored games.")] = None,
    new: Annotated[str | None, typer.Argument(metavar="NEW", help="The player whom it stands for.")] = None,
    listed: Annotated[bool, flag("--list", "Show the aliases.")] = False,
    remove: Annotated[str | None, option("OLD", "Count this name as a player of its own again.")] = None,
) -> None:
    """Have every query count one player's name as another. The stored games stay as they are."""
    match old, new, listed, remove:
        case str(), str(), False, None:
            made = client.alias(old, new)
            say(f"queries now count {made.old} as {made.new}")
        case None, None, True, None:
            if not out.records(client.aliases()):
                say("there are no aliases")
        case None, None, False, str():
            client.remove_alias(remove)
            say(f"{remove} is no alias any more")
        case _:
            raise InvalidOption("OLD NEW", "or --list or --remove is needed, but only one of them")
