"""What the verdicts of a file's first games show about the results that they claim."""

from itertools import product

from tictac.formats import names
from tictac.formats.evidence import nearly_all
from tictac.formats.labels import SWAPPED, O, X, side_named, side_of
from tictac.formats.records import BrokenInput, Caution, Game, shown
from tictac.options import Options
from tictac.rules import Verdict

RESULTS = (Verdict.ALTAIR, Verdict.EZIO, Verdict.STALE)

_OTHER_WAY = (Verdict.EZIO, Verdict.ALTAIR, Verdict.STALE)
_RESULT_CODES = ("1 2 0", "1 -1 0", "0 1 -1", "0 1 2", "1 0 0.5", "b w d", "a b d", "w l d")  # for `RESULTS`
_TAGS_TRIED = 50

Judged = list[tuple[Game, Verdict]]


def meanings_of_codes(games: Judged) -> dict[str, str]:
    """The usual meaning of codes such as 1, -1 and W, if nearly all finished games bear one out."""
    claims = [(_claim(game), verdict) for game, verdict in games if verdict in RESULTS]
    seen = [(claim, verdict) for claim, verdict in claims if claim and claim not in RESULTS]
    codes_seen = {claim.removesuffix(SWAPPED) for claim, _ in seen}
    if len(codes_seen) < 2:
        return {}
    # Where O began, a code may name the winner's side, or else the winner's place in the order of play.
    choices: list[dict[str, str]] = [
        dict(zip([*codes, *(code + SWAPPED for code in codes)], RESULTS + if_swapped, strict=True))
        for codes, if_swapped in product(map(str.split, _RESULT_CODES), (_OTHER_WAY, RESULTS))
        if "0.5" not in codes or "0.5" in codes_seen  # or else 0 may be a loss or a draw
    ]
    best = max(choices, key=lambda meanings: sum(meanings.get(claim) == verdict for claim, verdict in seen))
    return best if nearly_all(best.get(claim) == verdict for claim, verdict in seen) else {}


def check_starters(games: Judged, options: Options) -> list[str]:
    """A warning if a tag of unknown meaning may say who began. Raises BrokenInput if the claims prove it."""
    games = [each for each in games if not each[0].moves.sides and each[0].moves.form != "placed"]
    tags = tuple(games[0][0].tags or ())[:_TAGS_TRIED] if games else ()
    roles = names.roles_of(tags, options.column)
    if roles["first"] or roles["x_first"] or roles["o_first"]:
        return []
    # For each game with a winner: whether it claims that the other side won
    disputed = [
        _claim(game) != verdict if {_claim(game), verdict} <= {*RESULTS[:2]} else None
        for game, verdict in games
    ]
    notes: list[str] = []
    for name in tags:
        if any(name in roles[field] for field in (*names.PLAYERS, "claimed")):
            continue
        sides = [_side_in(game, name) for game, _ in games]
        if O not in sides or not nearly_all(side in (X, O) for side in sides):
            continue
        tested = [(side, wrong) for side, wrong in zip(sides, disputed, strict=True) if wrong is not None]
        advice = f"give --column first={name:.100}"
        if not any(side == O for side, _ in tested):
            notes.append(Caution(f"X is taken to have begun; if {shown(name)} says who did, {advice}"))
        elif (
            tested[1:] and nearly_all((side == O) == wrong for side, wrong in tested) and (O, True) in tested
        ):
            raise BrokenInput("unknown_layout", f"by the results, {shown(name)} says who began; {advice}")
    return notes[:1]


def _claim(game: Game) -> str | None:
    return game.labels and game.labels.claimed


def _side_in(game: Game, tag: str) -> str | None:
    text = (game.tags or {}).get(tag, "")
    return (game.labels and side_named(text, *game.labels[:2])) or side_of(text)
