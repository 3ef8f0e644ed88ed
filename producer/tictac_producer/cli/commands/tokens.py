"""`tictac token`: who may use the HTTP service."""

from typing import Annotated

import typer

from tictac_producer import Client
from tictac_producer.cli.flags import flag, option
from tictac_producer.cli.output import Output
from tictac_producer.cli.terminal import say

Name = Annotated[str, typer.Argument(metavar="NAME", help="The token's holder.")]


def create(
    client: Client,
    name: Name,
    role: Annotated[
        str, option("read|submit|admin", "To query; also to add jobs and steer its own; to do everything.")
    ],
    replace: Annotated[bool, flag("--replace", "Take over from this name's token, jobs included.")] = False,
) -> None:
    """Make a token, and print it this once. From the first on, the service admits nobody without one."""
    print(client.create_token(name, role.lower(), replace=replace))
    say(f"give it to {name} as TICTAC_API_TOKEN; it cannot be shown again")


def tokens(out: Output, client: Client) -> None:
    """List the tokens' names and roles."""
    if not out.records(client.tokens()):
        say("there are no tokens")


def revoke(client: Client, name: Name) -> None:
    """End a token at once, with its sessions in the page. Its jobs stay."""
    client.revoke_token(name)
    say(f"the token of {name} is revoked")
