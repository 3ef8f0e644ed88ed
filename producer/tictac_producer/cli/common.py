"""Options that several commands share, and the way to a `Client`."""

from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from tictac.lazy import lazy
from tictac.rules import Variant

if TYPE_CHECKING:
    from tictac_producer import api
else:
    api = lazy("tictac_producer.api")


class Format(StrEnum):
    TABLE = "table"
    JSONL = "jsonl"
    JSON = "json"
    CSV = "csv"
    PARQUET = "parquet"
    LINES = "lines"
    PSQ = "psq"
    SGF = "sgf"
    SVG = "svg"


def option(metavar: str, help: str, *names: str) -> Any:
    return typer.Option(*names, metavar=metavar, help=help, show_default=False)


def flag(name: str, help: str) -> Any:
    return typer.Option(name, help=help)


def connect(database: str | None, broker: str | None) -> "api.Client":
    return api.Client(database, broker)


DatabaseOption = Annotated[
    str | None,
    option("URL", "SQLite or PostgreSQL. Default: $TICTAC_DATABASE_URL, else sqlite:///tictac.db."),
]
BrokerOption = Annotated[
    str | None,
    option("URL", "Redis. Default: $TICTAC_BROKER_URL. With none, commands do the work themselves."),
]
FormatOption = Annotated[
    Format | None,
    typer.Option(
        "--format",
        case_sensitive=False,
        help="A table shows a first page; the others, everything. "
        "Only `games` has lines, psq and sgf, and only `show` svg.",
    ),
]
OutputOption = Annotated[
    Path | None, option("FILE", "Write to a file, by default in the format of its ending.", "--output", "-o")
]
JobArgument = Annotated[int, typer.Argument(metavar="JOB", help="The job's number.")]
Strict = Annotated[bool, flag("--strict", "Exit with 1 if any record is rejected.")]

K = Annotated[
    int | None,
    option("N", "How many in a line win. Default: the size, but a board from 9×9 up needs it.", "--k", "-k"),
]
PlayerOption = Annotated[
    str | None, option("X|O", "Who moves on a board. Default: the side with fewer marks.")
]
RulesOption = Annotated[str | None, option("line|score", "Default: line, unless a board has spent tiles.")]
StrategyOption = Annotated[
    str | None, option("search|classic|windows", "How to pick a tile. Default: search.")
]
Nodes = Annotated[int | None, option("N", "The search budget for a board, or for a game's review.")]
All = Annotated[bool, flag("--all", "Also grade every blank of a board, and list all the best.")]
Seed = Annotated[int | None, option("N", "For random choices. Default: 0.")]

Layout = Annotated[str | None, option("NAME", "How files are laid out, in place of the guess.")]
Size = Annotated[int | None, option("N", "The field's size, for files that hold moves only.")]
Base = Annotated[int | None, option("0|1", "The number that the files give the first sector.")]
Tiles = Annotated[str | None, option("X,O,BLANK", "How the files spell the tiles of a board.")]
VariantOption = Annotated[
    str | None,
    option("|".join(Variant), "Which runs win. Default: what a record says, else freestyle."),
]
Encoding = Annotated[
    str | None, option("NAME", "The files' text encoding, such as cp1251, in place of the guess.")
]
Column = Annotated[
    list[str] | None, option("FIELD=NAME", "The column or key that holds a field. May be repeated.")
]
Only = Annotated[
    list[str] | None, option("NAME=VALUE", "Pass over rows or moves with another value. May be repeated.")
]
Include = Annotated[list[str] | None, option("GLOB", "Read only the files that match. May be repeated.")]
Exclude = Annotated[list[str] | None, option("GLOB", "Pass over the files that match. May be repeated.")]
DryRun = Annotated[bool, flag("--dry-run", "Only show how each file is understood.")]
