"""The commands that query stored results."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Annotated, Any

import typer

from tictac.errors import InvalidOption
from tictac_producer.cli.common import (
    BrokerOption,
    DatabaseOption,
    FormatOption,
    OutputOption,
    connect,
    option,
)
from tictac_producer.cli.drawing import draw_stored
from tictac_producer.cli.output import PAGE, Output
from tictac_producer.exporting import Export

if TYPE_CHECKING:
    from tictac_producer.api import Listing

STATS_PAGE = 400  # every opening of the largest field

JobFilter = Annotated[int | None, option("JOB", "Only this job.")]
File = Annotated[str | None, option("NAME", "Only this file, or the files in this folder or archive.")]
Limit = Annotated[int | None, option("N", "At most N records.")]
SizeFilter = Annotated[int | None, option("N", "Only n×n fields.")]
VerdictFilter = Annotated[str | None, option("WORD", "Altair, Ezio, Stale or Unfinished.")]
Opening = Annotated[int | None, option("SECTOR", "Only games that start there.")]
DecidedBy = Annotated[int | None, option("N", "Only games won at move N or sooner.")]
Tag = Annotated[list[str] | None, option("NAME=VALUE", "Only records with this tag. May be repeated.")]
OutcomeFilter = Annotated[str | None, option("win|draw|loss", "Only this proven outcome.")]


def verdicts(
    job: JobFilter = None,
    file: File = None,
    verdict: VerdictFilter = None,
    size: SizeFilter = None,
    opening: Opening = None,
    decided_by: DecidedBy = None,
    tag: Tag = None,
    limit: Limit = None,
    format: FormatOption = None,
    output: OutputOption = None,
    database: DatabaseOption = None,
    broker: BrokerOption = None,
) -> None:
    """List the verdicts of stored games."""
    filters = {
        "verdict": verdict,
        "size": size,
        "opening": opening,
        "decided_by": decided_by,
        "tags": _tags(tag),
    }
    with connect(database, broker) as client:
        _list(client.verdicts, Output(format, output), limit, job=job, file=file, **filters)


def moves(
    job: JobFilter = None,
    file: File = None,
    size: SizeFilter = None,
    rules: Annotated[str | None, option("line|score", "Only boards under these rules.")] = None,
    strategy: Annotated[str | None, option("WORD", "search, classic or windows.")] = None,
    player: Annotated[str | None, option("X|O", "Only boards with this side to move.")] = None,
    status: Annotated[str | None, option("WORD", "move, draw or game_over.")] = None,
    winner: Annotated[str | None, option("X|O", "Only games that this side has won.")] = None,
    outcome: OutcomeFilter = None,
    tag: Tag = None,
    limit: Limit = None,
    format: FormatOption = None,
    output: OutputOption = None,
    database: DatabaseOption = None,
    broker: BrokerOption = None,
) -> None:
    """List the best tiles of stored boards."""
    asked = {"size": size, "rules": rules, "strategy": strategy, "player": player, "tags": _tags(tag)}
    answered = {"status": status, "winner": winner, "outcome": outcome}
    with connect(database, broker) as client:
        _list(client.moves, Output(format, output), limit, job=job, file=file, **asked, **answered)


def mistakes(
    job: JobFilter = None,
    file: File = None,
    game: Annotated[int | None, option("N", "Only this game of a file.")] = None,
    side: Annotated[str | None, option("Altair|Ezio", "Only this side's.")] = None,
    outcome_before: OutcomeFilter = None,
    outcome_after: OutcomeFilter = None,
    limit: Limit = None,
    format: FormatOption = None,
    output: OutputOption = None,
    database: DatabaseOption = None,
    broker: BrokerOption = None,
) -> None:
    """List the mistakes found by `submit --review`."""
    filters = {"game": game, "side": side, "outcome_before": outcome_before, "outcome_after": outcome_after}
    with connect(database, broker) as client:
        _list(client.mistakes, Output(format, output), limit, job=job, file=file, **filters)


def rejects(
    job: JobFilter = None,
    file: File = None,
    code: Annotated[str | None, option("WORD", "Only this kind, such as repeated_sector.")] = None,
    limit: Limit = None,
    format: FormatOption = None,
    output: OutputOption = None,
    database: DatabaseOption = None,
    broker: BrokerOption = None,
) -> None:
    """List the records that were refused, and why."""
    with connect(database, broker) as client:
        _list(client.rejects, Output(format, output), limit, job=job, file=file, code=code)


def stats(
    job: JobFilter = None,
    by: Annotated[
        str, option("FIELD", "job (default), file, size, k, opening, length, decided_at or tag:NAME.")
    ] = "job",
    file: File = None,
    verdict: VerdictFilter = None,
    size: SizeFilter = None,
    opening: Opening = None,
    decided_by: DecidedBy = None,
    tag: Tag = None,
    format: FormatOption = None,
    output: OutputOption = None,
    database: DatabaseOption = None,
    broker: BrokerOption = None,
) -> None:
    """Count verdicts by group."""
    out = Output(format, output)
    filters = {
        "verdict": verdict,
        "size": size,
        "opening": opening,
        "decided_by": decided_by,
        "tags": _tags(tag),
    }
    with connect(database, broker) as client:
        out.records(Export.of_stats(client.stats(job, by=by, file=file, **filters), by), STATS_PAGE)


def show(
    job: Annotated[int | None, option("JOB", "Default: the newest.")] = None,
    file: Annotated[str | None, option("NAME", "Default: the job's first.")] = None,
    game: Annotated[int, typer.Option("--game", "--board", metavar="N", help="Its number in the file.")] = 1,
    format: FormatOption = None,
    output: OutputOption = None,
    database: DatabaseOption = None,
    broker: BrokerOption = None,
) -> None:
    """Draw one stored game or board."""
    out = Output(format, output)
    with connect(database, broker) as client:
        stored = client.show(job, file=file, game=game)
    out.record(stored, lambda: draw_stored(stored))


def _list(query: "Callable[..., Listing[Any]]", out: Output, limit: int | None, **filters: Any) -> None:
    if limit is None and out.for_people:
        limit = PAGE
    listing = query(limit=limit, **filters)
    out.records(Export.of(listing), limit, listing.count)


def _tags(pairs: list[str] | None) -> dict[str, str]:
    tags: dict[str, str] = {}
    for pair in pairs or ():
        name, equals, value = pair.partition("=")
        if not equals or tags.setdefault(name, value) != value:
            raise InvalidOption("tag", f"must be NAME=VALUE, each name once, not {pair!r:.40}")
    return tags
