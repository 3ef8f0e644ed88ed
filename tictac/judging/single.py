"""The judge for one game. It needs no compiler, and it words the reason of every illegal game."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from operator import index

from tictac import variants
from tictac.errors import InvalidRecord, quoted
from tictac.options import parse_word
from tictac.records import Record
from tictac.rules import MAX_SIZE, MIN_K, MIN_SIZE, Variant, Verdict
from tictac.variants import ALTAIR, EZIO, NOTHING, WALL, WIN

FOUL_NAMES = {
    variants.DOUBLE_FOUR: "double-four",
    variants.DOUBLE_THREE: "double-three",
    variants.OVERLINE: "overline",
}


@dataclass(slots=True)
class Judgement(Record):
    """A game's result."""

    size: int
    k: int
    verdict: Verdict
    decided_at: int | None
    length: int
    opening: int | None  # None only for a stored game that was never played
    winning_line: tuple[int, ...]  # its sectors; empty unless a line won
    variant: Variant = Variant.FREESTYLE
    forbidden: str | None = None  # why the deciding move lost: double-three, double-four or overline


def judge(size: int, moves: Iterable[int], k: int | None = None, variant: str | None = None) -> Judgement:
    """Judge a game of sectors counted from 1, in which `k` in a line wins as the `variant` says.

    Raises InvalidRecord if the game is illegal, also where the fault comes after the win.
    """
    rule = parse_word("variant", variant, Variant) or Variant.FREESTYLE
    size = _whole(size, "bad_size", "the size")
    k = rule.usual_k(size) if k is None else _whole(k, "bad_k", "k")
    sectors = [_whole(move, "not_a_number", "a move") for move in moves]
    check_game(size, sectors, k, variant=rule)
    decided_at, outcome, line = replay(size, sectors, k, rule)
    verdict = verdict_of(decided_at, outcome, len(sectors) == size * size)
    forbidden = FOUL_NAMES.get(outcome)
    return Judgement(size, k, verdict, decided_at or None, len(sectors), sectors[0], line, rule, forbidden)


def judge_unplayed(size: int, k: int | None = None, variant: str | None = None) -> Judgement:
    """The judgement of a game that was decided before its first move, as by a forfeit.

    Raises InvalidRecord for a size or a k that no game may have.
    """
    return replace(judge(size, [1], k, variant), length=0, opening=None)


def usual_k(size: int, variant: str | None) -> int:
    """The k of a game that states none, and perhaps no variant either."""
    return (parse_word("variant", variant, Variant) or Variant.FREESTYLE).usual_k(size)


def replay(
    size: int, sectors: Sequence[int], k: int, variant: Variant = Variant.FREESTYLE
) -> tuple[int, int, tuple[int, ...]]:
    """Play a legal game. Return the deciding move or 0, what that move brought about, and a winning line."""
    walls, cells = empty_field(size)
    field, stride, rule = bytearray(walls), size + 1, variant.rule
    earliest = 2 * k - 1  # no line comes sooner, and no forbidden shape has fewer stones than a line
    for move, sector in enumerate(sectors, 1):
        cell = cells[sector - 1]
        field[cell] = ALTAIR if move % 2 else EZIO
        if move >= earliest and (outcome := variants.outcome(field, stride, cell, k, rule)):
            if outcome != WIN:
                return move, outcome, ()
            step = variants.winning_step(field, stride, cell, k, rule)
            before, after = variants.ends(field, cell, step)
            return move, WIN, tuple([at - at // stride - size for at in range(before + step, after, step)])
    return 0, NOTHING, ()


def verdict_of(decided_at: int, outcome: int, is_full: bool) -> Verdict:
    """The verdict of a game, from what `replay` returns and whether its field is full."""
    if not decided_at:
        return Verdict.STALE if is_full else Verdict.UNFINISHED
    return Verdict.ALTAIR if outcome == WIN and decided_at % 2 else Verdict.EZIO


def ends_in_a_line(size: int, sectors: Sequence[int], k: int) -> bool:
    """Whether the last move of a legal game lies in a run of `k` or more. It is quicker than `replay`."""
    walls, cells = empty_field(size)
    field = bytearray(walls)
    for sector in sectors[::-2]:
        field[cells[sector - 1]] = ALTAIR
    return bool(variants.winning_step(field, size + 1, cells[sectors[-1] - 1], k, variants.ANY_RUN))


def check_only_k(variant: Variant, size: int, k: int) -> None:
    """Raise InvalidRecord if the variant cannot be played with this k on such a field."""
    if (only := variant.only_k) and size < only:
        raise InvalidRecord("bad_k", f"{variant} needs {only} in a row, for which {size}×{size} is too small")
    if only and k != only:
        raise InvalidRecord("bad_k", f"k is {k}, but {variant} is played with k = {only} only")


def check_game(size: int, moves: list[int], k: int, base: int = 1, variant: str | None = None) -> None:
    """Raise InvalidRecord for the first fault, quoting sectors as written: counted from `base`."""
    if not MIN_SIZE <= size <= MAX_SIZE:
        raise InvalidRecord(
            "bad_size", f"the size is {quoted(size)}, but must be from {MIN_SIZE} to {MAX_SIZE}"
        )
    field = f"a {size}×{size} field"
    if not MIN_K <= k <= size:
        raise InvalidRecord("bad_k", f"k is {quoted(k)}, but must be from {MIN_K} to {size} on {field}")
    if variant:
        check_only_k(Variant(variant), size, k)
    if not moves:
        raise InvalidRecord("no_moves", f"the size {size} is followed by no moves")
    area = size * size
    if len(moves) > area:
        raise InvalidRecord("too_many_moves", f"{len(moves)} moves are too many: {field} has {area} sectors")
    taken_at: dict[int, int] = {}
    for move, sector in enumerate(moves, 1):
        if not base <= sector < area + base:
            limits = f"{field} has {base} to {area + base - 1}"
            reason = f"move {move} is sector {quoted(sector)}, out of range: {limits}"
            raise InvalidRecord("sector_out_of_range", reason)
        if taken_at.setdefault(sector, move) != move:
            reason = f"move {move} repeats sector {sector}, taken at move {taken_at[sector]}"
            raise InvalidRecord("repeated_sector", reason)


def _whole(value: int, code: str, what: str) -> int:
    if isinstance(value, bool) or not hasattr(value, "__index__"):
        raise InvalidRecord(code, f"{what} is {quoted(value)}, which is not a whole number")
    return index(value)


@cache
def empty_field(size: int) -> tuple[bytes, list[int]]:
    """A field as `tictac.variants` takes it, and each sector's cell. Rows share the wall between them."""
    stride = size + 1
    cells = [(row + 1) * stride + col + 1 for row in range(size) for col in range(size)]
    field = bytearray([WALL]) * ((size + 2) * stride + 1)
    for cell in cells:
        field[cell] = variants.EMPTY
    return bytes(field), cells
