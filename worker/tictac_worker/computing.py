"""From a chunk's segments to its results. No database is touched here."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from tictac.analysis.participants import with_players
from tictac.chunks.segments import Part
from tictac.engine.answer import answer_board
from tictac.engine.board_state import BoardState
from tictac.engine.caching import Cache, uncached
from tictac.engine.cost import DEFAULT_NODES, board_seconds
from tictac.engine.stopping import Stop
from tictac.engine.tiles import read_tiles
from tictac.errors import InvalidOption, InvalidRecord
from tictac.formats.batching import fault_columns, read_batches
from tictac.formats.entries import Fault
from tictac.judging.batch import in_order
from tictac.options import Options, check_range
from tictac.records import MOVES
from tictac.records.batches import Batch, Lists, Numbers, Tags, blank
from tictac.runtime.lazy import lazy

if TYPE_CHECKING:
    from tictac.engine.review import mistakes as review
else:
    review = lazy("tictac.engine.review.mistakes")

WORTH_LOOKING_UP = 0.001  # estimated seconds of search


def compute(
    parts: Sequence[Part], options: Options, stop: Stop, cached: Cache = uncached
) -> dict[str, Batch]:
    """Return a chunk's verdicts, moves, mistakes and rejects under those names.

    A bad record is a reject, never an error. Raises Stopped if `stop` is set during a search.
    """
    games, boards, rejects = read_batches(parts)
    for batch in (games, boards) if options.tag else ():
        batch["tags"] = batch.get("tags", blank(Tags, batch.count)).updated(options.tags)
    results = results_of(games, options, stop, cached)
    results["moves"], illegal = _answer(boards, options, stop, cached)
    return results | {"rejects": in_order([rejects, illegal])}


def results_of(games: Batch, options: Options, stop: Stop, cached: Cache) -> dict[str, Batch]:
    """Return judged games as `verdicts`, with their `mistakes` and `reviews` if the job asks for a review."""
    if not (options.review and games.count):
        return {"verdicts": games}
    found = review_games(games, options.nodes or DEFAULT_NODES, stop, cached)
    return {"verdicts": Batch(games, lost_at=found["reviews"]["lost_at"]), **found}


def review_games(games: Batch, nodes: int | Numbers, stop: Stop, cached: Cache) -> dict[str, Batch]:
    """Return the games' mistakes, and each one's review with its `lost_at`. Each may have its own `nodes`."""
    games = Batch(games, nodes=np.full(games.count, nodes))
    mistakes, stories = review.review(games, cached, stop)
    rows = mistakes.pop("game")
    mistakes.update(side=(mistakes["move"] + 1) % 2, file=games["file"][rows], record=games["record"][rows])
    stories.update({name: games[name] for name in ("file", "record", "nodes")})
    return {"mistakes": with_players(mistakes, games), "reviews": stories}


def _answer(boards: Batch, options: Options, stop: Stop, cached: Cache) -> tuple[Batch, Batch]:
    """Return the boards that have an answer, and the rejects."""
    states = boards.pop("state")
    played = boards.pop("played", blank(np.ndarray, len(states))).tolist()
    answers: dict[int, dict[str, Any]] = {}
    faults: dict[int, Fault] = {}
    for row, state in enumerate(states):
        stop.check()
        try:
            answers[row] = _fields(state, played[row] or None, options, stop, cached)
        except InvalidRecord as invalid:
            faults[row] = Fault(invalid.code, invalid.reason)
        except InvalidOption as invalid:
            faults[row] = Fault("bad_option", str(invalid))
    moves = boards.take(np.array(list(answers), np.intp))
    for name in next(iter(answers.values()), ()):
        values = [answer[name] for answer in answers.values()]
        moves[name] = Lists.of(values) if isinstance(values[0], list) else np.array(values)
    moves["tiles"] = Lists.of([read_tiles(states[row].board) for row in answers])
    places = Batch({name: boards[name] for name in ("file", "record", "line")})
    return moves, Batch(places.take(np.array(list(faults), np.intp)) | fault_columns(list(faults.values())))


def _fields(
    state: BoardState, played: int | None, options: Options, stop: Stop, cached: Cache
) -> dict[str, Any]:
    """The fields of the `Answer`, as a batch holds them."""
    if options.max_nodes and isinstance(state.nodes, int):
        check_range("nodes", state.nodes, 1, options.max_nodes)
    elif state.nodes is None:
        state = state._replace(nodes=options.nodes)

    def search() -> dict[str, Any]:
        answer = answer_board(state, played=played, all=options.all, stop=stop)
        return {name: MOVES.fields[name].encode(value) for name, value in answer.as_dict().items()}

    recall = cached if board_seconds(state) > WORTH_LOOKING_UP else uncached
    found: dict[str, Any] = recall(repr((state, played)), search)
    return found
