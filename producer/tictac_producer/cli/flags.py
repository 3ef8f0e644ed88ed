"""The flags that several commands share."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer

from tictac_producer.output.export import WRITERS

TABLE = "table"  # the format for people
Format: Any = StrEnum("Format", [TABLE, *WRITERS])  # type: ignore[misc]


def option(metavar: str, help: str, *names: str) -> Any:
    return typer.Option(*names, metavar=metavar, help=help, show_default=False)


def flag(name: str, help: str) -> Any:
    return typer.Option(name, help=help)


DatabaseOption = Annotated[
    str | None,
    option("URL", "SQLite or PostgreSQL. Default: $TICTAC_DATABASE_URL, else sqlite:///tictac.db."),
]
BrokerOption = Annotated[
    str | None,
    option("URL", "Redis. Default: $TICTAC_BROKER_URL. With none, commands do the work themselves."),
]
ServerOption = Annotated[
    str | None,
    option("URL", "Work through this HTTP service, with $TICTAC_API_TOKEN. Default: $TICTAC_SERVER."),
]
_LIMITED = ", ".join(f"{each.name} ({each.only})" for each in WRITERS.values() if each.only)
FormatOption = Annotated[
    Format | None,
    typer.Option(
        "--format",
        case_sensitive=False,
        help=f"A table shows a first page; the others, everything. For one command only: {_LIMITED}.",
    ),
]
OutputOption = Annotated[
    Path | None, option("FILE", "Write to a file, by default in the format of its ending.", "--output", "-o")
]
JobArgument = Annotated[int, typer.Argument(metavar="JOB", help="The job's number.")]
Strict = Annotated[bool, flag("--strict", "Exit with 1 if any record is rejected.")]
DryRun = Annotated[bool, flag("--dry-run", "Only show how each file is understood.")]
