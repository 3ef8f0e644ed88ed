"""Chooses among the layouts of bare numbers. Where two do equally well, the plainer wins."""

from itertools import pairwise
from operator import attrgetter

from tictac.formats import evidence
from tictac.formats.batching import segments_of
from tictac.formats.drafts import needs_base
from tictac.formats.evidence import Game
from tictac.formats.plain.framing import as_game
from tictac.formats.plain.survey import Survey
from tictac.formats.plain.trials import Trial, Trials
from tictac.formats.records import FROM_ZERO, BrokenInput, Reading
from tictac.formats.spelling import SIZES
from tictac.options import Options
from tictac.rules import MAX_SIZE, MIN_K, MIN_SIZE


def best_trial(trials: Trials, options: Options) -> Trial:
    if options.layout:
        return _as_told(trials, options)
    if _alternates(trials):
        return trials.size_then_moves(wrapped=False)
    best = trials.one_line()
    if trials.lone_numbers:
        two_line = trials.size_then_moves(wrapped=False)
        mostly_sized = 3 * len(trials.lone_numbers) > len(trials.rows) and not best.skipped_line
        candidates = [two_line, best] if mostly_sized else [best, two_line]
        row_under_row = any(len(top.tokens) > 1 < len(below.tokens) for top, below in pairwise(trials.rows))
        if row_under_row or len(trials.rows) == 3:
            candidates.append(trials.size_then_moves(wrapped=True))
        best = max(candidates, key=attrgetter("score"))
    if (size := options.size or _stated_size(trials)) and not _has_size_lines(trials, best, size):
        moves = trials.moves(size)
        if _fits_given_size(moves, best) if options.size else moves.score > best.score:
            best = moves
    if best.legal_share < 0.6 or 2 * best.finished <= len(best.games):
        streamed = trials.streamed()
        best = streamed if _is_stream(trials, streamed, best) else best
    return best


def reading_of(trial: Trial, survey: Survey, options: Options) -> Reading:
    base = evidence.infer_base(trial.games) if options.base is None else options.base
    if base is None:
        raise needs_base()
    notes = [*survey.notes, trial.note, FROM_ZERO if base == 0 and options.base is None else ""]
    records = trial.read(survey.text.from_line(trial.skipped_line + 1))
    return Reading(trial.layout, tuple(filter(None, notes)), segments_of(records, base))


def refuse_moves_only(trials: Trials, best: Trial) -> None:
    """Lines of moves only often pass for unfinished games on a large field, so ask for their size."""
    games = _as_moves(trials)
    if best.layout != "one-line" or not games or 20 * best.size_proofs > len(games):
        return
    size = evidence.infer_size(games, trials.k)
    moves = trials.moves(size or MAX_SIZE)
    full = sum(evidence.size_if_full(game) is not None for game in games)
    finished = max(moves.finished if size else 0, full)
    all_classic = {game.size for game in best.games} == {MIN_SIZE}
    end_better = (
        2 * finished >= len(games) and (finished > best.finished or len(games) == 1) and not all_classic
    )
    fail_as_sized = best.legal_share < (0.9 if size else 0.5) and 2 * best.finished < len(games)
    if end_better or (len(games) > 2 and fail_as_sized and moves.legal_share >= 0.8):
        raise _needs_size(size)


def refuse_extra_number(trials: Trials, best: Trial) -> None:
    """k or the number of moves, written after the size, would pass for a first move."""
    if best.layout == "stream":
        return
    games = [as_game(row.tokens, trials.k) for row in trials.rows]
    if best.layout == "one-line" and _open_with_k(games):
        raise _extra_number()
    if best.is_convincing:
        return
    count_first = len(games) > 2 and all(game.size == len(game.moves) > 4 for game in games)
    if count_first and not best.finished and evidence.infer_size([game.moves for game in games], trials.k):
        problem = "each line's first number seems to count its moves"
        raise BrokenInput("unknown_layout", f"{problem}; remove it, or give --layout to read it as the size")
    counted = {game.moves[0] for game in games if game.moves and game.moves[0] == len(game.moves) - 1}
    counts = sum(game.moves[:1] == [len(game.moves) - 1] for game in games)
    headed = sum(
        len(top.moves) == 1 and evidence.on_time(Game(top.size, [below.size, *below.moves], top.moves[0]))
        for top, below in pairwise(games)
    )
    if (len(counted) > 1 and counts >= max(3, 0.9 * len(games))) or (headed and 3 * headed >= len(games)):
        raise _extra_number()


def _open_with_k(games: list[Game]) -> bool:
    """Whether all games start with one number, and either play it again or end on time with it as k."""
    openings = {tuple(game.moves[:1]) for game in games}
    if len({tuple(game.moves) for game in games}) < 5 or len(openings) > 1 or not games[0].moves:
        return False
    k = games[0].moves[0]
    rest = [Game(game.size, game.moves[1:], k) for game in games if MIN_K <= k <= game.size]
    timely = [game for game in rest if evidence.on_time(game)]
    repeating = {tuple(game.moves) for game in timely if k in game.moves}
    return len(timely) >= 0.9 * len(games) and (len(repeating) > 1 or all(k < game.size for game in rest))


def _as_told(trials: Trials, options: Options) -> Trial:
    if options.layout == "moves":
        if not (size := options.size or _stated_size(trials)):
            raise _needs_size(None)
        return trials.moves(size)
    if options.layout == "stream":
        return trials.streamed()
    if options.layout == "one-line":
        return trials.one_line()
    return trials.size_then_moves(wrapped=options.layout == "wrapped")


def _alternates(trials: Trials) -> bool:
    """A number, then a line of several, again and again: two-line games, however few of them are legal."""
    lone = [len(row.tokens) == 1 for row in trials.rows]
    sized = 2 * sum(number in SIZES for number in trials.lone_numbers) >= len(trials.lone_numbers)
    return len(lone) >= 4 and all(lone[::2]) and not any(lone[1::2]) and sized


def _stated_size(trials: Trials) -> int | None:
    """A size on the first line that serves all lines below, if their moves bear it out."""
    size = SIZES.get(trials.first_number or "")
    more_size_lines = 3 * len(trials.lone_numbers) > max(len(trials.rows), 3)
    if not size or more_size_lines or trials.lone_numbers.count(str(size)) > 1:
        return None
    if all(len(row.tokens) <= size for row in trials.rows):  # the rows of wrapped games
        return None
    return size if size == evidence.infer_size(_as_moves(trials), trials.k) else None


def _has_size_lines(trials: Trials, best: Trial, size: int) -> bool:
    """Read as moves only, each size line would be a game of one move."""
    sizes = [number for number in trials.lone_numbers if number in SIZES]
    if best.layout == "one-line" or best.legal_share <= 0.5:
        return False
    if len(sizes) == 1:
        return len(best.games) == 1 and sizes == [str(size)]
    return sizes.count(str(size)) >= 0.8 * len(sizes) or 2 * best.finished > len(best.games) <= len(sizes)


def _fits_given_size(moves: Trial, sized: Trial) -> bool:
    """`--size` may be meant for other files of the same submission."""
    return sized.layout != "one-line" or (
        sized.finished <= moves.finished and sized.size_proofs <= moves.legal
    )


def _is_stream(trials: Trials, streamed: Trial, other: Trial) -> bool:
    if streamed.score <= other.score or streamed.legal_share < 0.5:
        return False
    if len(trials.lone_numbers) == len(trials.rows) > 2:
        return True
    if other.layout != "one-line" and other.finished:
        return False
    if len(trials.rows) <= 1:
        return streamed.finished > 1 or bool(streamed.note and streamed.finished)
    sure = streamed.finished > 2 or any(map(evidence.is_full, streamed.games))
    better = streamed.score > 1.5 * other.score and (other.legal_share < 0.6 or streamed.legal_share == 1)
    return sure and better and streamed.legal_share >= 0.7


def _as_moves(trials: Trials) -> list[list[int]]:
    return [as_game(["", *row.tokens]).moves for row in trials.rows if len(row.tokens) > 1]


def _extra_number() -> BrokenInput:
    problem = "a second number follows each size, perhaps k or a count of moves"
    return BrokenInput("unknown_layout", f"{problem}; remove it, or give --layout to read it as a move")


def _needs_size(size: int | None) -> BrokenInput:
    hint = f"--size {size}" if size else "--size with the field's size"
    return BrokenInput("needs_size", f"the lines seem to hold moves without a size; give {hint}")
