"""The exact solver: the outcome of a position, from AND/OR proofs for either side."""

from typing import NamedTuple

from tictac.engine.memory.transpositions import FOREVER
from tictac.engine.search.compiled import kernels
from tictac.engine.search.compiled.and_or import NEVER, UNKNOWN
from tictac.engine.search.compiled.numbering import NO_CELL
from tictac.engine.search.compiled.shapes import FOUR, QUIET, THREE
from tictac.engine.search.searcher import Searcher
from tictac.rules import Outcome
from tictac.variants import ALTAIR, has_forbidden_moves


class Proof(NamedTuple):
    result: int  # as `and_or.prove` gives it
    cell: int  # the mover's best, or NO_CELL where any will do


class Solution(NamedTuple):
    outcome: Outcome | None = None
    cell: int = NO_CELL  # keeps the outcome, if it matters which; without one, it is proven not to lose
    moves: int = 0  # the winner's


def looks_solvable(searcher: Searcher) -> bool:
    """Whether so few blanks lie in a window, or lines are so long, that trying every move may end."""
    long_lines = searcher.k >= searcher.size - 1
    return long_lines or kernels.live_blanks(searcher.address) <= searcher.plan.solvable_blanks


def solve(searcher: Searcher, budget: int) -> Solution:
    attack = find_win(searcher, searcher.mover, searcher.share(budget, searcher.plan.own_win_share))
    if attack.result > 0:
        return Solution(Outcome.WIN, attack.cell, attack.result)
    defence = find_win(searcher, 1 - searcher.mover, budget)
    if defence.result > 0:
        return Solution(Outcome.LOSS, defence.cell, defence.result)
    if defence.result == UNKNOWN:
        return Solution()
    return Solution(Outcome.DRAW if attack.result == NEVER else None, defence.cell)


def find_win(searcher: Searcher, attacker: int, budget: int, fours_only: bool = False) -> Proof:
    """Whether the attacker can force a win, trying the narrowest attacks first."""
    plan = searcher.plan
    shares = {FOUR: plan.fours_share, THREE: plan.threes_share, QUIET: 100}
    for least in (FOUR,) if fours_only else _attacks(searcher):
        searcher.allow(searcher.share(budget, shares[least]))
        moves = 2
        while (proof := _prove(searcher, attacker, least, moves)).result == UNKNOWN:
            if searcher.exhausted or moves == FOREVER:
                break
            # With no threat and no quick win it is likely a draw, which only the full depth can show.
            to_the_end = moves >= (plan.quick_win if least == QUIET else searcher.blanks)
            moves = FOREVER if to_the_end else moves + 1 + moves // 6
        if proof.result > 0:
            break
    return proof


def perfect(searcher: Searcher, solution: Solution, budget: int) -> Solution:
    """Make a win as soon, or a loss as late, as the budget can show."""
    if solution.outcome not in (Outcome.WIN, Outcome.LOSS):
        return solution
    winning, (_, cell, moves) = solution.outcome is Outcome.WIN, solution
    attacker = searcher.mover if winning else 1 - searcher.mover
    for least in _attacks(searcher) if looks_solvable(searcher) else (FOUR, THREE):
        share = 100 if least == QUIET else searcher.plan.narrow_shortening_share
        searcher.allow(searcher.share(budget, share))
        while moves > 1 and (sooner := _prove(searcher, attacker, least, moves - 1)).result > 0:
            moves, cell = sooner
        if not winning and least == QUIET and moves > 1 and not searcher.exhausted:
            cell = sooner.cell  # the move that refutes any sooner win
    return Solution(solution.outcome, cell, moves)


def distance(searcher: Searcher, outcome: Outcome, budget: int) -> int | None:
    """The moves to the end under best play, if the budget finds a win and rules out any sooner one."""
    if outcome is Outcome.DRAW:
        return searcher.blanks
    attacker = searcher.mover ^ (outcome is Outcome.LOSS)
    # The solver would count one move too many for a side whose only blanks are forbidden.
    may_run_out = has_forbidden_moves(int(searcher.position["rule"]), ALTAIR + 1 - attacker)
    searcher.allow(budget)
    for length in range(1 + (outcome is Outcome.LOSS), searcher.blanks + 1, 2):
        if any(
            _prove(searcher, attacker, least, (length + 1) // 2).result > 0 for least in _attacks(searcher)
        ):
            return None if may_run_out and searcher.blanks - length < searcher.plan.few_blanks else length
        if searcher.exhausted:
            break
    return None


def _attacks(searcher: Searcher) -> tuple[int, ...]:
    """The least threat that each of the attacker's moves must make, for one attack after another."""
    return (QUIET,) if searcher.blanks <= searcher.plan.few_blanks else (FOUR, THREE, QUIET)


def _prove(searcher: Searcher, attacker: int, least: int, moves: int) -> Proof:
    return Proof(*kernels.prove_root(searcher.address, attacker, least, moves))
