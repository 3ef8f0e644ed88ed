"""Playing some pairs of a match on this machine, and turning them into records."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from tictac.engine.stopping import Stop
from tictac.errors import TictacError
from tictac.matches import roster, stable
from tictac.matches.bots import make_bot
from tictac.matches.openings import draw_opening
from tictac.matches.referee import Bot, Game, Killed, Spoilt, play_game
from tictac.matches.schedule import Opening, Pair, seed_of
from tictac.matches.settings import BUILT_IN, Entrant, Match
from tictac.records import GAMES
from tictac.records.batches import Batch, Lists, Tags, Texts
from tictac.rules import Termination, Verdict

MAX_REPLAYS = 4

_HALF_POINTS = {Verdict.ALTAIR: 2, Verdict.STALE: 1, Verdict.EZIO: 0}  # Altair's
_DECIDED = Termination.LINE, Termination.FORBIDDEN


class Played(NamedTuple):
    """What came of a run of pairs."""

    first: int  # the number of the first
    games: Batch
    scores: bytes  # as `schedule` has them
    builds: dict[str, str]  # of the bots that played


def play_pairs(match: Match, pairs: Sequence[Pair], stop: Stop) -> Played:
    """Raises CannotStart, Stopped, or another TictacError if this machine cannot give fair games just now."""
    entrants = {name: Entrant.parse(name) for pair in pairs for name in pair.bots}
    builds = _builds({each.bot for each in entrants.values()})
    keys = {name: (match, name, builds[each.bot]) for name, each in entrants.items()}
    bots: dict[str, Bot] = {}
    games, sides = [], []
    try:
        for name, entrant in entrants.items():
            declared = roster.declarations()[entrant.bot] if entrant.bot not in BUILT_IN else None
            bots[name] = stable.borrow(keys[name]) or make_bot(match, name, declared)
        for pair in pairs:
            opening = draw_opening(match, pair.round) if pair.opening is None else pair.opening
            for names in (pair.bots, pair.bots[::-1]):
                seeds = [seed_of(match.seed, pair.number, names[0], name) for name in names]
                games.append(_fair_game(match, [bots[name] for name in names], seeds, opening, stop))
                sides.append(names)
        if _builds(set(builds)) != builds:
            raise TictacError("the files of a bot changed while it played")
    except BaseException:
        for bot in bots.values():
            bot.close(at_once=True)
        raise
    for name, bot in bots.items():
        stable.keep(keys[name], bot)
    points = [_HALF_POINTS[game.result] for game in games]
    scores = bytes(first + 2 - second for first, second in zip(points[::2], points[1::2], strict=True))
    return Played(pairs[0].number, _as_batch(match, pairs[0].number, games, sides), scores, builds)


def _builds(names: set[str]) -> dict[str, str]:
    had = roster.builds(names)
    if missing := names - had.keys():
        raise TictacError(f"the bot {min(missing)} is no longer in {roster.bots_file()}")
    return {name: had[name] for name in names}


def _fair_game(match: Match, bots: Sequence[Bot], seeds: Sequence[int], opening: Opening, stop: Stop) -> Game:
    """Play a game, and again for as long as it is spoilt."""
    replays, was_killed = 0, False
    while True:
        stop.check()
        try:
            for bot, seed in zip(bots, seeds, strict=True):
                bot.begin(seed, stop)
            game = play_game(match, bots, opening)
            if was_killed or not isinstance(game.forfeit, Killed):
                return game
            was_killed = True
        except Spoilt:
            if (replays := replays + 1) > MAX_REPLAYS:
                raise
            for bot in bots:
                bot.close(at_once=True)


def _as_batch(match: Match, first_pair: int, games: Sequence[Game], sides: Sequence[Sequence[str]]) -> Batch:
    """The games as the judge gives them. A result that the field does not show is only claimed."""
    numbers = np.arange(len(games)) + 2 * first_pair + 1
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
        altair_name=Texts.of([names[0] for names in sides]),
        ezio_name=Texts.of([names[1] for names in sides]),
        pair=Texts.of([str((number + 1) // 2) for number in numbers.tolist()]),
        tags=Tags.of([_tags(game) for game in games]),
    )


def _fields(match: Match, game: Game) -> dict[str, Any]:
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


def _tags(game: Game) -> dict[str, str]:
    altair, ezio = (str(round(1000 * seconds)) for seconds in game.seconds)
    fault = "".join(each if each.isprintable() else " " for each in str(game.forfeit or ""))
    return {"altair_ms": altair, "ezio_ms": ezio} | ({"fault": fault} if fault else {})
