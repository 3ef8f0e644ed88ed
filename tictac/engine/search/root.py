"""The `search` strategy under the `line` rules: prove what the budget allows, and estimate the rest."""

from typing import NamedTuple

from tictac.engine.board import Board
from tictac.engine.budget import GRADING_BUDGETS, LONGEST_GUESS, Budget, Choice, expected_score, reverse
from tictac.engine.cost import nodes_in
from tictac.engine.search.compiled import kernels
from tictac.engine.search.compiled.and_or import NEVER
from tictac.engine.search.compiled.evaluation import UNIT, WON
from tictac.engine.search.compiled.numbering import NO_CELL
from tictac.engine.search.deepening import deepen, seek
from tictac.engine.search.grading import grade_blanks
from tictac.engine.search.searcher import Searcher
from tictac.engine.search.solver import Solution, find_win, looks_solvable, perfect, solve
from tictac.engine.stopping import Stop
from tictac.rules import Outcome, Player


class Analysis(NamedTuple):
    cell: int
    outcome: Outcome | None
    value: int = 0  # an estimate, where the outcome is open
    solution: Solution | None = None  # if the outcome is the exact solver's


def search_line(board: Board, player: Player, budget: Budget, grade: bool) -> Choice:
    expected, stop = nodes_in(budget), budget.stop
    searcher = Searcher(board.tiles, board.k, board.rule, player, expected, table=budget.table)
    seconds = budget.seconds and budget.seconds / (2 if grade else 1)
    with stop.watching(searcher.interrupt, seconds):
        found = analyse(searcher, budget.nodes, expected)
    line = _continued(searcher, found, stop)
    grades, percent = {}, searcher.plan.second_choice_percent
    if grade:
        limit = searcher.nodes + GRADING_BUDGETS * budget.nodes
        with stop.watching(searcher.interrupt, seconds and seconds * (100 - percent) / 100):
            grades = grade_blanks(searcher, found.cell, found.outcome, limit)
        searcher.interrupt(False)
    if grade and not found.outcome:
        with stop.watching(searcher.interrupt, seconds and seconds * percent / 100):
            found = _revised(searcher, found, grades, expected * percent // 100)
        if found.outcome or found.cell != line[0]:
            line = _continued(searcher, found, stop)
        if found.outcome:
            proven = searcher.blank_cells() if found.outcome is Outcome.LOSS else [found.cell]
            grades |= dict.fromkeys(proven, found.outcome)
    return Choice(
        tuple(map(searcher.sector, line)),
        found.outcome,
        expected_score(found.outcome, found.value / UNIT),
        {searcher.sector(cell): outcome for cell, outcome in grades.items()},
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


def _continued(searcher: Searcher, found: Analysis, stop: Stop) -> list[int]:
    """The continuation, which goes on after the clock has run out."""
    searcher.interrupt(False)
    with stop.watching(searcher.interrupt):
        return continuation(searcher, found)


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
