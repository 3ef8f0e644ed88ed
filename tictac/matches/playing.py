"""A chunk of a match: from its pairs to their games as records."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from tictac.engine.stopping import Stop
from tictac.matches import arena, roster
from tictac.matches.openings import draw_opening
from tictac.matches.referee import RefereedGame
from tictac.matches.schedule import Pair
from tictac.matches.settings import Match, bot_of
from tictac.records import GAMES
from tictac.records.batches import Batch, Lists, Tags, Texts
from tictac.rules import Termination, Verdict

_HALF_POINTS = {Verdict.ALTAIR: 2, Verdict.STALE: 1, Verdict.EZIO: 0}  # Altair's
_DECIDED = Termination.LINE, Termination.FORBIDDEN


class PlayedPairs(NamedTuple):
    """What came of a run of pairs."""

    first: int  # the number of the first
    games: Batch
    scores: bytes  # as `schedule` has them
    builds: dict[str, str]  # of the bots that played
    all_builds: dict[str, str]  # of all the match's bots on this machine


def play_pairs(match: Match, pairs: Sequence[Pair], stop: Stop) -> PlayedPairs:
    """Raises CannotStart, Stopped, or another TictacError if this machine cannot give fair games just now."""
    games, builds = arena.play(match, [_with_opening(match, pair, stop) for pair in pairs], stop)
    points = [_HALF_POINTS[game.result] for game in games]
    scores = bytes(first + 2 - second for first, second in zip(points[::2], points[1::2], strict=True))
    all_builds = roster.builds(set(map(bot_of, match.bots)) - builds.keys()) | builds
    return PlayedPairs(pairs[0].number, _as_batch(match, pairs, games), scores, builds, all_builds)


def _with_opening(match: Match, pair: Pair, stop: Stop) -> Pair:
    stop.check()
    return pair._replace(opening=draw_opening(match, pair.round)) if pair.opening is None else pair


def _as_batch(match: Match, pairs: Sequence[Pair], games: Sequence[RefereedGame]) -> Batch:
    """The games as the judge gives them. A result that the field does not show is only claimed."""
    numbers = np.arange(len(games)) + 2 * pairs[0].number + 1
    rows = [_fields(match, game) for game in games]
    return Batch(
        {
            name: np.array([GAMES.fields[name].encode(row[name]) for row in rows], np.int16)
            for name in rows[0]
        },
        file=np.ones(len(games), np.int32),
        record=numbers,
        line=numbers,
        moves=Lists.of([game.moves for game in games]),
        altair_name=Texts.of([name for pair in pairs for name in pair.bots]),
        ezio_name=Texts.of([name for pair in pairs for name in pair.bots[::-1]]),
        pair=Texts.of([str((number + 1) // 2) for number in numbers.tolist()]),
        tags=Tags.of([_tags(game) for game in games]),
    )


def _fields(match: Match, game: RefereedGame) -> dict[str, Any]:
    is_shown = game.termination in (*_DECIDED, Termination.FULL)
    return {
        "size": match.size,
        "k": match.k,
        "variant": match.variant,
        "verdict": game.result if is_shown else Verdict.UNFINISHED,
        "decided_at": len(game.moves) if game.termination in _DECIDED else None,
        "length": len(game.moves),
        "opening": game.moves[0] if game.moves else None,
        "claimed": game.result,
        "termination": game.termination,
        "book": game.book,
    }


def _tags(game: RefereedGame) -> dict[str, str]:
    altair, ezio = (str(round(1000 * seconds)) for seconds in game.seconds)
    fault = "".join(each if each.isprintable() else " " for each in str(game.forfeit or ""))
    return {"altair_ms": altair, "ezio_ms": ezio} | ({"fault": fault} if fault else {})
