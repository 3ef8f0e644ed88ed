"""The query strings of the routes that list results. The filters are the command line's."""

from typing import Annotated, Any, Literal

from pydantic import Field

from tictac import InvalidOption, Outcome, Player, Rules, Status, Strategy, Verdict
from tictac.rules import MAX_SIZE, MIN_SIZE, Side
from tictac_producer.web.fields import MAX_JOB, Closed, one_of

DEFAULT_PAGE, MAX_PAGE = 100, 10_000

Size = Annotated[int | None, Field(ge=MIN_SIZE, le=MAX_SIZE, description="Only n×n fields.")]
Tags = Annotated[list[str], Field(description="Only records with this NAME=VALUE. May be repeated.")]
OutcomeWord = Annotated[str | None, one_of(Outcome)]
PlayerWord = Annotated[str | None, one_of(Player)]


class Selection(Closed):
    job: int | None = Field(None, ge=0, le=MAX_JOB, description="Only this job.")
    file: str | None = Field(None, description="Only this file, or the files in this folder or archive.")
    format: Literal["json", "jsonl", "csv"] = Field(
        "json", description="`jsonl` and `csv` stream every match."
    )

    def filters(self) -> dict[str, Any]:
        """As the keyword arguments of `Client`."""
        filters = self.model_dump(exclude={"format", *Paging.model_fields})
        if pairs := filters.pop("tag", None):
            filters["tags"] = _tags(pairs)
        return filters


class Paging(Closed):
    limit: int | None = Field(
        None,
        ge=1,
        description=f"At most so many. A `json` page holds {DEFAULT_PAGE} by default, up to {MAX_PAGE}.",
    )
    after: str | None = Field(None, description="The `next` of the page before.")
    count: bool = Field(False, description="Also count every match, as `total`.")


class Listed(Paging, Selection):
    pass


class GameSelection(Selection):
    verdict: Annotated[str | None, one_of(Verdict)] = Field(None, description="Only this verdict.")
    size: Size = None
    opening: int | None = Field(
        None, ge=1, le=MAX_SIZE**2, description="Only games that start at this sector."
    )
    decided_by: int | None = Field(None, ge=0, description="Only games won at this move or sooner.")
    tag: Tags = Field([])


class VerdictQuery(Listed, GameSelection):
    pass


class StatsQuery(GameSelection):
    by: str = Field("job", description="job, file, size, k, opening, length, decided_at or tag:NAME.")


class MoveQuery(Listed):
    size: Size = None
    rules: Annotated[str | None, one_of(Rules)] = Field(None, description="Only boards under these rules.")
    strategy: Annotated[str | None, one_of(Strategy)] = Field(None, description="Only this strategy's tiles.")
    player: PlayerWord = Field(None, description="Only boards with this side to move.")
    status: Annotated[str | None, one_of(Status)] = Field(None, description="Only answers of this kind.")
    winner: PlayerWord = Field(None, description="Only games that this side has won.")
    outcome: OutcomeWord = Field(None, description="Only this proven outcome.")
    tag: Tags = Field([])


class MistakeQuery(Listed):
    game: int | None = Field(None, ge=1, description="Only this game of a file.")
    side: Annotated[str | None, one_of(Side)] = Field(None, description="Only this side's.")
    outcome_before: OutcomeWord = Field(None, description="What the mover had.")
    outcome_after: OutcomeWord = Field(None, description="What the mover was left with.")


class RejectQuery(Listed):
    code: str | None = Field(None, description="Only this kind, such as `repeated_sector`.")


def _tags(pairs: list[str]) -> dict[str, str]:
    tags: dict[str, str] = {}
    for pair in pairs:
        name, equals, value = pair.partition("=")
        if not equals or tags.setdefault(name, value) != value:
            raise InvalidOption("tag", f"must be NAME=VALUE, each name once, not {pair!r:.40}")
    return tags
