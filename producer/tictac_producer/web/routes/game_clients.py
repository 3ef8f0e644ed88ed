"""`POST /api/move`, in the shape that TicTac game clients expect."""

from functools import lru_cache
from typing import Annotated, Any, NotRequired

from fastapi import APIRouter, Request, Response
from pydantic import Field
from pydantic_core import from_json, to_json
from typing_extensions import TypedDict

from tictac import Player, Rules, Status, best_move
from tictac.engine.board import play, settle
from tictac.engine.stopping import Stop
from tictac.options import OPTIONS
from tictac_producer import Role
from tictac_producer.backends.database.base import node_budget
from tictac_producer.web.access import needs
from tictac_producer.web.problems import Refusal
from tictac_producer.web.requests import fields
from tictac_producer.web.requests.bodies import documented_body, parse_json, parse_object, read_body
from tictac_producer.web.requests.forms import form_fields
from tictac_producer.web.service import service_of

router = APIRouter(tags=["Play"])

# Games on 3×3 keep passing through the same few thousand positions.
REMEMBERED_REPLIES = 16_384
LONGEST_REMEMBERED_QUESTION = len("[[[100,100,100],[100,100,100],[100,100,100]],null]")


class Pivot(TypedDict):
    x: Annotated[int, Field(description="The column, from 0.")]
    y: Annotated[int, Field(description="The row, from 0.")]


class State(TypedDict):
    size: Annotated[int, Field(description="The n of the n×n board.")]
    xWinCount: Annotated[int, Field(description="X's live lines after the reply.")]
    oWinCount: Annotated[int, Field(description="O's live lines after the reply.")]
    end: NotRequired[Annotated[bool, Field(description="There only once a 3×3 game has a line.")]]


class Reply(TypedDict):
    pivot: Annotated[Pivot | None, Field(description="The tile to play. Null if there is none.")]
    state: Annotated[State, Field(description="The board once the reply is on it.")]
    status: Annotated[Status, Field(description="Of the board as it was sent.")]
    winner: Annotated[Player | None, Field(description="Who has won, if that board's game is over.")]


def _body_schema(board: dict[str, Any]) -> dict[str, Any]:
    """Each field has its own example too, as Swagger UI fills a form from those alone."""
    example = {"board": "[[0,0,3],[0,3,0],[0,0,5]]", "player": "O"}
    properties = {
        "board": {**board, "description": f"{fields.BOARD_DESCRIPTION} Or a string holding that JSON."},
        "player": {**fields.PLAYER_SCHEMA, "description": OPTIONS["player"].help},
    }
    return {
        "type": "object",
        "required": ["board"],
        "properties": {name: {**schema, "examples": [example[name]]} for name, schema in properties.items()},
        "examples": [example],
    }


_BODIES = {
    "application/json": _body_schema({"anyOf": [fields.BOARD_SCHEMA, {"type": "string"}]}),
    "application/x-www-form-urlencoded": _body_schema({"type": "string"}),
}


# This is the hot route, so it takes no dependency of its own, and spares FastAPI the check of the answer.
@router.post("/api/move", response_model=Reply, openapi_extra=documented_body(_BODIES))
@needs(Role.READ)
async def move(request: Request) -> Response:
    """The reply to a board under the `score` rules, for TicTac game clients. Takes JSON or a form."""
    service = await service_of(request)
    body = await read_body(request)
    is_json = body.lstrip().startswith((b"{", b"["))
    given = parse_object(body) if is_json else form_fields(body, request.headers.get("content-type", ""))
    if (board := given.get("board")) is None:
        raise Refusal(422, "missing_field", "board", "board is required")
    if isinstance(board, str):
        board = parse_json(board, "board")
    question, nodes = to_json((board, given.get("player"))), node_budget(None, service.policy.max_nodes)

    def think(stop: Stop) -> bytes:
        if len(question) <= LONGEST_REMEMBERED_QUESTION:
            return _remembered_reply(question, nodes)
        return _reply(question, nodes, stop)

    return Response(await service.search(request, board, think), media_type="application/json")


def _reply(question: bytes, nodes: int, stop: Stop | None = None) -> bytes:
    board, player = from_json(question)
    answer = best_move(board, player, rules=Rules.SCORE, nodes=nodes, stop=stop)
    pivot: Pivot | None = None
    if answer.row is None or answer.col is None or answer.player is None:
        played = settle(board, rules=Rules.SCORE)
    else:
        pivot = {"x": answer.col, "y": answer.row}
        played = play(board, answer.row, answer.col, answer.player, rules=Rules.SCORE)
    state: State = {
        "size": answer.size,
        "xWinCount": played.line_count(Player.X),
        "oWinCount": played.line_count(Player.O),
    }
    if played.ended_by_line:
        state["end"] = True
    return to_json(Reply(pivot=pivot, state=state, status=answer.status, winner=answer.winner))


_remembered_reply = lru_cache(REMEMBERED_REPLIES)(_reply)
