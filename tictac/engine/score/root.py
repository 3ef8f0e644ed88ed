"""From the search for points to a tile, an outcome and each blank's grade."""

from tictac.engine.board import Board
from tictac.engine.budget import GRADING_BUDGETS, LONGEST_GUESS, Budget, Choice, expected_score, reverse
from tictac.engine.cost import nodes_in
from tictac.engine.memory import transpositions
from tictac.engine.memory.structs import allocate
from tictac.engine.score.position import empty_position, owners_of
from tictac.engine.score.search import POINT, ScoreSearch, search_points
from tictac.engine.tiles import BLANK, OPPONENT
from tictac.rules import Outcome, Player, Status


def search_score(board: Board, player: Player, budget: Budget, grade: bool) -> Choice:
    if not grade:
        return _search(board, player, budget)
    blanks, seconds = board.blanks(), budget.seconds and budget.seconds / 2
    choice = _search(board, player, budget._replace(seconds=seconds))
    if choice.outcome is Outcome.LOSS:
        return choice._replace(grades={cell + 1: Outcome.LOSS for cell in blanks}, distance=len(blanks))
    nodes = min(GRADING_BUDGETS * budget.nodes // len(blanks) + 1, budget.nodes)
    share = Budget(nodes, seconds and seconds / len(blanks), budget.stop)
    tried = {cell + 1: _try(board, player, cell, share) for cell in blanks}
    grades = {sector: each.outcome for sector, each in tried.items() if each.outcome}
    sector, complete = choice.continuation[0], len(grades) == len(blanks)
    if choice.outcome:
        grades[sector] = choice.outcome
    elif complete or grades.get(sector) is Outcome.LOSS or Outcome.WIN in grades.values():
        choice = tried[max(tried, key=lambda each: (tried[each].estimate, each == sector))]
        if choice.outcome is Outcome.DRAW and not complete:  # an open blank may yet win
            choice = choice._replace(outcome=None)
    return choice._replace(grades=grades, distance=len(blanks) if choice.outcome else None)


def _try(board: Board, player: Player, cell: int, budget: Budget) -> Choice:
    """What playing this cell comes to."""
    after = board.after(cell, player)
    status, winner = after.result()
    if status is not Status.MOVE:
        outcome = Outcome.DRAW if winner is None else Outcome.WIN if winner is player else Outcome.LOSS
        return Choice((cell + 1,), outcome, expected_score(outcome))
    reply = _search(after, OPPONENT[player], budget)
    line = (cell + 1, *reply.continuation)[:LONGEST_GUESS]
    return Choice(line, reverse(reply.outcome), 100 - (reply.estimate or 0))


def _search(board: Board, player: Player, budget: Budget) -> Choice:
    search = allocate(ScoreSearch)
    search["position"], search["limit"] = empty_position(board.size), budget.nodes
    # This search stores most of its nodes, unlike the one for lines.
    _memory = transpositions.attach(search["table"], board.tiles.count(BLANK) + 2, 4 * nodes_in(budget))
    with budget.stop.watching(lambda: search.__setitem__("interrupted", True), budget.seconds):
        length, gain, least, most = search_points(search, owners_of(board.tiles, player), LONGEST_GUESS)
    lead, outcome = (board.points(player) - board.points(OPPONENT[player])) * POINT, None
    if lead + least > 0 or lead + most < 0:
        outcome = Outcome.WIN if lead + least > 0 else Outcome.LOSS
    elif least == most:
        outcome = Outcome.DRAW
    line = tuple((search["line"][:length] + 1).tolist())
    return Choice(line, outcome, expected_score(outcome, (lead + gain) / POINT))
