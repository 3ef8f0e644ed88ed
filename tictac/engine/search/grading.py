"""Proving outcomes: that of a position, and that of each of its blanks."""

from tictac.engine.budget import reverse
from tictac.engine.search.compiled import kernels
from tictac.engine.search.compiled.numbering import NO_CELL
from tictac.engine.search.deepening import seek
from tictac.engine.search.searcher import Searcher
from tictac.engine.search.solver import Solution, looks_solvable, solve
from tictac.rules import Outcome


def grade_blanks(searcher: Searcher, cell: int, outcome: Outcome | None, budget: int) -> dict[int, Outcome]:
    """What each blank is proven to lead to, given the position's outcome and a cell that keeps it."""
    cells, plan = searcher.blank_cells(), searcher.plan
    if outcome is Outcome.LOSS:
        return dict.fromkeys(cells, Outcome.LOSS)
    grades: dict[int, Outcome] = {cell: outcome} if outcome else {}
    # A blank's search can end before its nodes do, so the rounds have a limit of their own.
    nodes, most = plan.grading_nodes, budget * plan.grading_growth**2
    while (waiting := [each for each in cells if each not in grades]) and nodes < most:
        for each in waiting:
            if ended := searcher.play(each):
                grades[each] = Outcome.WIN if ended > 0 else Outcome.LOSS
            elif grade := reverse(prove_outcome(searcher, min(searcher.nodes + nodes, budget)).outcome):
                grades[each] = grade
            searcher.undo()
        searcher.allow(budget)
        if searcher.exhausted:
            break
        nodes *= plan.grading_growth
    return grades


def prove_outcome(searcher: Searcher, budget: int, likely: Outcome | None = None) -> Solution:
    """The mover's outcome, if the budget can prove it, with a cell that keeps a win or a draw."""
    if not searcher.blanks:
        return Solution(Outcome.DRAW)
    if looks_solvable(searcher):
        solution = solve(searcher, budget)
        if solution.outcome is Outcome.DRAW and solution.cell == NO_CELL:
            return solution._replace(cell=kernels.likeliest_move(searcher.address)[0])
        return solution
    first = budget if likely else searcher.share(budget, searcher.plan.win_first_share)
    best = seek(searcher, likely or Outcome.WIN, first)
    if not likely and not best.outcome:
        best = seek(searcher, Outcome.LOSS, budget)
    return Solution(best.outcome, best.cell)
