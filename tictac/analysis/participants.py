"""What follows from several columns of a batch: who played a game, and which result counts for them."""

import numpy as np

from tictac.records.batches import Batch, Mask, Numbers, Texts, join_texts
from tictac.rules import Outcome, Verdict

UNFINISHED = list(Verdict).index(Verdict.UNFINISHED)
NAMES = ("altair_name", "ezio_name")

_RESULTS = {Outcome.WIN: (0, 1), Outcome.LOSS: (1, 0), Outcome.DRAW: (2, 2)}  # positions in `Verdict`


def is_played_by(games: Batch, name: str) -> Mask:
    played: Mask = games["altair_name"].equals(name) | games["ezio_name"].equals(name)
    return played


def ends_as(games: Batch, wanted: tuple[str, Outcome]) -> Mask:
    """Which games count as this outcome for the player of this name."""
    name, outcome = wanted
    as_altair, as_ezio = _RESULTS[outcome]
    results = result(games)
    found: Mask = games["altair_name"].equals(name) & (results == as_altair)
    found |= games["ezio_name"].equals(name) & (results == as_ezio)
    return found


def is_made_against(mistakes: Batch, name: str) -> Mask:
    return mover(Batch(mistakes, side=mistakes["side"] == 0)).equals(name)


def is_disputed(games: Batch, _: object = None) -> Mask:
    """Which games have a verdict other than Unfinished, and claim another."""
    claimed, verdict = games["claimed"], games["verdict"]
    disputed: Mask = (claimed > 0) & (verdict != UNFINISHED) & (claimed - 1 != verdict)
    return disputed


def about_disputes(count: int, filters: str) -> str:
    """Says how many games are disputed, and with which filters to list them."""
    games = "1 game is" if count == 1 else f"{count:,} games are"
    return (
        f"{games} disputed: the record claims another result than the verdict, and the verdict counts; "
        f"see `tictac verdicts {filters}`"
    )


def result(games: Batch) -> Numbers:
    """What each game counts as for its players: its verdict or, if that is Unfinished, what it claims."""
    forfeited = (games["verdict"] == UNFINISHED) & (games["claimed"] > 0)
    results: Numbers = np.where(forfeited, games["claimed"] - 1, games["verdict"])
    return results


def players_of(games: Batch) -> tuple[Texts, Texts]:
    """Altair's and Ezio's names, with one code for one name in both."""
    names = join_texts([games[name] for name in NAMES]).distinct()
    return Texts(names.codes[: games.count], names.values), Texts(names.codes[games.count :], names.values)


def mover(mistakes: Batch) -> Texts:
    """The name of the player who made each mistake."""
    altair, ezio = players_of(mistakes)
    return Texts(np.where(mistakes["side"], ezio.codes, altair.codes), altair.values)


def with_players(mistakes: Batch, games: Batch) -> Batch:
    """The mistakes, each with its `player` and `size`. `games` holds their games, in order."""
    if not mistakes.count:
        return mistakes
    rows = games.find(mistakes)
    lent = Batch(mistakes | {name: games[name][rows] for name in ("size", *NAMES) if name in games})
    return Batch(mistakes, size=lent["size"], **({"player": mover(lent)} if NAMES[0] in lent else {}))
