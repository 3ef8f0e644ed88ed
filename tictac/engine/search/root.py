"""The `search` strategy under the `line` rules: prove what the budget allows, and estimate the rest."""

from typing import NamedTuple

from tictac.engine.board import Board
from tictac.engine.budget import GRADING_BUDGETS, LONGEST_GUESS, Budget, Choice, expected_score, reverse
from tictac.engine.cost import nodes_in
from tictac.engine.search import kernels
from tictac.engine.search.and_or import NEVER
from tictac.engine.search.deepening import deepen, seek
from tictac.engine.search.evaluation import UNIT, WON
from tictac.engine.search.grid import NO_CELL
from tictac.engine.search.searcher import Searcher
from tictac.engine.search.solver import Solution, find_win, looks_solvable, perfect, solve
from tictac.rules import Outcome, Player

_CONTINUATION_NODES = 5000  # beyond the budget, for the parts of a proof that the table has lost
_FIRST_GRADING_NODES = 200


class Analysis(NamedTuple):
    cell: int
    outcome: Outcome | None
    value: int = 0  # an estimate, where the outcome is open
    solution: Solution | None = None  # if the outcome is the exact solver's


def search_line(board: Board, player: Player, budget: Budget, grade: bool) -> Choice:
    searcher = Searcher(board.tiles, board.k, board.variant, player, nodes_in(budget))
    seconds = budget.seconds and budget.seconds / (2 if grade else 1)
    with budget.stop.watching(searcher.interrupt, seconds):
        found = analyse(searcher, budget.nodes, nodes_in(budget))
    searcher.interrupt(False)
    grades = None
    with budget.stop.watching(searcher.interrupt, seconds if grade else None):
        line = continuation(searcher, found)
        if grade:
            grades = grade_blanks(searcher, found, searcher.nodes + GRADING_BUDGETS * budget.nodes)
    if grades is not None and not found.outcome:
        found, line = _settled_by(grades, searcher, found, line)
    return Choice(
        tuple(map(searcher.sector, line)),
        found.outcome,
        expected_score(found.outcome, found.value / UNIT),
        grades and {searcher.sector(cell): outcome for cell, outcome in grades.items()},
    )


def analyse(searcher: Searcher, budget: int, expected: int | None = None) -> Analysis:
    """The best move. Under a clock, `expected` is the budget that the time is likely to allow."""
    likeliest, choices = kernels.likeliest_move(searcher.address)
    if likeliest == NO_CELL:
        return Analysis(searcher.blank_cells()[0], Outcome.LOSS)  # every move is forbidden
    expected, safe = expected or budget, NO_CELL
    if looks_solvable(searcher):
        solution = solve(searcher, searcher.share(expected, 80))
        if solution.outcome:
            solution = perfect(searcher, solution, expected)
            return Analysis(solution.cell or likeliest, solution.outcome, solution=solution)
        safe = solution.cell
        searcher.age_table()
    else:  # a win by continuous fours goes before any other, as each later search can find it again
        for attacker, outcome in ((searcher.mover, Outcome.WIN), (1 - searcher.mover, Outcome.LOSS)):
            if (outcome is Outcome.WIN or choices == 1) and (
                fours := find_win(searcher, attacker, expected, fours_only=True)
            ).result > 0:
                solution = Solution(outcome, fours.cell, fours.result)
                solution = perfect(searcher, solution, searcher.share(expected, 5))
                return Analysis(solution.cell or likeliest, outcome)
    if choices == 1:  # only the outcome and the estimate are in question
        best = deepen(searcher, searcher.share(expected, 10))
        if not best.outcome and abs(best.value) > UNIT:
            proof = seek(
                searcher, Outcome.WIN if best.value > 0 else Outcome.LOSS, searcher.share(expected, 40)
            )
            best = proof if proof.outcome else best
    else:
        best = deepen(searcher, searcher.share(budget, 70) if safe else budget)
    cell = best.cell or likeliest
    if best.outcome is Outcome.WIN:
        moves = (searcher.blanks - (best.value - WON) + 1) // 2
        extra = min(searcher.share(expected, 5), budget)
        cell = perfect(searcher, Solution(Outcome.WIN, cell, moves), extra).cell
    elif safe and cell != safe:
        lost = searcher.play(cell) < 0 or find_win(searcher, searcher.mover, expected).result != NEVER
        searcher.undo()
        cell = safe if lost else cell
    return Analysis(cell, best.outcome, max(best.value, 0) if safe else best.value)


def continuation(searcher: Searcher, found: Analysis) -> list[int]:
    """The cells that are expected from here. A proven win is played out to its end."""
    line, cell, outcome = [], found.cell, found.outcome
    budget = searcher.nodes + _CONTINUATION_NODES + searcher.nodes // 16
    decisive = outcome in (Outcome.WIN, Outcome.LOSS)
    if found.solution:
        searcher.allow(budget)
        winner = searcher.mover ^ (outcome is Outcome.LOSS) if decisive else -1
        longest, start = searcher.blanks if decisive else LONGEST_GUESS, int(searcher.position["ply"]) + 2
        length = kernels.solved_line(searcher.address, cell, winner, found.solution.moves, longest)
        return list(searcher.position["moves"][start : start + length].tolist())
    while cell != NO_CELL:
        line.append(cell)
        if searcher.play(cell) or not searcher.blanks or (len(line) == LONGEST_GUESS and not decisive):
            break
        outcome = reverse(outcome)
        likeliest, choices = kernels.likeliest_move(searcher.address)
        searcher.allow(budget)
        if choices <= 1:
            cell = likeliest
        elif outcome is Outcome.WIN:
            cell = kernels.remembered_move(searcher.address, 1) or seek(searcher, outcome, budget).cell
        else:
            cell = kernels.remembered_move(searcher.address, 0) or (likeliest if decisive else NO_CELL)
    for _ in line:
        searcher.undo()
    return line


def grade_blanks(searcher: Searcher, found: Analysis, budget: int) -> dict[int, Outcome]:
    """What each blank is proven to lead to. Those still open get four times the nodes in each round."""
    cells = searcher.blank_cells()
    if found.outcome is Outcome.LOSS:
        return dict.fromkeys(cells, Outcome.LOSS)
    grades: dict[int, Outcome] = {found.cell: found.outcome} if found.outcome else {}
    nodes = _FIRST_GRADING_NODES
    while (waiting := [cell for cell in cells if cell not in grades]) and nodes < 16 * budget:
        for cell in waiting:
            if ended := searcher.play(cell):
                grades[cell] = Outcome.WIN if ended > 0 else Outcome.LOSS
            elif outcome := reverse(prove_outcome(searcher, min(searcher.nodes + nodes, budget)).outcome):
                grades[cell] = outcome
            searcher.undo()
        searcher.allow(budget)
        if searcher.exhausted:
            break
        nodes *= 4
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
    first = Outcome.LOSS if likely is Outcome.LOSS else Outcome.WIN
    best = seek(searcher, first, searcher.share(budget, 60) if likely is None else budget)
    if likely is None and not best.outcome:
        best = seek(searcher, Outcome.LOSS, budget)
    return Solution(best.outcome, best.cell)


def _settled_by(
    grades: dict[int, Outcome], searcher: Searcher, found: Analysis, line: list[int]
) -> tuple[Analysis, list[int]]:
    """An open answer, corrected by what grading has proven since."""
    ranks = {Outcome.LOSS: 0, Outcome.DRAW: 1, None: 2, Outcome.WIN: 3}
    cell = max(searcher.blank_cells(), key=lambda each: (ranks[grades.get(each)], each == found.cell))
    if cell not in grades and grades.get(found.cell) is not Outcome.LOSS:
        return found, line
    return Analysis(cell, grades.get(cell), found.value), line if cell == found.cell else [cell]
