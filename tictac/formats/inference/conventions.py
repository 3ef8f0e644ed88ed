"""Inferring a file's `Conventions` from a sample: its spelling of moves, size, numbering and tiles."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import chain
from typing import Any

from tictac.errors import InvalidRecord
from tictac.formats.dialect import LETTER_I, Conventions, needs_base, stated_conventions
from tictac.formats.inference import claims, evidence
from tictac.formats.inference.tiles import infer_players, infer_tiles
from tictac.formats.items import NO_TILE, BrokenInput, Caution, Game, Labels, Moves, Written, WrittenBoard
from tictac.formats.majority import most, nearly_all
from tictac.formats.notation import symbols
from tictac.formats.notation.moves import is_paired, sectors_of
from tictac.formats.plays import COMPLETE, Play
from tictac.judging.single import usual_k
from tictac.options import Options
from tictac.rules import MAX_SIZE, MIN_SIZE

_SPELLINGS = {
    "digits": "each digit is a move",
    "pairs": "each move is a row and a column",
    "decimal commas": "a move such as 7,0 is one number",
    "two digits": "a move's two digits are its row and its column",
    "zeros": "0 pads unused moves",
    "sized": "the size stands before the moves",
    "offsets": "each move is a column and a row, counted from the centre",
    "no i": "the column letters skip i",
}
FROM_ZERO = Caution("read as counting sectors from 0")
_STOPPED_EARLY = Caution("most games are Unfinished: they stop before a line is made, as after a resignation")
_NEEDS_K = Caution(
    "most games are Unfinished: no k is stated, so only a line across the whole field wins; "
    "for five in a row, give --k 5"
)
_LOST_ZEROS = Caution("no game starts with 0: if a spreadsheet dropped leading zeros, save the moves as text")


def infer(sample: Sequence[Written], options: Options) -> tuple[Conventions, list[str]]:
    """A file's conventions, and notes on them. Raises BrokenInput where one that matters is in doubt."""
    games = [record for record in sample if isinstance(record, Game) and record.moves.numbers]
    boards = [record for record in sample if isinstance(record, WrittenBoard)]
    spelled = games + [board.history for board in boards if board.history and board.history.moves.numbers]
    found = _spelling(spelled, options)
    notes = [_SPELLINGS[found.spelling]] if found.spelling else []
    notes += [f"the moves show a {found.size}×{found.size} field"] if found.size and not options.size else []
    if (base := options.base) is None:
        numbered = [game for game in spelled if found.spelled(game)[1].form == "sectors"]
        base = evidence.infer_base(_plays(found, numbered))
        if base is None:
            raise needs_base("the sectors")
        notes += [] if base else [FROM_ZERO]
        notes += [] if found.pair_base is None else [f"rows and columns count from {found.pair_base}"]
    found = replace(found, base=base)
    judged = [g for g in claims.some(games) if found.spelled(g)[0]]
    legal = [
        (game, play) for game, play in zip(judged, _plays(found, judged), strict=True) if play.is_legal(base)
    ]
    of_size = [[play for _, play in legal if play.size == size] for size in {play.size for _, play in legal}]
    weighed = [[play for _, play in legal], *(plays for plays in of_size if len(plays) > 9)]
    notes += next(filter(None, (_unfinished(plays, base) for plays in weighed)), [])
    if found.spelling == "digits" and not base and games[30:] and all(g.moves.numbers[0] for g in games):
        plays = [
            play for play in _plays(found, games) if 0 not in play.moves and play.grade_from(0) < COMPLETE
        ]
        if sum(play._replace(moves=(0, *play.moves)).grade_from(0) == COMPLETE for play in plays) > 1:
            raise BrokenInput("missing_move", _LOST_ZEROS)
        notes.append(_LOST_ZEROS)
    found, on_claims = _with_claims(found, legal, sample, options)
    notes += on_claims
    drawn = [board.rows for board in boards if board.rows]
    own = symbols.parse_tiles(options.tiles) if options.tiles else infer_tiles(drawn)
    if own and not options.tiles:
        notes.append("tiles: X is {!r}, O is {!r}, blank is {!r}".format(*own))
    found = replace(found, tiles=own, players=infer_players(boards, own))
    for form in ("sectors", "pairs") if options.base is None else ():
        found = _with_base_of_played(found, [b for b in boards if b.played and b.played.form == form], notes)
    return found, notes


def may_hide_base(sample: Sequence[object], options: Options) -> bool:
    """Whether games have numbers for moves, but few or none reach the edge that shows where those start.

    The caller then samples more of them.
    """
    if options.base is not None:
        return False
    games = [each for each in sample if isinstance(each, Game) and each.moves.form in ("sectors", "pairs")]
    showing = 0
    for game in games:
        size = game.size or options.size or 0
        showing += not {0, size if is_paired(game.moves) else size**2}.isdisjoint(game.moves.numbers)
    return bool(games) and showing < 10


def _with_base_of_played(found: Conventions, boards: Sequence[WrittenBoard], notes: list[str]) -> Conventions:
    """Return the conventions, counting from the other base if boards' played moves need that.

    It takes several moves that land on a blank only then, as some may really be illegal. Adds to `notes`, and
    raises BrokenInput in doubt.
    """
    if not boards or not boards[0].played:
        return found
    name = "pair_base" if is_paired(boards[0].played) else "base"
    changed: dict[str, Any] = {name: (base := 1 - (getattr(found, name) or 0))}
    other, for_usual, for_other, beyond = replace(found, **changed), 0, 0, False
    for board in boards:
        with suppress(InvalidRecord, IndexError):  # such a board is a reject
            tiles = [*chain(*(rows := found.board(board).board))]
            sectors = [each.played(board.played or Moves([]), len(rows)) for each in (found, other)]
            as_usual, as_other = (at > 0 and tiles[at - 1] == symbols.BLANK_TILE for at in sectors)
            for_usual += as_usual and not as_other
            for_other += as_other and not as_usual
            beyond |= as_other and sectors[0] == NO_TILE
    if for_other <= 3 * for_usual:
        return found
    if beyond and for_other > 2:
        notes.append(Caution(f"read as counting the played moves from {base}"))
        return other
    if for_other > 9:
        raise needs_base("the played moves")
    notes.append(
        Caution(f"some played moves are legal only if they count from {base}; if so, give --base {base}")
    )
    return found


def _with_claims(
    found: Conventions, judged: claims.LegalGames, sample: Sequence[Written], options: Options
) -> tuple[Conventions, list[str]]:
    """Add who began and what the results mean, going by some `judged` games. Also returns notes on that.

    A rule may show in only a few games, so the whole `sample` is searched for one.
    """
    base = found.base
    labelled = [game for game in sample if isinstance(game, Game) and game.labels and found.spelled(game)[0]]
    plays = zip(labelled, _plays(found, labelled), strict=True)
    # A forfeit proves nothing, but the form of its result may show that the file is in the style of chess.
    legal = [
        (game, play) for game, play in plays if play._replace(moves=play.moves or (base,)).is_legal(base)
    ]
    o_begins, reversed_results, notes = claims.infer_seats(legal, base)
    found = replace(found, o_begins=o_begins, reversed_results=reversed_results)
    verdicts = [(found.seated(game), play.end(base)[1]) for game, play in judged if game.labels]
    found = replace(found, claims=claims.meanings_of_codes(verdicts))
    notes += claims.check_starters(verdicts, options)
    claims.check_variant(((play, (found.labels(game) or Labels()).claimed) for game, play in legal), base)
    return found, notes


def trial(items: Iterable[object], options: Options) -> list[Play]:
    """Make a `Play` of each record that one reading of a sample gives, so that readings can be graded."""
    records = [item for item in items if isinstance(item, Written)]
    return _plays(_spelling([record for record in records if isinstance(record, Game)], options), records)


def _plays(found: Conventions, records: Sequence[Written]) -> list[Play]:
    """Each record as a `Play` to grade. A size or base that is not known yet gets a lenient default."""
    lenient = replace(found, size=found.size or MAX_SIZE, pair_base=found.pair_base or 0)
    return list(map(lenient.try_game, records))


def _spelling(games: list[Game], options: Options) -> Conventions:
    """The plain spelling of moves, unless the games show another."""
    judged = claims.some(games)
    best = _under(_evident_spelling([game.moves for game in games]), games, options)
    for spelling in () if best.spelling else _possible_spellings(judged):
        other = _under(spelling, games, options)
        plays = _plays(other, judged)
        is_better = evidence.weight(plays) > evidence.weight(_plays(best, judged))
        best = other if is_better and (spelling == "no i" or evidence.are_proven(plays)) else best
    return best


def _evident_spelling(games: list[Moves]) -> str | None:
    if most(moves.form == "digits" and len(set(moves.numbers)) > 3 for moves in games):
        return "digits"
    pairs = [moves.numbers for moves in games if moves.form == "pairs"]
    if len({row for numbers in pairs for row in numbers[0::2]}) > 3 and nearly_all(
        not any(numbers[1::2]) for numbers in pairs
    ):
        return "decimal commas"
    if 4 * sum(moves.form == "offsets" for moves in games) > len(games):
        return "offsets"
    if most(moves.form == "pairs" for moves in games if len(moves.numbers) > 2):
        return "pairs"
    tails = [numbers[numbers.index(0) :] for numbers, form, _ in games if form == "sectors" and 0 in numbers]
    are_padded = nearly_all(not any(tail) for tail in tails) and any(tail[:2] == [0, 0] for tail in tails)
    return "zeros" if are_padded and len(games) > 1 else None


def _possible_spellings(games: list[Game]) -> Iterator[str]:
    """The spellings worth trying, as each would explain something that is odd about these games."""
    sectors = [game for game in games if game.moves.form == "sectors" and game.moves.numbers]
    if any(game.size is None and game.moves.numbers[0] in game.moves.numbers[1:] for game in sectors):
        yield "sized"
    if most(MIN_SIZE**2 < max(game.moves.numbers) < 100 and (game.size or 0) < 10 for game in sectors):
        yield "two digits"
    letters = {col for game in games if game.moves.form == "squares" for col in game.moves.numbers[1::2]}
    if LETTER_I + 1 in letters and LETTER_I not in letters:
        yield "no i"


def _under(spelling: str | None, games: list[Game], options: Options) -> Conventions:
    """The conventions if the games have this spelling, with the `size` and `pair_base` that they show."""
    found = replace(stated_conventions(options), spelling=spelling, base=1)
    pairs = [
        moves.numbers for _, moves in map(found.spelled, games) if moves.form == "pairs" and moves.numbers
    ]
    if not options.size:
        unsized = [found.spelled(game)[1] for game in games if game.size is None and spelling != "sized"]
        found = replace(found, size=_size([moves for moves in unsized if moves.numbers], options.k))
    if pairs and options.base is None:
        spelled = (each for each in map(found.spelled, games) if each[1].form == "pairs")
        edges = Counter((0 in moves.numbers, size in moves.numbers) for size, moves in spelled)
        zero, one = edges[True, False], edges[False, True]
        found = replace(found, pair_base=0 if zero > 2 * one else 1 if one > 2 * zero else None)
    return found


def _size(games: list[Moves], k: int | None) -> int | None:
    if not (pairs := [moves.numbers for moves in games if is_paired(moves)]):
        return evidence.infer_size([moves.numbers for moves in games], k)
    base = int(nearly_all(0 not in numbers for numbers in pairs))
    size = sorted(map(max, pairs))[len(pairs) * 9 // 10] + 1 - base
    fitting = [sectors_of(game, size, base) for game in pairs if base <= min(game) <= max(game) < size + base]
    return size if evidence.infer_size(fitting, k) == size else None


def _unfinished(plays: list[Play], base: int) -> list[str]:
    """Return a warning if most games have no end. Raises BrokenInput if another k would end them."""
    unfinished = [play for play in plays if not play.is_full and not play.end(base)[0]]
    if 2 * len(unfinished) <= len(plays):
        return []
    if not most(not p.k and usual_k(p.size, p.variant) == p.size > MIN_SIZE for p in unfinished):
        return [_STOPPED_EARLY] if len(plays) > 2 else []
    if k := evidence.infer_k(unfinished):
        advice = f"give --k {k}, or --k {unfinished[0].size} if they are unfinished"
        raise BrokenInput("needs_k", f"no k is stated, but the games stop at {k} in a line; {advice}")
    return [_NEEDS_K]
