"""From a chunk's segments to its results. No database is touched here."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from tictac.analysis.matching import reviewed
from tictac.batches import Batch, Lists, blank
from tictac.chunk_format import Part
from tictac.engine.answer import best_move
from tictac.engine.caching import Cache, uncached
from tictac.engine.cost import DEFAULT_NODES, board_seconds
from tictac.engine.stopping import Stop
from tictac.engine.tiles import read_tiles
from tictac.errors import InvalidOption, InvalidRecord
from tictac.formats import parsed
from tictac.judging.batch import in_order, judge_parts
from tictac.judging.text import WORTH_COMPILING
from tictac.lazy import lazy
from tictac.options import Options, check_range
from tictac.records import MOVES
from tictac.segment_columns import fault_columns, places_of, tags_of
from tictac.segments import Boards, BoardState, Fault, Games, Rejects, Rows

if TYPE_CHECKING:
    from tictac.engine import review
    from tictac.formats import columnar
else:
    columnar = lazy("tictac.formats.columnar")
    review = lazy("tictac.engine.review")

WORTH_LOOKING_UP = 0.001  # estimated seconds of search


def compute(
    parts: Sequence[Part], options: Options, stop: Stop, cached: Cache = uncached
) -> dict[str, Batch]:
    """Return a chunk's verdicts, moves, mistakes and rejects under those names, leaving out what it lacks.

    A bad record is a reject, never an error. Raises Stopped if `stop` is set during a search.
    """
    results, rejects = {}, []
    verdicts, parts = _parse_rows(parts)
    if games := [(file, segment) for file, segment in parts if isinstance(segment, Games)]:
        legal, illegal = judge_parts(games)
        verdicts.append(legal)
        rejects.append(illegal)
    if verdicts:
        results["verdicts"] = in_order(verdicts)
        if options.review and results["verdicts"].count:
            results |= review_games(results["verdicts"], options.nodes or DEFAULT_NODES, stop, cached)
            results["verdicts"]["lost_at"] = results["reviews"]["lost_at"]
    if boards := [(file, segment) for file, segment in parts if isinstance(segment, Boards)]:
        results["moves"], illegal = _answer(boards, options, stop, cached)
        rejects.append(illegal)
    if unread := [(file, segment) for file, segment in parts if isinstance(segment, Rejects)]:
        faults = [fault for _, segment in unread for fault in segment.faults]
        rejects.append(Batch(places_of(unread) | fault_columns(faults)))
    return results | ({"rejects": in_order(rejects)} if rejects else {})


def _parse_rows(parts: Sequence[Part]) -> tuple[list[Batch], list[Part]]:
    """Return the verdicts that compiled code finds for unparsed rows, and all other records, parsed."""
    rows = [(file, segment) for file, segment in parts if isinstance(segment, Rows)]
    if not rows:
        return [], list(parts)
    verdicts: list[Batch] = []
    if sum(len(segment.text) for _, segment in rows) >= WORTH_COMPILING:
        verdicts, rows = columnar.judge_rows(rows)
    others: list[Part] = [part for part in parts if not isinstance(part[1], Rows)]
    others += [(file, segment) for file, left in rows for segment in parsed([left])]
    return verdicts, sorted(others, key=lambda part: (part[0], part[1].first))


def review_games(games: Batch, nodes: int, stop: Stop, cached: Cache) -> dict[str, Batch]:
    """Return the games' mistakes, and each one's review with its `lost_at`."""
    columns = Batch({"variant": blank(np.ndarray, games.count)} | games)
    mistakes, stories = review.review(columns, nodes, cached, stop)
    rows = mistakes.pop("game")
    mistakes.update(side=(mistakes["move"] + 1) % 2, file=games["file"][rows], record=games["record"][rows])
    return {"mistakes": mistakes, "reviews": Batch(reviewed(games, nodes) | stories)}


def _answer(
    parts: Sequence[tuple[int, Boards]], options: Options, stop: Stop, cached: Cache
) -> tuple[Batch, Batch]:
    """Return the boards that have an answer, and the rejects."""
    states = [state for _, segment in parts for state in segment.states]
    answers: dict[int, dict[str, Any]] = {}
    faults: dict[int, Fault] = {}
    for row, state in enumerate(states):
        stop.check()
        try:
            answers[row] = _best_move(state, options, stop, cached)
        except InvalidRecord as invalid:
            faults[row] = Fault(invalid.code, invalid.reason)
        except InvalidOption as invalid:
            faults[row] = Fault("bad_option", str(invalid))
    places = places_of(parts)
    moves = Batch(places, tags=tags_of([segment for _, segment in parts])).take(
        np.array(list(answers), np.intp)
    )
    for name in next(iter(answers.values()), ()):
        values = [answer[name] for answer in answers.values()]
        moves[name] = Lists.of(values) if isinstance(values[0], list) else np.array(values)
    moves["tiles"] = Lists.of([read_tiles(states[row].board) for row in answers])
    return moves, Batch(places.take(np.array(list(faults), np.intp)) | fault_columns(list(faults.values())))


def _best_move(state: BoardState, options: Options, stop: Stop, cached: Cache) -> dict[str, Any]:
    """The fields of the `Answer`, as a batch holds them."""
    if options.max_nodes and isinstance(state.nodes, int):
        check_range("nodes", state.nodes, 1, options.max_nodes)

    def search() -> dict[str, Any]:
        answer = best_move(**state._asdict(), all=options.all, stop=stop)
        return {name: MOVES.fields[name].encode(value) for name, value in answer.as_dict().items()}

    recall = cached if board_seconds(state) > WORTH_LOOKING_UP else uncached
    found: dict[str, Any] = recall(repr(state), search)
    return found
