"""Games and answers in words, which the terminal and SVG share."""

from collections.abc import Iterator, Sequence

from tictac.engine.answer import Answer
from tictac.engine.squares import MIN_LETTERED_SIZE, square_name
from tictac.records import MistakeRecord, MoveRecord, VerdictRecord
from tictac.rules import MIN_SIZE, Grade, MistakeKind, Side, Status, Termination, Verdict
from tictac.wording import plural

STATUS_WORDS = {Status.DRAW: "Draw", Status.GAME_OVER: "Game Over"}

_SECTORS_TOLD = 12
# How a record says that its game ended: where it names the loser, and where it does not.
_ENDINGS = {
    Termination.RESIGNED: ("{} resigns", "it ends by resignation"),
    Termination.TIME: ("{} loses on time", "it ends on time"),
    Termination.ILLEGAL: ("{} loses by an illegal move", "it ends with an illegal move"),
    Termination.CRASH: ("{} loses by a crash", "it ends with a crash"),
    Termination.ADJUDICATED: ("{} loses by adjudication", "it ends by adjudication"),
}
_GRADES = {
    Grade.BEST: "keeps the outcome",
    Grade.MISTAKE: "is a proven mistake",
    Grade.ILLEGAL: "is illegal",
    Grade.OPEN: "is proven neither right nor wrong",
}


def side_of(move: int) -> Side:
    return Side.ALTAIR if move % 2 else Side.EZIO


def squares(sectors: Sequence[int], size: int) -> str:
    """The first few by name, and how many more there are."""
    names = (square_name(each, size) for each in sectors[:_SECTORS_TOLD])
    untold = len(sectors) - _SECTORS_TOLD
    return " ".join(names) + f" and {untold} more" * (untold > 0)


def ending(game: VerdictRecord, winning_line: Sequence[int], forbidden: str | None) -> str:
    """How a game ended on the field and, if it did not, what its record says."""
    if forbidden:
        return f"{game.verdict} wins at move {game.decided_at}: Altair's {forbidden} is forbidden"
    if game.decided_at:
        line = " ".join(square_name(sector, game.size) for sector in winning_line)
        noun = "sectors " * (game.size < MIN_LETTERED_SIZE)
        return f"{game.verdict} wins at move {game.decided_at} with {noun}{line}"
    told = f"{game.verdict}: no {game.k} in a line after {plural(game.length, 'move')}"
    if game.verdict is not Verdict.UNFINISHED:
        return told
    named, unnamed = _ENDINGS.get(game.termination or Termination.LINE, ("the record says that {} loses", ""))
    if game.claimed in (Verdict.ALTAIR, Verdict.EZIO):
        return f"{told}; {named.format(Side.EZIO if game.claimed is Verdict.ALTAIR else Side.ALTAIR)}"
    claim = "the record calls it a draw" * (game.claimed is Verdict.STALE)
    return "; ".join(filter(None, (told, unnamed, claim)))


def about_mistake(mistake: MistakeRecord, size: int) -> str:
    move = f"{mistake.side}'s {square_name(mistake.played, size)}"
    better = square_name(mistake.better, size) if mistake.better else ""
    if mistake.kind is MistakeKind.MISSED_WIN:
        return f"{move} misses a win with {better}"
    if mistake.kind is MistakeKind.LOSING:
        return f"{move} loses by force" + f"; {better} should hold out longer" * bool(better)
    change = f"turns a {mistake.outcome_before} into a {mistake.outcome_after}"
    return f"{move} {change}" + f"; {better} was better" * bool(better)


def about_answer(answer: Answer | MoveRecord) -> Iterator[str]:
    """The tile or the game's end, and then whatever else was found, a line for each."""
    size = answer.size
    if answer.sector:
        row_and_col = f"row {answer.row}, col {answer.col}"
        place = f"{row_and_col} (sector {answer.sector})"
        if size >= MIN_LETTERED_SIZE:
            place = f"{square_name(answer.sector, size)} ({row_and_col}, sector {answer.sector})"
        proof = f"a proven {answer.outcome}" if answer.outcome else "outcome not proven"
        proof += f", estimate {answer.estimate}%" * (not answer.outcome and answer.estimate is not None)
        yield f"{answer.player} plays {place}: {proof}"
    else:
        yield STATUS_WORDS[answer.status] + (f": {answer.winner} has won" if answer.winner else "")
    if answer.continuation and size > MIN_SIZE and len(answer.continuation) > 1:
        yield f"expected: {squares(answer.continuation, size)}"
    if answer.best:
        yield f"best: {squares(answer.best, size)}"
    if answer.grade:
        played = square_name(answer.played, size) if answer.played else "no tile of the board"
        yield f"played: {played}, which {_GRADES[answer.grade]}"
    if answer.distance:
        yield f"best play ends the game in {plural(answer.distance, 'move')}"
    if answer.difficulty is not None:
        yield f"{answer.difficulty:.0%} of the legal moves are mistakes"
