"""The review of a game too large for the tablebase: a search of each position, from the last one backwards.

They share one table, so that each search knows what came of the move that was played.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from tictac.engine.budget import REVIEW_BUDGETS, expected_score, reverse
from tictac.engine.search.compiled import kernels
from tictac.engine.search.compiled.evaluation import UNIT, WON
from tictac.engine.search.compiled.numbering import NO_CELL
from tictac.engine.search.deepening import deepen, examine, hasten, seek
from tictac.engine.search.grading import prove_outcome
from tictac.engine.search.root import Analysis, continuation
from tictac.engine.search.searcher import Searcher
from tictac.engine.search.solver import looks_solvable
from tictac.engine.stopping import Stop
from tictac.records import MISTAKES
from tictac.rules import Outcome, Player, Variant

# How the budget is spent, in percent. `benchmarks.engine.reviewing` measures the effect.
_HELD_BACK = 25  # in equal shares, so that a hard position cannot hide earlier slips
_LAST_POSITION = 40  # of a game that stops early
_CALM = 15  # of what a position may take, after which it goes on only if a proof may be near
_DEFENCE = 4  # to test a move that may hold out longer

_encoded = MISTAKES.fields["outcome_before"].encode


class GameToReview(NamedTuple):
    """A legal game, which has no moves after the deciding one."""

    size: int
    k: int
    variant: Variant
    sectors: Sequence[int]
    loser: int | None = None  # 0 for Altair and 1 for Ezio: on the field, or else as the record claims
    book: int = 0


class GameReview(NamedTuple):
    """It suits JSON. Moves count from 1, and 0 is null."""

    mistakes: list[tuple[int, int, int, int]]  # the move, a better sector, and the outcomes as stored
    estimates: list[int]  # Altair's share in percent, before the first move and after each
    oversights: list[int]  # the moves that passed over a line, or needlessly let the opponent make one
    lost_at: int
    continuation: list[int]


def review_game(game: GameToReview, nodes: int, stop: Stop) -> GameReview:
    """Spends up to `REVIEW_BUDGETS` times the nodes. Moves of the book may be among the mistakes."""
    budget = REVIEW_BUDGETS * nodes
    searcher = Searcher(bytes(game.size**2), game.k, game.variant.rule, Player.X, budget)
    cells = [searcher.cell(sector) for sector in game.sectors]
    with stop.watching(searcher.interrupt):
        oversights = _oversights(searcher, cells)
        known = _analyse_backwards(searcher, cells, game.book, budget * (100 - _DEFENCE) // 100)
        slips, line = dict(_slips(known)), []
        if lost_at := _lost_at(known, game.loser):
            for cell in cells[:lost_at]:
                searcher.play(cell)
            line = _winning_line(searcher, cells[lost_at:], known[lost_at:])
            searcher.undo()
            if not known[lost_at - 1].outcome:
                nodes = max(budget * _DEFENCE // 100, searcher.plan.continuation_nodes)
                candidate, played = known[lost_at - 1].cell, cells[lost_at - 1]
                slips[lost_at] = _longer_defence(searcher, candidate, played, len(line), nodes)
            elif known[lost_at - 1].outcome is not Outcome.LOSS:
                slips.setdefault(lost_at, NO_CELL)
    shares = [expected_score(each.outcome, each.value / UNIT) for each in known]
    return GameReview(
        mistakes=[
            (
                move,
                better and searcher.sector(better),
                _encoded(known[move - 1].outcome),
                _encoded(reverse(known[move].outcome)),
            )
            for move, better in sorted(slips.items())
        ],
        estimates=[100 - share if turn % 2 else share for turn, share in enumerate(shares)],
        oversights=oversights,
        lost_at=lost_at,
        continuation=list(map(searcher.sector, line)),
    )


def _oversights(searcher: Searcher, cells: list[int]) -> list[int]:
    found = []
    for move, cell in enumerate(cells, 1):
        likeliest = kernels.likeliest_move(searcher.address)[0]
        if likeliest and _at_once(searcher, cell) < _at_once(searcher, likeliest):
            found.append(move)
        searcher.play(cell)
    for _ in cells:
        searcher.undo()
    return found


def _at_once(searcher: Searcher, cell: int) -> int:
    """1 if the move wins, -1 if it is forbidden or the reply wins, and else 0."""
    result = searcher.play(cell)
    if not result and (reply := kernels.likeliest_move(searcher.address)[0]):
        result = -max(searcher.play(reply), 0)
        searcher.undo()
    searcher.undo()
    return result


def _analyse_backwards(searcher: Searcher, cells: list[int], book: int, budget: int) -> list[Analysis]:
    """What is found of the position after each number of moves, for its mover."""
    share = budget * _HELD_BACK // 100 // max(len(cells) - book, 1)
    if ended := sum(map(searcher.play, cells)):
        known = [Analysis(NO_CELL, Outcome.LOSS if ended > 0 else Outcome.WIN)]
    else:
        known = [_analyse(searcher, searcher.share(budget, _LAST_POSITION))]
    for turn in reversed(range(len(cells))):
        searcher.undo()
        played, waiting = reverse(known[-1].outcome), max(turn - book, 0)
        spare = max(budget - searcher.nodes - waiting * share, share)
        if played is Outcome.WIN:
            _remember_win(searcher, cells[turn], searcher.nodes + share)
            known.append(Analysis(cells[turn], played))
        elif played:  # only a proof here can tell whether that move was to blame
            known.append(_analyse(searcher, searcher.nodes + spare))
        elif turn >= book:
            known.append(_analyse(searcher, searcher.nodes + max(spare // (waiting + 1), share)))
        else:
            known.append(Analysis(NO_CELL, None))
    known.reverse()
    # A proof also holds for what was then played, though the search there may have had too few nodes.
    for turn, cell in enumerate(cells):
        outcome = known[turn].outcome
        if outcome and not known[turn + 1].outcome and (outcome is Outcome.LOSS or known[turn].cell == cell):
            known[turn + 1] = Analysis(NO_CELL, reverse(outcome))
    return known


def _analyse(searcher: Searcher, budget: int) -> Analysis:
    """The mover's outcome if the budget can prove it, or else an estimate."""
    if looks_solvable(searcher):
        solution = prove_outcome(searcher, searcher.share(budget, searcher.plan.solver_share))
        if solution.outcome:
            return Analysis(solution.cell, solution.outcome, solution=solution if solution.moves else None)
    best = examine(searcher, searcher.share(budget, _CALM), budget)
    return Analysis(best.cell, best.outcome, best.value)


def _remember_win(searcher: Searcher, cell: int, budget: int) -> None:
    """Put a move that is known to win into the table, as the search might never have tried it."""
    if not looks_solvable(searcher):
        with searcher.excluding([other for other in searcher.blank_cells() if other != cell]):
            seek(searcher, Outcome.WIN, budget)


def _slips(known: list[Analysis]) -> Iterator[tuple[int, int]]:
    """The moves that worsened a proven outcome or passed over a proven win, each with a better cell."""
    outcomes = [each.outcome for each in known] + [None]
    for move, before in enumerate(known[:-1], 1):
        if after := reverse(outcomes[move]):
            slipped = before.outcome is not None and _encoded(after) < _encoded(before.outcome)
        else:  # a win that is there again at the mover's next turn was most likely never gone
            slipped = before.outcome is Outcome.WIN and outcomes[move + 1] is not Outcome.WIN
        if slipped and before.cell:
            yield move, before.cell


def _lost_at(known: list[Analysis], loser: int | None) -> int:
    """The loser's first move after which every position is a proven loss, or 0."""
    if loser is None:
        return 0
    first = len(known)
    while first and known[first - 1].outcome is (Outcome.LOSS if (first - 1) % 2 == loser else Outcome.WIN):
        first -= 1
    lost_at = first + ((first - 1) % 2 != loser) if first else 1 + loser
    return lost_at if lost_at < len(known) else 0


def _winning_line(searcher: Searcher, cells: list[int], known: list[Analysis]) -> list[int]:
    """A win from here as the proofs have it. Where the table has lost part of one, the game's moves lead."""
    line: list[int] = []
    followed = 0
    for found in known:
        if found.cell and _ends_the_game(searcher, proof := continuation(searcher, found)):
            line = cells[:followed] + proof
            break
        if followed < len(cells):
            followed += 1
            line = cells if searcher.play(cells[followed - 1]) else []
    for _ in range(followed):
        searcher.undo()
    return line


def _ends_the_game(searcher: Searcher, line: list[int]) -> bool:
    ended = sum(map(searcher.play, line))
    for _ in line:
        searcher.undo()
    return ended != 0


def _longer_defence(searcher: Searcher, cell: int, played: int, length: int, nodes: int) -> int:
    """A cell that outlasts the one played, after which the game is lost in `length` moves; or NO_CELL.

    It is `cell` if that is another. Either no win is found against it, or the soonest that is comes later.
    """
    budget = searcher.nodes + nodes
    if cell in (NO_CELL, played):
        with searcher.excluding([played]):
            cell = deepen(searcher, searcher.share(budget, _CALM)).cell
    if cell == NO_CELL:
        return NO_CELL
    searcher.play(cell)
    win = seek(searcher, Outcome.WIN, budget)
    as_soon = (
        win.outcome is Outcome.WIN and hasten(searcher, win, budget).value >= WON + searcher.blanks - length
    )
    searcher.undo()
    return NO_CELL if as_soon else cell
