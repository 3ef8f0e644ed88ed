"""Where games were thrown away: their mistakes, when each was lost, and how accurately each side played."""

from functools import partial
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from tictac.engine.caching import Cache, uncached
from tictac.engine.cost import DEFAULT_NODES, MAX_TABLE_SIZE
from tictac.engine.review.accuracy import accuracies
from tictac.engine.review.tablebase import LOSS, WIN, look_up_games
from tictac.engine.stopping import Stop
from tictac.options import MAX_NODES
from tictac.records import MISTAKES, REVIEWS, SHARE_UNIT
from tictac.records.batches import Batch, Lists, blank
from tictac.rules import MIN_K, MIN_SIZE, MistakeKind, Variant, Verdict
from tictac.runtime.lazy import lazy
from tictac.variants import NO_OVERLINE

if TYPE_CHECKING:
    from tictac.engine.review import backward_analysis
else:
    backward_analysis = lazy("tictac.engine.review.backward_analysis")

_ALTAIR, _EZIO, _UNFINISHED = map(list(Verdict).index, (Verdict.ALTAIR, Verdict.EZIO, Verdict.UNFINISHED))
_PROVEN, _LOSING, _MISSED_WIN = map(
    MISTAKES.fields["kind"].encode, (MistakeKind.PROVEN, MistakeKind.LOSING, MistakeKind.MISSED_WIN)
)
_OUTCOME_SHIFT = MISTAKES.fields["outcome_after"].shift
_OVERLINE_WINS = np.array([not variant.rule & NO_OVERLINE for variant in Variant])
_NOBODY = -1  # as the loser, who is otherwise 0 for Altair and 1 for Ezio


class Review(NamedTuple):
    """Columns named as the fields of `tictac.records`, and held as they are stored."""

    # A row for each mistake, by game and then by move: `game`, an index into the games reviewed,
    # and `move`, `better`, `outcome_before`, `outcome_after`, `played` and `kind`.
    mistakes: Batch
    # A row for each game: `lost_at`, `continuation`, `altair_accuracy` and `ezio_accuracy`.
    games: Batch


def review(games: Batch, cached: Cache = uncached, stop: Stop | None = None) -> Review:
    """Review legal games, given their `size`, `k`, `verdict`, `decided_at` and `moves`.

    They may have a `variant`, a `claimed` result, a `book` and a budget of `nodes`. Up to 4×4 every mistake
    is found, whatever the budget. No game's result depends on the other games. Raises Stopped on `stop`.
    """
    games = _prepared(games)
    # Up to 4×4 the variants are one game, but for exactly three in a row of four.
    sizes, ks = games["size"], games["k"]
    tabled = (sizes <= MAX_TABLE_SIZE) & (_OVERLINE_WINS[games["variant"]] | (ks == sizes))
    parts = [
        _looked_up(games.where(chosen), size, k)
        for size in range(MIN_SIZE, MAX_TABLE_SIZE + 1)
        for k in range(MIN_K, size + 1)
        if (chosen := tabled & (sizes == size) & (ks == k)).any()
    ]
    if not parts or not tabled.all():
        parts.append(_searched(games.where(~tabled), cached, stop or Stop()))
    mistakes, stories = map(_in_order, zip(*parts, strict=True))

    mistakes = mistakes.where(mistakes["move"] > games["book"][mistakes["game"]])
    moves, unproven = games["moves"], [mistakes[name] == 0 for name in ("outcome_before", "outcome_after")]
    mistakes["played"] = moves.items[moves.offsets[mistakes["game"]] + mistakes["move"] - 1]
    mistakes["kind"] = np.select(unproven, [_LOSING, _MISSED_WIN], _PROVEN)
    del stories["game"]
    shares = accuracies(stories.pop("estimates"), stories.pop("oversights"), games["book"])
    for name, share in zip(("altair_accuracy", "ezio_accuracy"), shares, strict=True):
        stored = np.rint(share * SHARE_UNIT) + REVIEWS.fields[name].shift
        stories[name] = np.nan_to_num(stored).astype(np.int16)
    return Review(mistakes, stories)


def _prepared(games: Batch) -> Batch:
    """The columns that a review uses, with each game's index, its `loser`, and its `length` up to its end."""
    zeros = blank(np.ndarray, games.count)
    given = ("size", "k", "moves", "variant", "book", "nodes")
    results = np.where(games["verdict"] == _UNFINISHED, games.get("claimed", zeros) - 1, games["verdict"])
    return Batch(
        {name: games.get(name, zeros) for name in given},
        game=np.arange(games.count),
        length=np.where(games["decided_at"] > 0, games["decided_at"], games["moves"].lengths()),
        loser=np.select([results == _EZIO, results == _ALTAIR], [0, 1], _NOBODY),
    )


def _looked_up(games: Batch, size: int, k: int) -> Review:
    outcomes, better = look_up_games(size, k, games["moves"], games["length"])
    at = np.flatnonzero(better)
    rows = np.searchsorted(outcomes.offsets, at, "right") - 1
    move = (at - outcomes.offsets[rows] + 1).astype(np.int16)
    before, after = (np.where(move % 2, outcomes.items[i], WIN - outcomes.items[i]) for i in (at, at + 1))
    # Where all mistakes are known, a game was lost by the last fatal one, or else from the start.
    lost = outcomes.items[outcomes.offsets[1:] - 1] == WIN * games["loser"]
    lost_at = (1 + games["loser"]).astype(np.int16)
    np.maximum.at(lost_at, rows[after == LOSS], move[after == LOSS])
    return Review(
        Batch(
            game=games["game"][rows],
            move=move,
            better=better[at],
            outcome_before=before + _OUTCOME_SHIFT,
            outcome_after=after + _OUTCOME_SHIFT,
        ),
        Batch(
            game=games["game"],
            lost_at=lost_at * (lost & (lost_at <= games["length"])),
            continuation=blank(Lists, games.count),
            oversights=blank(Lists, games.count),
            estimates=Lists(outcomes.offsets, outcomes.items * (100 // WIN)),
        ),
    )


def _searched(games: Batch, cached: Cache, stop: Stop) -> Review:
    found, mistakes = [], []
    names = ("game", "size", "k", "variant", "moves", "length", "loser", "book", "nodes")
    for index, size, k, variant, moves, length, loser, book, nodes in zip(
        *(games[name].tolist() for name in names), strict=True
    ):
        game = backward_analysis.GameToReview(
            size, k, list(Variant)[variant], moves[:length], None if loser == _NOBODY else loser, book
        )
        budget = MAX_NODES if size <= MAX_TABLE_SIZE else nodes or DEFAULT_NODES
        search = partial(backward_analysis.review_game, game, budget, stop)
        found.append(backward_analysis.GameReview(*cached(f"review {game} {budget}", search)))
        mistakes += [(index, *mistake) for mistake in found[-1].mistakes]
    columns = ("game", "move", "better", "outcome_before", "outcome_after")
    return Review(
        Batch(zip(columns, np.array(mistakes, np.int32).reshape(-1, len(columns)).T, strict=True)),
        Batch(
            game=games["game"],
            lost_at=np.array([each.lost_at for each in found], np.int16),
            continuation=Lists.of([each.continuation for each in found]),
            oversights=Lists.of([each.oversights for each in found]),
            estimates=Lists.of([each.estimates for each in found]),
        ),
    )


def _in_order(parts: tuple[Batch, ...]) -> Batch:
    joined = Batch.join(parts)
    return joined.take(np.argsort(joined["game"], kind="stable")) if len(parts) > 1 else joined
