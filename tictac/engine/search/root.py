"""The `search` strategy under the `line` rules: prove what the budget allows, and estimate the rest."""

from contextlib import AbstractContextManager
from typing import NamedTuple

from tictac.engine.board import Board
from tictac.engine.budget import GRADING_BUDGETS, LONGEST_GUESS, Budget, Choice, expected_score, reverse
from tictac.engine.cost import nodes_in
from tictac.engine.search.compiled import kernels
from tictac.engine.search.compiled.and_or import NEVER
from tictac.engine.search.compiled.evaluation import UNIT, WON
from tictac.engine.search.compiled.numbering import NO_CELL
from tictac.engine.search.deepening import deepen, seek
from tictac.engine.search.grading import grade_blank, grade_blanks
from tictac.engine.search.searcher import Searcher
from tictac.engine.search.solver import Solution, distance, find_win, looks_solvable, perfect, solve
from tictac.rules import Outcome, Player

_SLOWER_SOLVER = 20  # on a wide open board, a node of the exact solver takes so many times as long


class Analysis(NamedTuple):
    cell: int
    outcome: Outcome | None
    value: int = 0  # an estimate, where the outcome is open
    solution: Solution | None = None  # if the outcome is the exact solver's


def search_line(board: Board, player: Player, budget: Budget, grade: bool, played: int = 0) -> Choice:
    """With `grade`, also each blank's outcome and the distance. The sector `played` is then graded first."""
    expected = nodes_in(budget)
    searcher = Searcher(board.tiles, board.k, board.rule, player, expected, table=budget.table)
    with _timed(searcher, budget, 50 if grade else 100):
        found = analyse(searcher, budget.nodes, expected)
    with _timed(searcher, budget, None):  # a player in a game has no use for it, and may have no time
        line = [found.cell] if budget.table else continuation(searcher, found)
    grades, length, percent = {}, None, searcher.plan.second_choice_percent
    if grade:
        with _timed(searcher, budget, 35):
            grades = _grades(searcher, found, played and searcher.cell(played), budget.nodes)
    if grade and not found.outcome:
        with _timed(searcher, budget, 10):
            found = _revised(searcher, found, grades, expected * percent // 100)
        if found.outcome or found.cell != line[0]:
            with _timed(searcher, budget, None):
                line = continuation(searcher, found)
        grades |= _implied(searcher, found)
    if grade and found.outcome:
        with _timed(searcher, budget, 5):
            nodes = budget.nodes if looks_solvable(searcher) else budget.nodes // _SLOWER_SOLVER
            length = distance(searcher, found.outcome, searcher.nodes + nodes)
    return Choice(
        tuple(map(searcher.sector, line)),
        found.outcome,
        expected_score(found.outcome, found.value / UNIT),
        {searcher.sector(cell): outcome for cell, outcome in grades.items()} if grade else None,
        length,
    )


def analyse(searcher: Searcher, budget: int, expected: int | None = None) -> Analysis:
    """The best move. Under a clock, `expected` is the budget that the time is likely to allow."""
    likeliest, choices = kernels.likeliest_move(searcher.address)
    if likeliest == NO_CELL:
        return Analysis(searcher.blank_cells()[0], Outcome.LOSS)  # every move is forbidden
    expected, safe, plan = expected or budget, NO_CELL, searcher.plan
    if looks_solvable(searcher):
        solution = solve(searcher, searcher.share(expected, plan.solver_share))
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
                solution = perfect(searcher, solution, searcher.share(expected, plan.shortening_share))
                return Analysis(solution.cell or likeliest, outcome)
    if choices == 1:  # only the outcome and the estimate are in question
        best = deepen(searcher, searcher.share(expected, plan.forced_share))
        if not best.outcome and abs(best.value) > plan.forced_proof_value:
            likely = Outcome.WIN if best.value > 0 else Outcome.LOSS
            proof = seek(searcher, likely, searcher.share(expected, plan.forced_proof_share))
            best = proof if proof.outcome else best
    else:
        best = deepen(searcher, searcher.share(budget, plan.improving_share) if safe else budget)
    cell = best.cell or likeliest
    if best.outcome is Outcome.WIN:
        moves = (searcher.blanks - (best.value - WON) + 1) // 2
        extra = min(searcher.share(expected, plan.shortening_share), budget)
        cell = perfect(searcher, Solution(Outcome.WIN, cell, moves), extra).cell
    elif safe and cell != safe:
        lost = searcher.play(cell) < 0 or find_win(searcher, searcher.mover, expected).result != NEVER
        searcher.undo()
        cell = safe if lost else cell
    return Analysis(cell, best.outcome, max(best.value, 0) if safe else best.value)


def continuation(searcher: Searcher, found: Analysis) -> list[int]:
    """The cells that are expected from here. A proven win is played out to its end."""
    line, cell, outcome = [], found.cell, found.outcome
    plan = searcher.plan
    budget = searcher.nodes * (100 + plan.continuation_percent) // 100 + plan.continuation_nodes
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


def _timed(searcher: Searcher, budget: Budget, percent: int | None) -> AbstractContextManager[None]:
    """A step that ends on the signal, or when it has had its share of the seconds, if it has one."""
    searcher.interrupt(False)
    seconds = budget.seconds * percent / 100 if budget.seconds and percent else None
    return budget.stop.watching(searcher.interrupt, seconds)


def _grades(searcher: Searcher, found: Analysis, played: int, nodes: int) -> dict[int, Outcome]:
    grades, limit = _implied(searcher, found), searcher.nodes + GRADING_BUDGETS * nodes
    if played and played not in grades:
        grade_blank(searcher, grades, played, searcher.nodes + nodes)
    grade_blanks(searcher, grades, limit)
    return grades


def _implied(searcher: Searcher, found: Analysis) -> dict[int, Outcome]:
    """The grades that follow from a position's outcome."""
    if not found.outcome:
        return {}
    return dict.fromkeys(
        searcher.blank_cells() if found.outcome is Outcome.LOSS else [found.cell], found.outcome
    )


def _revised(searcher: Searcher, found: Analysis, grades: dict[int, Outcome], nodes: int) -> Analysis:
    """An open answer, corrected by what grading has proven since."""
    winning, drawing, losing = (
        [cell for cell in grades if grades[cell] is outcome]
        for outcome in (Outcome.WIN, Outcome.DRAW, Outcome.LOSS)
    )
    unproven = [cell for cell in searcher.blank_cells() if cell not in grades]
    if winning or not unproven:
        cells = winning or drawing or [found.cell]
        cell = found.cell if found.cell in cells else cells[0]
        return Analysis(cell, grades[cell])
    if found.cell not in losing:
        return found
    with searcher.excluding(losing):
        best = deepen(searcher, searcher.nodes + max(nodes, searcher.plan.grading_nodes))
    if drawing and best.value <= 0:
        return Analysis(drawing[0], None)
    return Analysis(best.cell or unproven[0], best.outcome, best.value)
