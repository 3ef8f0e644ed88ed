"""Fields that several routes take. The engine and `Client` check words and boards, as they do for the CLI."""

from collections.abc import Iterable
from typing import Annotated, Any

from fastapi import Depends, Request
from pydantic import BaseModel, ConfigDict, Field, WithJsonSchema, create_model

from tictac import InvalidOption
from tictac.engine.tiles import TILES
from tictac.options import OPTIONS, Parameter
from tictac.rules import MAX_SIZE, MIN_SIZE
from tictac_producer.web.requests.bodies import read_body, validated


class Closed(BaseModel):
    """A model that refuses unknown fields. Passing over a misspelt one would give a wrong answer."""

    model_config = ConfigDict(extra="forbid")


async def refuse_query(request: Request) -> None:
    """A dependency that refuses every query parameter, for a route that takes none."""
    validated(Closed, dict(request.query_params))


async def refuse_body(request: Request) -> None:
    """A dependency that refuses a body, for a route whose options might be sent as one by mistake."""
    if (await read_body(request)).strip() not in (b"", b"{}"):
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

Board = Annotated[
    Any,
    WithJsonSchema({"anyOf": [BOARD_SCHEMA, {"type": "string"}]}),
    Field(description=f"{BOARD_DESCRIPTION} Or a drawing such as `X.O/.X./..O`, or moves such as `h8i9j10`."),
]
Mover = Annotated[Any, WithJsonSchema(PLAYER_SCHEMA), Field(description=OPTIONS["player"].help)]


def annotation_of(declared: Parameter) -> Any:
    """The type of an option or a filter for pydantic, with its bounds and description."""
    value: Any = declared.type
    if declared.bounds:
        value = Annotated[int, Field(ge=declared.bounds[0], le=declared.bounds[1])]
    elif declared.words:
        value = Annotated[str, one_of(declared.words)]
    whole = list[value] if declared.repeatable else value if value is bool else value | None
    return Annotated[whole, Field(description=declared.description)]


def model_with(name: str, base: type[BaseModel], declared: Iterable[Parameter], /, **own: Any) -> Any:
    """A model that adds to `base` a field for each option or filter, and the fields `own`."""
    derived: dict[str, Any] = {
        each.name: (annotation_of(each), [] if each.repeatable else False if each.type is bool else None)
        for each in declared
    }
    return create_model(name, __base__=base, **derived | own)


K: Any = annotation_of(OPTIONS["k"])
Size: Any = annotation_of(OPTIONS["size"])
Tiles: Any = annotation_of(OPTIONS["tiles"])
Nodes: Any = annotation_of(OPTIONS["nodes"])
RulesWord: Any = annotation_of(OPTIONS["rules"])
VariantWord: Any = annotation_of(OPTIONS["variant"])
