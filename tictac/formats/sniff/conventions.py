"""What only a file as a whole can show: its spelling of moves, its size, its numbering and its tiles."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from tictac.chunks.segments import BoardState, Labels
from tictac.engine.board import Board as Position
from tictac.errors import InvalidRecord, TictacError
from tictac.formats.items import (
    FROM_ZERO,
    NEEDS_K,
    STOPPED_EARLY,
    Board,
    BrokenInput,
    Caution,
    Game,
    Moves,
    Record,
)
from tictac.formats.notation import tiles
from tictac.formats.notation.labels import USUAL_MEANINGS
from tictac.formats.notation.moves import is_paired, one_number, sectors_of
from tictac.formats.sniff import claims, evidence
from tictac.formats.sniff.evidence import Play, most, nearly_all
from tictac.judging.single import usual_k
from tictac.options import Options
from tictac.rules import MAX_SIZE, MIN_SIZE, Player, Status

BOARD_OPTIONS = BoardState._fields[1:]

_SPELLINGS = {
    "digits": "each digit is a move",
    "pairs": "each move is a row and a column",
    "decimal commas": "a move such as 7,0 is one number",
    "two digits": "a move's two digits are its row and its column",
    "zeros": "0 pads unused moves",
    "sized": "the size stands before the moves",
    "no i": "the column letters skip i",
}
_LETTER_I = 9
_NO_GAME = Play(0, ())
_LOST_ZEROS = Caution("no game starts with 0: if a spreadsheet dropped leading zeros, save the moves as text")


@dataclass
class Conventions:
    """What the options state or a sample proves. It travels to workers as JSON."""

    given: dict[str, Any]  # the options that bear on a record
    spelling: str | None = None  # of `_SPELLINGS`; None where each number is a sector
    size: int | None = None
    base: int = 1
    pair_base: int | None = None  # for rows and columns; None where it is in doubt
    claims: dict[str, str] = field(default_factory=dict)  # what a code for the winner means
    tiles: dict[str, int] | None = None  # the file's own symbols for X, O and blank
    players: dict[str, int] | None = None  # the tile of each number or colour that names a player
    # Each `Seating`, as a list, under which the side that usually moves second began
    o_begins: list[list[Any]] = field(default_factory=list)
    # Each under which `1-0`, and words for a side that the names' fields do not use, mean the other side
    reversed_results: list[list[Any]] = field(default_factory=list)

    def game(self, game: Game) -> Play:
        """The game in sectors, which count from `base`. Raises InvalidRecord."""
        size, (numbers, form, _) = self.spelled(game)
        if not numbers:
            if not all(self.labels(game) or Labels()):  # with both names and a result, it was a forfeit
                raise InvalidRecord("no_moves", "the record has no moves")
            form = "sectors"
        if form == "broken pairs":
            raise InvalidRecord("missing_move", "the moves are not all pairs of a row and a column")
        if size is None:
            raise InvalidRecord("needs_size", "the field's size is neither stated nor proven; give --size")
        if form in ("pairs", "squares"):
            if (base := 1 if form == "squares" else self.pair_base) is None:
                raise needs_base("rows and columns")
            numbers = sectors_of(numbers, size, base)
        if form != "sectors" and not self.base:
            numbers = [number - 1 for number in numbers]
        k = self.given.get("k") if game.k is None else game.k
        return Play(size, tuple(numbers), k, self.given.get("variant") or game.variant)

    def labels(self, game: Game) -> Labels | None:
        """The names by order of play, and the claimed verdict."""
        labels = self.seated(game).labels
        if labels and labels.claimed and labels.claimed not in claims.RESULTS:
            labels = labels._replace(
                claimed=USUAL_MEANINGS.get(labels.claimed) or self.claims.get(labels.claimed)
            )
        return labels if labels and any(labels) else None

    def seated(self, game: Game) -> Game:
        """The game with the player who began named first. Its result may still be a code."""
        if not (self.o_begins or self.reversed_results):
            return game
        seating = list(game.seating or ())
        return claims.seated(game, seating in self.o_begins, seating in self.reversed_results)

    def board(self, board: Board) -> BoardState:
        """The board in the usual tiles, with its own options before those given. Raises InvalidRecord."""
        values = {name: board.given.get(name, self.given.get(name)) for name in BOARD_OPTIONS}
        state = BoardState(tiles.translate(board.rows, self.tiles), **values)
        if "player" in board.given:
            player = tiles.side_of(board.given["player"], self.players or self.tiles)
            return state._replace(player=None if player not in tuple(Player) and _is_over(state) else player)
        if "first" in board.given and not state.player:
            marks = Counter(tile for row in state.board for tile in row)
            if marks[3] + marks[30] == marks[5] + marks[50]:
                return state._replace(player=board.given["first"])
        return state

    def spelled(self, game: Game) -> tuple[int | None, Moves]:
        """A game's size and moves, once the file's habit of spelling is undone."""
        size, (numbers, form, _), spelling = game.size, game.moves, self.spelling
        if form == "digits":
            numbers, form = numbers if spelling == "digits" else [one_number(game.moves)], "sectors"
        elif form == "pairs" and spelling == "decimal commas" and not any(numbers[1::2]):
            numbers, form = numbers[0::2], "sectors"
        while form == "sectors" and numbers and numbers[-1] in (-1, 0 if spelling == "zeros" else -1):
            numbers = numbers[:-1]
        if form == "squares" and spelling == "no i":
            numbers = numbers.copy()
            numbers[1::2] = [0 if col == _LETTER_I else col - (col > _LETTER_I) for col in numbers[1::2]]
        elif form == "sectors" and spelling == "two digits":
            numbers, form = [digit for number in numbers for digit in divmod(number, 10)], "pairs"
        elif form == "sectors" and spelling == "pairs":
            form = "pairs" if len(numbers) == 2 else "broken pairs"
        elif form == "sectors" and size is None and numbers:
            if spelling == "sized":
                size, numbers = numbers[0], numbers[1:]
            elif "size" not in self.given:
                size = evidence.size_if_full(numbers)
        return self.size if size is None else size, Moves(numbers, form)


def stated_conventions(options: Options) -> Conventions:
    """The conventions of a file that shows nothing beyond what the options state."""
    given = {
        name: value for name in (*BOARD_OPTIONS, "size") if (value := getattr(options, name)) is not None
    }
    return Conventions(given, None, options.size, 1 if options.base is None else options.base, options.base)


def infer(sample: Sequence[Record], options: Options) -> tuple[Conventions, list[str]]:
    """A file's conventions, and notes on them. Raises BrokenInput where one that matters is in doubt."""
    games = [record for record in sample if isinstance(record, Game) and record.moves.numbers]
    found = _spelling(games, options)
    notes = [_SPELLINGS[found.spelling]] if found.spelling else []
    notes += [f"the moves show a {found.size}×{found.size} field"] if found.size and not options.size else []
    if (base := options.base) is None:
        base = evidence.infer_base(_plays(found, [g for g in games if found.spelled(g)[1].form == "sectors"]))
        if base is None:
            raise needs_base("the sectors")
        notes += [] if base else [FROM_ZERO]
        notes += [] if found.pair_base is None else [f"rows and columns count from {found.pair_base}"]
    found.base = base
    judged = [g for g in claims.some(games) if found.spelled(g)[0]]
    legal = [
        (game, play) for game, play in zip(judged, _plays(found, judged), strict=True) if play.is_legal(base)
    ]
    of_size = [[play for _, play in legal if play.size == size] for size in {play.size for _, play in legal}]
    weighed = [[play for _, play in legal], *(plays for plays in of_size if len(plays) > 9)]
    notes += next(filter(None, (_unfinished(plays, base) for plays in weighed)), [])
    if found.spelling == "digits" and not base and games[30:] and all(g.moves.numbers[0] for g in games):
        notes.append(_LOST_ZEROS)
    notes += _weigh_claims(found, legal, sample, options)
    boards = [record for record in sample if isinstance(record, Board)]
    found.tiles = tiles.parse_tiles(options.tiles) if options.tiles else tiles.infer([b.rows for b in boards])
    found.players = tiles.infer_players(boards, found.tiles)
    if found.tiles and not options.tiles:
        notes.append("tiles: X is {!r}, O is {!r}, blank is {!r}".format(*found.tiles))
    return found, notes


def _weigh_claims(
    found: Conventions, judged: claims.Played, sample: Sequence[Record], options: Options
) -> list[str]:
    """Settle who began and what the results mean, by some `judged` games. Return notes on that.

    A rule may show in only a few games, so the whole `sample` is searched for one.
    """
    base = found.base
    labelled = [game for game in sample if isinstance(game, Game) and game.labels and found.spelled(game)[0]]
    plays = zip(labelled, _plays(found, labelled), strict=True)
    # A forfeit proves nothing, but the form of its result may show that the file is in the style of chess.
    legal = [
        (game, play) for game, play in plays if play._replace(moves=play.moves or (base,)).is_legal(base)
    ]
    found.o_begins, found.reversed_results, notes = claims.infer_seats(legal, base)
    verdicts = [(found.seated(game), play.end(base)[1]) for game, play in judged if game.labels]
    found.claims = claims.meanings_of_codes(verdicts)
    notes += claims.check_starters(verdicts, options)
    claims.check_variant(((play, (found.labels(game) or Labels()).claimed) for game, play in legal), base)
    return notes


def trial(items: Iterable[object], options: Options) -> list[Play]:
    """The records of one reading of a sample, as games to weigh."""
    records = [item for item in items if isinstance(item, Record)]
    return _plays(_spelling([record for record in records if isinstance(record, Game)], options), records)


def needs_base(what: str) -> BrokenInput:
    return BrokenInput("needs_base", f"{what} may count from 0 or from 1; give --base 0 or --base 1")


def _plays(found: Conventions, records: Sequence[Record]) -> list[Play]:
    """A game for each record. What is still in doubt is filled in, as the reading itself will ask for it."""
    lenient = replace(found, size=found.size or MAX_SIZE, pair_base=found.pair_base or 0)
    plays = []
    for record in records:
        try:
            plays.append(lenient.game(record) if isinstance(record, Game) else _NO_GAME)
        except InvalidRecord:
            plays.append(_NO_GAME)
    return plays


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
    if most(moves.form == "pairs" for moves in games if len(moves.numbers) > 2):
        return "pairs"
    tails = [numbers[numbers.index(0) :] for numbers, form, _ in games if form == "sectors" and 0 in numbers]
    are_padded = nearly_all(not any(tail) for tail in tails) and any(tail[:2] == [0, 0] for tail in tails)
    return "zeros" if are_padded and len(games) > 1 else None


def _possible_spellings(games: list[Game]) -> Iterator[str]:
    """Those under which games would be right that are wrong as they stand."""
    sectors = [game for game in games if game.moves.form == "sectors" and game.moves.numbers]
    if any(game.size is None and game.moves.numbers[0] in game.moves.numbers[1:] for game in sectors):
        yield "sized"
    if most(MIN_SIZE**2 < max(game.moves.numbers) < 100 and (game.size or 0) < 10 for game in sectors):
        yield "two digits"
    letters = {col for game in games if game.moves.form == "squares" for col in game.moves.numbers[1::2]}
    if _LETTER_I + 1 in letters and _LETTER_I not in letters:
        yield "no i"


def _under(spelling: str | None, games: list[Game], options: Options) -> Conventions:
    """The size, and the first row and column, that the games show in one spelling."""
    found = replace(stated_conventions(options), spelling=spelling, base=1)
    pairs = [
        moves.numbers for _, moves in map(found.spelled, games) if moves.form == "pairs" and moves.numbers
    ]
    if not options.size:
        unsized = [found.spelled(game)[1] for game in games if game.size is None and spelling != "sized"]
        found.size = _size([moves for moves in unsized if moves.numbers], options.k)
    if pairs and options.base is None:
        spelled = (each for each in map(found.spelled, games) if each[1].form == "pairs")
        edges = Counter((0 in moves.numbers, size in moves.numbers) for size, moves in spelled)
        zero, one = edges[True, False], edges[False, True]
        found.pair_base = 0 if zero > 2 * one else 1 if one > 2 * zero else None
    return found


def _size(games: list[Moves], k: int | None) -> int | None:
    if not (pairs := [moves.numbers for moves in games if is_paired(moves)]):
        return evidence.infer_size([moves.numbers for moves in games], k)
    base = int(nearly_all(0 not in numbers for numbers in pairs))
    size = sorted(map(max, pairs))[len(pairs) * 9 // 10] + 1 - base
    fitting = [sectors_of(game, size, base) for game in pairs if base <= min(game) <= max(game) < size + base]
    return size if evidence.infer_size(fitting, k) == size else None


def _unfinished(plays: list[Play], base: int) -> list[str]:
    """A warning if most games have no end. If they prove another k, the file is refused instead."""
    unfinished = [play for play in plays if not play.is_full and not play.end(base)[0]]
    if 2 * len(unfinished) <= len(plays):
        return []
    if not most(not p.k and usual_k(p.size, p.variant) == p.size > MIN_SIZE for p in unfinished):
        return [STOPPED_EARLY] if len(plays) > 2 else []
    if k := evidence.infer_k(unfinished):
        advice = f"give --k {k}, or --k {unfinished[0].size} if they are unfinished"
        raise BrokenInput("needs_k", f"no k is stated, but the games stop at {k} in a line; {advice}")
    return [NEEDS_K]


def _is_over(state: BoardState) -> bool:
    try:
        return Position.read(state.board, state.k, state.rules, state.variant).result()[0] is not Status.MOVE
    except TictacError:
        return False
