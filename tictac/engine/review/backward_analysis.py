"""The review of a game too large for the tablebase: proofs from its last move backwards."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from tictac.engine.budget import reverse
from tictac.engine.search.compiled import kernels
from tictac.engine.search.compiled.evaluation import WON
from tictac.engine.search.compiled.numbering import NO_CELL
from tictac.engine.search.deepening import deepen, hasten, seek
from tictac.engine.search.grading import prove_outcome
from tictac.engine.search.root import Analysis, continuation
from tictac.engine.search.searcher import Searcher
from tictac.engine.search.solver import Solution, looks_solvable
from tictac.engine.stopping import Stop
from tictac.rules import Outcome, Player, Variant

_RANKS = {outcome: rank for rank, outcome in enumerate(Outcome)}


class GameReview(NamedTuple):
    """Moves count from 1, and outcomes are positions in `Outcome`. It suits JSON."""

    mistakes: list[tuple[int, int, int, int]]  # the move, a better sector, the outcome before, and after
    missed: list[tuple[int, int]]  # the move, and the sector that would have won
    lost_at: int = 0
    holds_out: int = 0
    continuation: Sequence[int] = ()


def review_game(
    size: int, k: int, variant: Variant, sectors: Sequence[int], nodes: int, stop: Stop
) -> GameReview:
    """Review a legal game, which has no moves after the deciding one."""
    searcher = Searcher(bytes(size * size), k, variant.rule, Player.X, nodes)
    cells = [searcher.cell(sector) for sector in sectors]
    for_defence = nodes * searcher.plan.defence_percent // 100
    with stop.watching(searcher.interrupt):
        ended = [searcher.play(cell) for cell in cells][-1]
        known = _prove_backwards(searcher, cells, ended, nodes - for_defence)
        review = GameReview(_mistakes(searcher, known), _missed_wins(searcher, cells, known))
        if not ended:
            return review
        first = len(cells)  # the earliest position from which on the winner is proven to win
        while first > 0 and known[first - 1].outcome is reverse(known[first].outcome):
            first -= 1
        lost_at = first or (1 if known[0].outcome is Outcome.LOSS else 2)
        for cell in cells[:lost_at]:
            searcher.play(cell)
        line = _winning_line(searcher, cells[lost_at:], known[lost_at:])
        searcher.undo()
        other = known[lost_at - 1].cell if first else NO_CELL
        if first and known[lost_at - 1].outcome is None:
            budget = max(nodes, searcher.nodes + max(for_defence, searcher.plan.continuation_nodes))
            other = _longer_defence(searcher, cells[lost_at - 1], len(line), budget)
    return review._replace(
        lost_at=lost_at,
        holds_out=other and searcher.sector(other),
        continuation=list(map(searcher.sector, line)),
    )


def _prove_backwards(searcher: Searcher, cells: list[int], ended: int, budget: int) -> list[Solution]:
    """What is proven of the position after each number of moves, for its mover. Takes all moves back."""
    share = budget * searcher.plan.held_back_percent // 100 // len(cells)
    if ended:
        known = [Solution(Outcome.LOSS if ended > 0 else Outcome.WIN)]
    else:
        known = [prove_outcome(searcher, searcher.share(budget, searcher.plan.unfinished_share))]
    for turn in reversed(range(len(cells))):
        searcher.undo()
        played = reverse(known[-1].outcome)
        spare = max(budget - turn * share, searcher.nodes + share)
        fair = searcher.nodes + max((budget - searcher.nodes) // (turn + 1), share)
        if played is Outcome.WIN:
            found = Solution(played, cells[turn])
        elif looks_solvable(searcher):
            found = prove_outcome(searcher, spare if played else fair)
        elif not (found := prove_outcome(searcher, fair, Outcome.WIN)).outcome and played is Outcome.LOSS:
            found = prove_outcome(searcher, spare, Outcome.LOSS)
        known.append(found)
    known.reverse()
    # A proof also holds for what was then played, though the search there may have had too few nodes.
    for turn, cell in enumerate(cells):
        outcome = known[turn].outcome
        if not known[turn + 1].outcome and (outcome is Outcome.LOSS or known[turn].cell == cell):
            known[turn + 1] = Solution(reverse(outcome))
    return known


def _mistakes(searcher: Searcher, known: list[Solution]) -> list[tuple[int, int, int, int]]:
    return [
        (move, searcher.sector(before.cell), _RANKS[before.outcome], _RANKS[kept])
        for move, (before, after) in enumerate(pairwise(known), 1)
        if before.outcome
        and (kept := reverse(after.outcome))
        and _RANKS[kept] < _RANKS[before.outcome]
        and before.cell
    ]


def _missed_wins(searcher: Searcher, cells: list[int], known: list[Solution]) -> list[tuple[int, int]]:
    """The moves with a proven win before them, and none after them or at the mover's next turn."""
    missed = []
    for turn, before in enumerate(known[: len(cells)]):
        after, later = known[turn + 1].outcome, known[turn + 2].outcome if turn + 1 < len(cells) else None
        kept = after is Outcome.LOSS or (after is None and later is Outcome.WIN)
        if before.outcome is Outcome.WIN and before.cell and not kept:
            missed.append((turn + 1, searcher.sector(before.cell)))
    return missed


def _winning_line(searcher: Searcher, cells: list[int], known: list[Solution]) -> list[int]:
    """A win from here as the proofs have it. Where the table has lost part of one, the game's own moves."""
    if not cells:
        return []
    first = Analysis(known[0].cell or cells[0], Outcome.WIN, solution=known[0] if known[0].moves else None)
    line = continuation(searcher, first)
    ended = [searcher.play(cell) for cell in line][-1]
    for _ in line:
        searcher.undo()
    return line if ended else cells


def _longer_defence(searcher: Searcher, played: int, length: int, budget: int) -> int:
    """A cell that outlasts the one played, after which the game is lost in `length` moves; or NO_CELL.

    Either no win is found against it, or the soonest that is found comes later.
    """
    # The attempt to prove this position lost has failed on one move, which has so borne the deepest attack.
    cell = kernels.remembered_move(searcher.address, 0)
    if cell in (NO_CELL, played):
        with searcher.excluding([played]):
            cell = deepen(searcher, searcher.share(budget, searcher.plan.candidate_share)).cell
    if cell == NO_CELL:
        return NO_CELL
    searcher.play(cell)
    win = seek(searcher, Outcome.WIN, budget)
    as_soon = (
        win.outcome is Outcome.WIN and hasten(searcher, win, budget).value >= WON + searcher.blanks - length
    )
    searcher.undo()
    return NO_CELL if as_soon else cell
