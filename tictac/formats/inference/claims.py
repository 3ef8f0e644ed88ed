"""What the verdicts of a file's first games show about the results that they claim."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import islice, product
from random import Random
from shlex import quote
from typing import Any, TypeVar

from tictac.formats.inference.evidence import JUDGED_GAMES
from tictac.formats.items import BrokenInput, Caution, Game, Seating, shown
from tictac.formats.majority import nearly_all
from tictac.formats.notation import aliases
from tictac.formats.notation.labels import (
    BY_OTHER_WORD,
    BY_SEAT,
    RESULTS,
    SWAPPED,
    USUAL_MEANINGS,
    O,
    X,
    side_named,
    side_of,
)
from tictac.formats.notation.result_words import SCORES
from tictac.formats.plays import GOMOKU_K, Play
from tictac.judging.single import usual_k
from tictac.options import Options
from tictac.rules import Variant, Verdict
from tictac.variants import FOULS

_OTHER_WAY = (Verdict.EZIO, Verdict.ALTAIR, Verdict.STALE)
# Each for `RESULTS`
_RESULT_CODES = ("1 2 0", "2 1 0", "1 -1 0", "0 1 -1", "0 1 2", "1 0 0.5", "b w d", "a b d", "w l d")
_TAGS_TRIED = 50

_OTHER_VARIANTS = tuple(Variant)[1:]  # of several that fit as well, the first is named first
_ODDS = 3  # evidence outweighs what is usual only if there is more than so many times as much of it

T = TypeVar("T")
JudgedGames = list[tuple[Game, Verdict]]
LegalGames = Sequence[tuple[Game, Play]]  # legal games, with their sectors


def some(games: list[T]) -> list[T]:
    """At most `JUDGED_GAMES` games. They are drawn by lot, as every nth game may have one player begin."""
    return games if len(games) <= JUDGED_GAMES else Random(0).sample(games, JUDGED_GAMES)


def infer_seats(games: LegalGames, base: int) -> tuple[list[list[Any]], list[list[Any]], list[str]]:
    """Find who began the games, separately for each way in which records name their players.

    Returns `o_begins` and `reversed_results` for `Conventions`, and notes for the user. Raises BrokenInput if
    the results leave open which player began.
    """
    alike: dict[Seating, list[tuple[Game, Play]]] = defaultdict(list)
    for game, play in games:
        if game.seating and game.labels:
            alike[game.seating].append((game, play))
    o_begins, reversed_results, notes = [], [], []
    for seating, group in alike.items():
        o_began, is_reversed = _who_began(seating, some(group), base)
        if o_began:
            o_begins.append(list(seating))
            notes.append(f"the player under {shown(seating.o_field)} begins")
        elif o_began is None:
            notes.append(
                Caution(f"Black is taken to have begun; if White did, give {_option(seating.o_field)}")
            )
        if is_reversed:
            reversed_results.append(list(seating))
    return o_begins, reversed_results, list(dict.fromkeys(notes))


def _who_began(seating: Seating, games: LegalGames, base: int) -> tuple[bool | None, bool]:
    """Return whether O began these games, and whether `1-0` means that O won.

    The first is None if White's name stands first and no result shows who began.
    """
    by_seat = _are_opposed(games, BY_SEAT, base, seating.white_first)
    by_others = _are_opposed(games, SCORES + BY_OTHER_WORD, base, seating.white_first)
    codes = {
        code.removesuffix(SWAPPED) for game, _ in games if (code := _claim(game)) and code not in RESULTS
    }
    is_like_chess = seating.white_first and not codes.isdisjoint(SCORES)  # then `1-0` is White's win
    has_names = any(game.labels and any(game.labels[:2]) for game, _ in games)
    o_began = seating.is_open and bool(by_seat)
    if seating.is_open and has_names and by_seat is None:
        if is_like_chess:
            o_began = not by_others
        elif by_others or _two_begins(games, base) or (seating.white_first and not codes.issubset(BY_SEAT)):
            advice = " or ".join(map(_option, filter(None, seating[:2])))
            raise BrokenInput("unknown_layout", f"the results leave open which player began; give {advice}")
        elif seating.white_first:
            return None, False
    if by_others is None:
        return o_began, is_like_chess and has_names
    return o_began, by_others != o_began


def _are_opposed(games: LegalGames, codes: Sequence[str], base: int, by_majority: bool) -> bool | None:
    """Whether the results with these codes, read as usual, name the player who lost on the field.

    None if no won game has such a result. With `by_majority`, more than half decide. Otherwise it takes
    several games and a large lead, as one may be mislabelled.
    """
    agreeing = opposed = 0
    for game, play in games:
        code = _claim(game) or ""
        if code.removesuffix(SWAPPED) in codes and (verdict := play.end(base)[1]) in RESULTS[:2]:
            claim = USUAL_MEANINGS[code]
            agreeing += claim == verdict
            opposed += claim != verdict and not _may_be_by_rule(play, claim, base)
    if not agreeing + opposed:
        return None
    return opposed > (agreeing if by_majority else max(1, _ODDS * agreeing))


def _two_begins(games: LegalGames, base: int) -> bool:
    """Whether the winners are numbered, and 2 is the one who began."""
    coded = [(game, play.end(base)[1]) for game, play in games if _claim(game) in ("1", "2")]
    return meanings_of_codes(coded).get("2") == Verdict.ALTAIR


def _option(field: str | None) -> str:
    return f"--column {quote(f'altair_name={field!s:.100}')}"


def may_hide_variant(record: object, options: Options) -> bool:
    """Whether a record is gomoku with a result but no rule, and so may really be of another variant.

    Few games show a variant, so the caller then samples more of them for `check_variant`.
    """
    if not isinstance(record, Game) or record.variant or options.variant:
        return False
    return bool(_claim(record)) and (record.k or options.k) == GOMOKU_K


def check_variant(games: Iterable[tuple[Play, str | None]], base: int) -> None:
    """Raise BrokenInput if games that state no rule claim results which only another variant gives.

    Only games on which the variants differ are weighed, however few they are among the rest.
    """
    claimed = [(play, claim) for play, claim in games if claim and not play.variant and _is_gomoku(play)]
    differing = [(play, claim) for play, claim in claimed if play.end(base)[1] != claim]
    disputed = [each for each in differing if each[0].end(base)[1] != Verdict.UNFINISHED]
    support = {}
    for variant in _OTHER_VARIANTS:
        explained = [each for each in differing if _explains(variant, *each, base)]
        # One game alone may be mislabelled, as others are, or be resigned after what looks like a foul.
        if len(explained) > 1 or (explained and explained == disputed):
            against = (each for each in claimed if _contradicts(variant, *each, base))
            if len(explained) > _ODDS * len(list(islice(against, len(explained)))):
                support[variant] = len(explained)
    if support:
        best = max(support, key=support.__getitem__)
        options = " or ".join(f"--variant {each}" for each in support if support[each] == support[best])
        reason = f"no rule is stated, but the results of some games do not fit freestyle; give {options}"
        raise BrokenInput("needs_variant", f"{reason}, which they fit, or else --variant freestyle")


def _is_gomoku(play: Play) -> bool:
    return (play.k or usual_k(play.size, play.variant)) == GOMOKU_K < play.size


def _may_be_by_rule(play: Play, claim: str, base: int) -> bool:
    """Whether some variant explains a claim, which then says nothing about who began."""
    plain = play._replace(k=GOMOKU_K, variant=None)
    return _is_gomoku(play) and any(_explains(variant, plain, claim, base) for variant in Variant)


def _explains(variant: Variant, play: Play, claim: str, base: int) -> bool:
    """Whether a game ends as claimed under the variant, or its players were right to go on after a line."""
    line_at = play.end(base)[0]
    if not line_at and not (variant.rule & FOULS and claim == Verdict.EZIO and len(play.moves) % 2):
        return False  # only a foul could end it, and those are slow to look for
    decided_at, verdict = play._replace(variant=variant).end(base)
    if verdict == Verdict.UNFINISHED:
        return 0 < line_at < len(play.moves)
    return verdict == claim and (play.is_full or decided_at == len(play.moves))


def _contradicts(variant: Variant, play: Play, claim: str, base: int) -> bool:
    """Whether the variant would give a game to the other side, or undo the line that ended it."""
    verdict, (decided_at, usual) = play._replace(variant=variant).end(base)[1], play.end(base)
    if verdict == Verdict.UNFINISHED:
        return usual == claim and decided_at == len(play.moves)
    return verdict not in (claim, usual)


def meanings_of_codes(games: JudgedGames) -> dict[str, str]:
    """What each code for a winner means, such as 1, -1 and 0. Empty unless the verdicts bear it out."""
    claims = [(_claim(game), verdict) for game, verdict in games if verdict in RESULTS]
    seen = [
        (claim, verdict) for claim, verdict in claims if claim and claim not in (*RESULTS, *USUAL_MEANINGS)
    ]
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


def check_starters(games: JudgedGames, options: Options) -> list[str]:
    """Look for a tag that says who began, under a name that is not known for that.

    Returns a warning if one may do so. Raises BrokenInput if the results prove that it does.
    """
    games = [each for each in games if not each[0].moves.sides and each[0].moves.form != "placed"]
    tags = tuple(games[0][0].tags or ())[:_TAGS_TRIED] if games else ()
    roles = aliases.roles_of(tags, options.column)
    if roles["first"] or roles["x_first"] or roles["o_first"]:
        return []
    # For each game with a winner: whether it claims that the other side won
    disputed = [
        claim != verdict if {claim, verdict} <= {*RESULTS[:2]} else None
        for claim, verdict in ((USUAL_MEANINGS.get(_claim(game) or "", _claim(game)), v) for game, v in games)
    ]
    notes: list[str] = []
    for name in tags:
        if any(name in roles[field] for field in (*aliases.PLAYERS, "claimed")):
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
