"""Proving outcomes: that of a position, and that of each of its blanks."""

from tictac.engine.budget import reverse
from tictac.engine.search.compiled import kernels
from tictac.engine.search.compiled.numbering import NO_CELL
from tictac.engine.search.deepening import examine
from tictac.engine.search.searcher import Searcher
from tictac.engine.search.solver import Solution, looks_solvable, solve
from tictac.rules import Outcome


def grade_blanks(searcher: Searcher, grades: dict[int, Outcome], budget: int) -> None:
    """Add what each further blank is proven to lead to."""
    cells, plan = searcher.blank_cells(), searcher.plan
    # A blank's search can end before its nodes do, so the rounds have a limit of their own.
    nodes, most = plan.grading_nodes, budget * plan.grading_growth**2
    while (waiting := [each for each in cells if each not in grades]) and nodes < most:
        for each in waiting:
            grade_blank(searcher, grades, each, min(searcher.nodes + nodes, budget))
        searcher.allow(budget)
        if searcher.exhausted:
            break
        nodes *= plan.grading_growth


def grade_blank(searcher: Searcher, grades: dict[int, Outcome], cell: int, budget: int) -> None:
    """Add what playing this blank leads to, if the budget can prove it."""
    if ended := searcher.play(cell):
        grades[cell] = Outcome.WIN if ended > 0 else Outcome.LOSS
    elif grade := reverse(prove_outcome(searcher, budget).outcome):
        grades[cell] = grade
    searcher.undo()


def prove_outcome(searcher: Searcher, budget: int) -> Solution:
    """The mover's outcome, if the budget can prove it, with a cell that keeps a win or a draw."""
    if not searcher.blanks:
        return Solution(Outcome.DRAW)
    if looks_solvable(searcher):
        solution = solve(searcher, budget)
        if solution.outcome is Outcome.DRAW and solution.cell == NO_CELL:
            return solution._replace(cell=kernels.likeliest_move(searcher.address)[0])
        return solution
    best = examine(searcher, budget, budget)
    return Solution(best.outcome, best.cell)
