"""The judge for many games at once."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from tictac.judging.single import judge
from tictac.records import MOVES, VERDICTS
from tictac.records.batches import Batch, Numbers, Texts
from tictac.rules import Termination, Variant, Verdict
from tictac.runtime.lazy import lazy

if TYPE_CHECKING:
    from tictac.judging import kernel
else:
    kernel = lazy("tictac.judging.kernel")

_VARIANTS, _VERDICTS = list(Variant), list(Verdict)
_LINE, _FULL, _FORBIDDEN = map(
    VERDICTS.fields["termination"].encode, (Termination.LINE, Termination.FULL, Termination.FORBIDDEN)
)
_SHOWN = np.array([_LINE, _LINE, _LINE, _FORBIDDEN, _FULL, _FULL, 0, 0], np.int16)  # by verdict, then parity


def judge_batch(games: Batch) -> Batch:
    """Judge games that have `size`, `k` (0 for the usual one), `variant` and `moves`, all of 16 bits.

    Return those that are legal and have a move, with their results.
    """
    moves = games["moves"]
    verdicts, decided_at = kernel.judge_games(
        games["size"], games["k"], games["variant"], moves.offsets, moves.items
    )
    return _completed(
        Batch(games, verdict=verdicts, decided_at=decided_at).where(verdicts != kernel.UNJUDGED)
    )


def judge_legal(games: Batch, *, compiled: bool) -> Batch:
    """Judge games that are known to be legal, and have their k. One without moves is Unfinished."""
    verdicts = np.full(games.count, _VERDICTS.index(Verdict.UNFINISHED), np.int16)
    decided_at, played = np.zeros_like(verdicts), np.flatnonzero(games["moves"].lengths())
    columns = Batch({name: games[name][played] for name in ("size", "moves", "k", "variant")})
    if compiled and len(played):
        judged = judge_batch(columns)
        verdicts[played], decided_at[played] = judged["verdict"], judged["decided_at"]
    else:
        for row, size, moves, k, variant in zip(
            played, *(each.tolist() for each in columns.values()), strict=True
        ):
            game = judge(size, moves, k, _VARIANTS[variant])
            verdicts[row], decided_at[row] = _VERDICTS.index(game.verdict), game.decided_at or 0
    return _completed(Batch(games, verdict=verdicts, decided_at=decided_at))


def in_order(batches: Sequence[Batch]) -> Batch:
    """The records of all the batches, in the order of the input."""
    joined = Batch.join([batch for batch in batches if batch.count] or batches[-1:])
    files, records = np.diff(joined["file"]), np.diff(joined["record"])
    if ((files > 0) | ((files == 0) & (records > 0))).all():
        return joined
    return joined.take(np.lexsort((joined["record"], joined["file"])))


def terminations(games: Batch) -> Numbers:
    """How each judged game ended: as the field shows or, if it shows no end, as its `termination` states."""
    # Only by a forbidden move does Ezio win on one of Altair's turns.
    shown: Numbers = _SHOWN[2 * games["verdict"] + (games["decided_at"] & 1)]
    return np.where(shown, shown, games["termination"]) if "termination" in games else shown


def _completed(games: Batch) -> Batch:
    moves = games["moves"]
    lengths = moves.lengths().astype(np.int16)
    firsts = moves.items.take(moves.offsets[:-1], mode="clip") if len(moves.items) else lengths
    return Batch(games, length=lengths, opening=firsts * (lengths > 0), termination=terminations(games))


def field_columns(names: Sequence[str], records: Sequence[Any]) -> Batch:
    """These fields of some games or boards, as a batch holds them. A record that is None has only nulls."""
    columns = Batch()
    for name in names:
        field = VERDICTS.fields.get(name) or MOVES.fields[name]
        values = [record and getattr(record, name) for record in records]
        columns[name] = (
            Texts.of(values) if field.type is str else np.array([*map(field.encode, values)], np.int16)
        )
    return columns
