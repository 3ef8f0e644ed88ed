"""Where games were thrown away: the moves that provably worsened an outcome, and when each game was lost."""

from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tictac.engine.caching import Cache, uncached
from tictac.engine.cost import DEFAULT_NODES, MAX_TABLE_SIZE
from tictac.engine.review.tablebase import LOSS, look_up_games
from tictac.engine.stopping import Stop
from tictac.options import MAX_NODES, check_range
from tictac.records.batches import Batch, Lists, blank, offsets_of
from tictac.rules import MIN_K, MIN_SIZE, Variant, Verdict
from tictac.runtime.lazy import lazy
from tictac.variants import NO_OVERLINE

if TYPE_CHECKING:
    from tictac.engine.review import backward_analysis
else:
    backward_analysis = lazy("tictac.engine.review.backward_analysis")

Column = NDArray[np.integer[Any]]

_ALTAIR_WINS = list(Verdict).index(Verdict.ALTAIR)
_OVERLINE_WINS = np.array([not variant.rule & NO_OVERLINE for variant in Variant])


class Review(NamedTuple):
    """Columns named as the fields of `tictac.records`. Outcomes are positions in `Outcome`, and 0 is null."""

    # A row for each mistake, by game and then by move: `game`, an index into the games reviewed,
    # and `move`, `played`, `better`, `outcome_before` and `outcome_after`.
    mistakes: Batch
    # A row for each game: `lost_at`, `holds_out`, `continuation`, `missed_at` and `missed_with`.
    games: Batch


def review(
    games: Batch, nodes: int | None = None, cached: Cache = uncached, stop: Stop | None = None
) -> Review:
    """Review legal games, given their `size`, `k`, `variant`, `verdict`, `decided_at` and `moves`.

    Up to 4×4 every mistake is found. On larger fields each game has a budget of `nodes`, and its result
    does not depend on the other games. Raises Stopped on `stop`.
    """
    check_range("nodes", nodes, 1, MAX_NODES)
    sizes, ks, decided_at = games["size"], games["k"], games["decided_at"]
    # Copies, since another width or a read-only array would have the kernels compiled again.
    moves, starts = np.array(games["moves"].items, np.int16), np.array(games["moves"].offsets, np.int64)
    # The moves after the deciding one are no part of the game.
    ends = np.where(decided_at > 0, starts[:-1] + decided_at, starts[1:])
    # Beside each move: a better sector or else 0, the outcome before, and the outcome after.
    findings = np.zeros((len(moves), 3), np.int16)

    # Up to 4×4 the variants are one game, but for exactly three in a row of four.
    tabled = (sizes <= MAX_TABLE_SIZE) & (_OVERLINE_WINS[games["variant"]] | (ks == sizes))
    for size in range(MIN_SIZE, MAX_TABLE_SIZE + 1):
        for k in range(MIN_K, size + 1):
            if (rows := np.flatnonzero(tabled & (sizes == size) & (ks == k))).size:
                look_up_games(size, k, moves, starts[rows], ends[rows] - (decided_at[rows] > 0), findings)
    searched = {}
    for row in np.flatnonzero(~tabled & (ends > starts[:-1])).tolist():
        size, variant = int(sizes[row]), list(Variant)[games["variant"][row]]
        budget = MAX_NODES if size <= MAX_TABLE_SIZE else nodes or DEFAULT_NODES
        question = size, int(ks[row]), variant, moves[starts[row] : ends[row]].tolist(), budget
        search = partial(backward_analysis.review_game, *question, stop or Stop())
        searched[row] = found = backward_analysis.GameReview(*cached(f"review {question}", search))
        for number, *finding in found.mistakes:
            findings[starts[row] + number - 1] = finding

    at = np.flatnonzero(findings[:, 0])
    game = np.searchsorted(starts, at, "right") - 1
    better, before, after = np.ascontiguousarray(findings[at].T)
    move = (at - starts[game] + 1).astype(np.int16)
    mistakes = Batch(
        game=game, move=move, played=moves[at], better=better, outcome_before=before, outcome_after=after
    )
    return Review(mistakes, _stories(games, mistakes, searched))


def _stories(games: Batch, mistakes: Batch, searched: "dict[int, backward_analysis.GameReview]") -> Batch:
    # Where all mistakes are known, a game was lost by the last fatal one, or else from the start.
    decided = games["decided_at"] > 0
    lost_at = np.where(decided, 1 + (games["verdict"] == _ALTAIR_WINS), 0).astype(np.int16)
    fatal = mistakes.where((mistakes["outcome_after"] == LOSS) & decided[mistakes["game"]])
    np.maximum.at(lost_at, fatal["game"], fatal["move"])
    rows, found = list(searched), searched.values()
    holds_out = np.zeros_like(lost_at)
    lost_at[rows], holds_out[rows] = [each.lost_at for each in found], [each.holds_out for each in found]
    stories = Batch(lost_at=lost_at, holds_out=holds_out)
    for name, lists in {
        "continuation": Lists.of([each.continuation for each in found]),
        "missed_at": Lists.of([[move for move, _ in each.missed] for each in found]),
        "missed_with": Lists.of([[sector for _, sector in each.missed] for each in found]),
    }.items():
        lengths = np.zeros(games.count, np.int64)
        lengths[rows] = lists.lengths()
        stories[name] = Lists(offsets_of(lengths), lists.items) if rows else blank(Lists, games.count)
    return stories
