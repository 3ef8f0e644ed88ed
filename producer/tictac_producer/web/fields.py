"""Fields that several routes take. The engine and `Client` check words and boards, as they do for the CLI."""

from collections.abc import Iterable
from typing import Annotated, Any

from fastapi import Depends, Request
from pydantic import BaseModel, ConfigDict, Field, WithJsonSchema

from tictac import InvalidOption, Rules, Strategy, Variant
from tictac.engine.tiles import TILES
from tictac.options import MAX_NODES, MAX_SEED
from tictac.rules import MAX_SIZE, MIN_K, MIN_SIZE
from tictac_producer.web.bodies import validated

MAX_JOB = 2**31 - 1


class Closed(BaseModel):
    """A misspelt option is refused: passing over it would give a wrong answer that looks right."""

    model_config = ConfigDict(extra="forbid")


async def refuse_query(request: Request) -> None:
    """A dependency that does the same for a route without any query parameter."""
    validated(Closed, dict(request.query_params))


async def refuse_body(request: Request) -> None:
    """A dependency for a route whose options might be sent as a body by mistake."""
    async for part in request.stream():
        if part.strip() not in (b"", b"{}"):
            raise InvalidOption("body", "must be empty: give the options in the query")


NO_BODY = [Depends(refuse_body)]
NO_QUERY = [Depends(refuse_query)]


def one_of(words: Iterable[object]) -> WithJsonSchema:
    """Documents a text that holds one of a few words. Any letter case will do."""
    return WithJsonSchema({"type": "string", "enum": [str(word) for word in words]})


def _array_of(items: dict[str, Any]) -> dict[str, Any]:
    return {"type": "array", "items": items, "minItems": MIN_SIZE, "maxItems": MAX_SIZE}


BOARD_SCHEMA = _array_of(_array_of({"type": "integer", "enum": list(TILES)}))
BOARD_DESCRIPTION = "Rows of tiles: 0 blank, 3 X, 5 O, 30 spent X, 50 spent O, 100 blocked."
PLAYER_SCHEMA = {"enum": ["X", "O", 3, 5, "3", "5"]}
PLAYER_DESCRIPTION = "Who moves. Default: the side with fewer marks, X on a tie."

Board = Annotated[
    Any,
    WithJsonSchema({"anyOf": [BOARD_SCHEMA, {"type": "string"}]}),
    Field(description=f"{BOARD_DESCRIPTION} Or a drawing such as `X.O/.X./..O`, or moves such as `h8i9j10`."),
]
Mover = Annotated[Any, WithJsonSchema(PLAYER_SCHEMA), Field(description=PLAYER_DESCRIPTION)]
K = Annotated[
    int | None,
    Field(
        ge=MIN_K,
        le=MAX_SIZE,
        description="How many in a line win. Default: the size, but a board from 9×9 up needs it.",
    ),
]
Nodes = Annotated[
    int | None, Field(ge=1, le=MAX_NODES, description="The search budget, up to the server's `max_nodes`.")
]
All = Annotated[bool, Field(description="Also grade every blank of a board, and list all the best.")]
Seed = Annotated[int | None, Field(ge=0, le=MAX_SEED, description="For random choices. Default: 0.")]
RulesWord = Annotated[
    str | None, one_of(Rules), Field(description="Default: `line`, unless the board has spent tiles.")
]
VariantWord = Annotated[
    str | None, one_of(Variant), Field(description="Which runs win. Default: `freestyle`.")
]
StrategyWord = Annotated[
    str | None, one_of(Strategy), Field(description="How to pick a tile. Default: `search`.")
]
