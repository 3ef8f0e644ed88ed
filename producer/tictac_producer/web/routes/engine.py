"""The rules and the engine, for one game or board at a time. Nothing is stored."""

import dataclasses
from typing import Annotated, Any, get_type_hints

from anyio import to_thread
from fastapi import APIRouter, Request
from pydantic import BaseModel, ConfigDict, Field, create_model

import tictac
from tictac.analysis import swings
from tictac.best_tile import state_of
from tictac.engine import board as boards
from tictac.engine.answer import answer_board
from tictac.engine.board import forbidden_sectors
from tictac.engine.board import replay as replayed
from tictac.engine.cost import DEFAULT_NODES
from tictac.engine.stopping import Stop
from tictac.judging.single import FOUL_NAMES
from tictac.options import MAX_NODES, MAX_SECONDS, Group, check_range, options_of
from tictac.rules import MAX_SIZE, MIN_SIZE
from tictac_producer import Role, StoredBoard, StoredGame
from tictac_producer.backends.database.base import node_budget
from tictac_producer.web.access import needs
from tictac_producer.web.requests import fields
from tictac_producer.web.requests.bodies import documented_json, read_model
from tictac_producer.web.service import Shared

router = APIRouter(prefix="/api", tags=["Play"], dependencies=fields.NO_QUERY)

Index = Annotated[int, Field(ge=0, lt=MAX_SIZE, description="From 0.")]


def _strict(**example: Any) -> ConfigDict:
    return ConfigDict(strict=True, json_schema_extra={"examples": [example]})


def _model_of(record: type, like: type) -> type[BaseModel]:
    """A record's fields as an object, each with the meaning that it has in a stored record."""
    meanings = {each.name: each.metadata["description"] for each in dataclasses.fields(like)}
    types: dict[str, Any] = {
        name: (kind, Field(description=meanings[name])) for name, kind in get_type_hints(record).items()
    }
    return create_model(record.__name__, **types)


class GameRequest(fields.Closed):
    model_config = _strict(size=3, moves=[3, 1, 5, 7, 9, 4])

    size: Annotated[int, Field(ge=MIN_SIZE, le=MAX_SIZE, description="The n of an n×n field.")]
    moves: Annotated[list[int], Field(description="Sectors from 1, in the order taken. Altair moves first.")]
    k: fields.K = None
    variant: fields.VariantWord = None


class _BoardToSearch(fields.Closed):
    model_config = _strict(board=[[0, 0, 3], [0, 3, 0], [0, 0, 5]], player="O")

    board: fields.Board
    played: int | str | None = Field(None, description="A move to grade: a sector, or a square such as `h8`.")
    seconds: float | None = Field(
        None, gt=0, le=MAX_SECONDS, description="Search by the clock, within `max_nodes`. Not repeatable."
    )


BestMoveRequest = fields.model_with(
    "BestMoveRequest", _BoardToSearch, options_of(Group.FIELD, Group.SEARCH), player=(fields.Mover, None)
)


class PlayRequest(fields.Closed):
    model_config = _strict(board=[[0, 0, 3], [0, 3, 0], [0, 0, 5]], player="O", row=2, col=0)

    board: fields.Board
    k: fields.K = None
    rules: fields.RulesWord = None
    variant: fields.VariantWord = None
    size: fields.Size = None
    tiles: fields.Tiles = None
    player: Annotated[fields.Mover, Field(description="Whose mark it is.")]
    row: Index
    col: Index


class ReplayRequest(GameRequest):
    rules: fields.RulesWord = None


class EstimatesRequest(GameRequest):
    nodes: fields.Nodes = Field(None, description=f"The budget of the whole game. Default: {DEFAULT_NODES}.")


class Line(BaseModel):
    player: tictac.Player = Field(description="Whose it is.")
    sectors: list[int] = Field(description="Its sectors, from 1.")


class Played(BaseModel):
    board: list[list[int]] = Field(description="Under `score`, with the scored lines turned spent.")
    lines: list[Line] = Field(description="Those that were on the board already, then those of the move.")
    x_points: int = Field(description="X's points under `score`.")
    o_points: int = Field(description="O's points under `score`.")
    status: tictac.Status = Field(description="`move` while play goes on.")
    winner: tictac.Player | None = Field(description="Who has won, if the game is over.")


class Replayed(Played):
    lines: list[Line] = Field(description="All that were made, in that order.")
    forbidden: str | None = Field(description="Why the last move lost, if renju forbids it.")
    forbidden_sectors: list[int] = Field(description="Where renju forbids X to play next.")
    fouls: list[str] = Field(description="Why, for each of those: double-three, double-four or overline.")


class Estimates(BaseModel):
    estimates: list[int | None] = Field(
        description="Altair's expected share of the game in percent, before the first move and after each."
    )


def _played(played: boards.AfterMove) -> dict[str, Any]:
    found = played._asdict()
    found["x_points"], found["o_points"] = found.pop("points")
    return found | {"lines": [line._asdict() for line in played.lines]}


@router.post(
    "/best-move",
    response_model=_model_of(tictac.Answer, StoredBoard),
    openapi_extra=documented_json(BestMoveRequest),
)
@needs(Role.READ)
async def best_move(request: Request, service: Shared) -> dict[str, Any]:
    """The best tile on a board, with every option. `outcome` is filled in only where it is proven."""
    question = dict(await read_model(request, BestMoveRequest))
    asked = {name: question.pop(name) for name in ("all", "seconds", "played")}
    state = state_of(**question)
    check_range("nodes", state.nodes, 1, MAX_NODES)  # a board that is an object may bring its own
    most = service.policy.max_nodes
    state = state._replace(nodes=node_budget(state.nodes or (most if asked["seconds"] else None), most))
    answer = await service.search(request, state.board, lambda stop: answer_board(state, **asked, stop=stop))
    return answer.as_dict()


@router.post("/play", openapi_extra=documented_json(PlayRequest))
@needs(Role.READ)
async def play(request: Request) -> Played:
    """Put a mark on a board, and learn what comes of it: lines, points, and the end of the game."""
    turn = await read_model(request, PlayRequest)
    state = state_of(turn.board, turn.size, turn.tiles, k=turn.k, rules=turn.rules, variant=turn.variant)
    played = boards.play(
        state.board, turn.row, turn.col, turn.player, k=state.k, rules=state.rules, variant=state.variant
    )
    return Played(**_played(played))


@router.post("/replay", openapi_extra=documented_json(ReplayRequest))
@needs(Role.READ)
async def replay(request: Request) -> Replayed:
    """Play a game's moves from the empty board, and learn where it stands. X begins."""
    game = await read_model(request, ReplayRequest)
    board = (await to_thread.run_sync(replayed, game.size, game.moves, game.k, game.rules, game.variant))[-1]
    forbidden = forbidden_sectors(board)
    effects = board.effects(tictac.Player.X, [sector - 1 for sector in forbidden])
    return Replayed(
        **_played(boards.played(board)),
        forbidden=tictac.judge(game.size, game.moves, game.k, game.variant).forbidden
        if board.fouled
        else None,
        forbidden_sectors=forbidden,
        fouls=[FOUL_NAMES[effect] for effect in effects],
    )


@router.post("/estimates", openapi_extra=documented_json(EstimatesRequest))
@needs(Role.READ)
async def estimates(request: Request, service: Shared) -> Estimates:
    """How a game swung, by a short search of each of its positions. An estimate is no proof."""
    game = await read_model(request, EstimatesRequest)
    nodes = node_budget(game.nodes, service.policy.max_nodes) // (len(game.moves) + 1) or 1

    def think(stop: Stop) -> list[int | None]:
        return swings.estimates(replayed(game.size, game.moves, game.k, variant=game.variant), nodes, stop)

    return Estimates(estimates=await service.search(request, None, think))


@router.post(
    "/judge",
    response_model=_model_of(tictac.Judgement, StoredGame),
    openapi_extra=documented_json(GameRequest),
)
@needs(Role.READ)
async def judge(request: Request) -> dict[str, Any]:
    """The verdict of one game, with its winning line."""
    game = await read_model(request, GameRequest)
    return tictac.judge(game.size, game.moves, game.k, game.variant).as_dict()
