"""Iterative deepening around the principal variation search."""

from typing import NamedTuple

from tictac.engine.search.compiled import kernels
from tictac.engine.search.compiled.evaluation import INFINITY, MAX_ESTIMATE, WON
from tictac.engine.search.compiled.numbering import NO_CELL
from tictac.engine.search.searcher import Searcher
from tictac.engine.search.tuning import PLY
from tictac.rules import Outcome

MAX_DEPTH = 100


class Best(NamedTuple):
    cell: int  # NO_CELL if the budget allowed none to be searched
    value: int

    @property
    def outcome(self) -> Outcome | None:
        return Outcome.WIN if self.value >= WON else Outcome.LOSS if self.value <= -WON else None


def deepen(searcher: Searcher, budget: int) -> Best:
    """The best move. A calm position gets only part of the budget: the rest is kept for critical ones."""
    best, proven_for, unrest = Best(NO_CELL, 0), 0, 0
    start, allowed, plan = searcher.nodes, budget - searcher.nodes, searcher.plan
    searcher.allow(budget)
    for depth in _depths(searcher):
        last = best
        best = _improve(searcher, depth, best) if best.outcome else _aspire(searcher, depth, best)
        proven_for += best.outcome is not None
        if searcher.exhausted or proven_for > plan.depths_after_proof:
            break
        if proven_for == 1:
            searcher.allow(searcher.share(budget, plan.after_proof_share))
        unsettled = best.cell != last.cell or best.value < last.value - plan.setback
        unrest = unrest // 2 + plan.unrest * unsettled
        calm = not best.outcome and abs(best.value) < plan.critical
        if calm and 100 * (searcher.nodes - start) > allowed * plan.calm_share * (100 + unrest) // 100:
            break
    return best


def examine(searcher: Searcher, calm_budget: int, budget: int) -> Best:
    """The position's value, up to its first proof. Only a critical one goes on after `calm_budget`.

    Since estimates guide it, this proves a deep loss in far fewer nodes than `seek` does.
    """
    best = Best(NO_CELL, 0)
    searcher.allow(budget)
    for depth in _depths(searcher):
        best = _aspire(searcher, depth, best)
        calm = abs(best.value) < searcher.plan.critical and searcher.nodes >= calm_budget
        if best.outcome or searcher.exhausted or calm:
            break
    return best


def _aspire(searcher: Searcher, depth: int, best: Best) -> Best:
    """Search within a window around the last value, and widen that until it holds the new one."""
    margin = searcher.tuning.aspiration if depth > 2 * PLY else INFINITY
    alpha, beta = best.value - margin, best.value + margin
    while True:
        alpha, beta = alpha if alpha > -MAX_ESTIMATE else -INFINITY, beta if beta < MAX_ESTIMATE else INFINITY
        value, found = _search(searcher, depth, alpha, beta)
        if found.cell != NO_CELL and found.value > -WON:
            best = found  # even in an unfinished search, it has beaten the last favourite
        if searcher.exhausted or best.outcome:
            return best
        if value <= -WON and alpha == -INFINITY:
            return Best(found.cell or best.cell, value)
        if alpha < value < beta:
            return best
        margin *= searcher.plan.widening
        alpha, beta = (alpha, value + margin) if value > alpha else (value - margin, beta)


def _improve(searcher: Searcher, depth: int, proven: Best) -> Best:
    """Look for a sooner win, or a later loss."""
    alpha, beta = (proven.value, INFINITY) if proven.value > 0 else (-INFINITY, 1 - WON)
    _, found = _search(searcher, depth, alpha, beta)
    if found.cell == NO_CELL or (searcher.exhausted and proven.value < 0):
        return proven
    return found if proven.value > 0 else Best(found.cell, min(found.value, -WON))


def hasten(searcher: Searcher, win: Best, budget: int) -> Best:
    """The soonest win that the budget can find, given one."""
    searcher.allow(budget)
    for depth in _depths(searcher):
        if searcher.exhausted:
            break
        win = _improve(searcher, depth, win)
    return win


def seek(searcher: Searcher, outcome: Outcome, budget: int) -> Best:
    """Try only to prove a win, or a loss. That is much less work than to find the best move."""
    alpha = WON - 1 if outcome is Outcome.WIN else -WON
    searcher.allow(budget)
    for depth in _depths(searcher):
        value, found = _search(searcher, depth, alpha, alpha + 1)
        if found.value >= WON:
            return found
        if value <= -WON:
            return Best(NO_CELL, value)
        if searcher.exhausted:
            break
    return Best(NO_CELL, 0)


def _search(searcher: Searcher, depth: int, alpha: int, beta: int) -> tuple[int, Best]:
    """The root's value, which is 0 if the budget ran out, and the best move that came above alpha."""
    value, cell, its_value = kernels.search_root(searcher.address, depth, alpha, beta)
    return value, Best(cell, its_value)


def _depths(searcher: Searcher) -> range:
    return range(PLY, min(2 * searcher.blanks + 2, MAX_DEPTH) * PLY + 1, PLY)
