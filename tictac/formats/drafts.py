"""Drafts: records whose size, numbering or tiles can only be known from the file as a whole."""

from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import chain
from typing import Any, NamedTuple

from tictac.errors import InvalidRecord
from tictac.formats import evidence
from tictac.formats.batching import segments_of
from tictac.formats.boards.tiles import Tiles
from tictac.formats.evidence import Game
from tictac.formats.limits import HEAD_BYTES
from tictac.formats.records import FROM_ZERO, Bad, Board, BrokenInput, GameText, Reading, Record
from tictac.formats.spelling import Moves
from tictac.options import Options
from tictac.rules import MAX_SIZE, MIN_SIZE
from tictac.segments import BoardState

BOARD_OPTIONS = BoardState._fields[1:]

_SAMPLE_RECORDS = 3000


class GameDraft(NamedTuple):
    line: int
    size: int | None
    moves: Moves
    k: int | None = None
    tags: str | None = None


class BoardDraft(NamedTuple):
    line: int
    rows: list[list[str]]  # of symbols
    given: Mapping[str, Any]  # the record's own options
    tags: str | None = None


Draft = GameDraft | BoardDraft | Bad


def settle(layout: str, notes: list[str], drafts: Iterator[Draft], options: Options) -> Reading:
    """Read a file of drafts. If nearly all of them lack an option, the file is refused as one."""
    sample, rest = take_sample(drafts)
    conventions = Conventions(sample, options)
    records = [conventions.apply(draft) for draft in sample]
    lacking = [record for record in records if isinstance(record, Bad) and record.code.startswith("needs_")]
    if lacking and len(lacking) > 20 * sum(not isinstance(record, Bad) for record in records):
        raise BrokenInput(lacking[0].code, lacking[0].reason)
    segments = segments_of(chain(records, map(conventions.apply, rest)), conventions.text_base)
    return Reading(layout, (*notes, *conventions.notes), segments)


def take_sample(drafts: Iterator[Draft]) -> tuple[list[Draft], Iterator[Draft]]:
    """The first drafts, and the rest. A break in the input is left for the rest to raise."""
    sample: list[Draft] = []
    room = HEAD_BYTES
    try:
        for draft in drafts:
            sample.append(draft)
            if isinstance(draft, GameDraft):
                room -= len(draft.moves.numbers) + len(draft.tags or "")
            elif isinstance(draft, BoardDraft):
                room -= sum(map(len, draft.rows)) + len(draft.tags or "")
            if room < 0 or len(sample) == _SAMPLE_RECORDS:
                break
    except BrokenInput as error:
        return sample, error.when_iterated()
    return sample, drafts


class Conventions:
    """The size, numbering and tiles that the options state or a sample proves. None where neither does."""

    def __init__(self, sample: list[Draft], options: Options) -> None:
        self.options = options
        self.notes: list[str] = []
        boards = [draft.rows for draft in sample if isinstance(draft, BoardDraft)]
        self.tiles = Tiles.of_file(boards, options.tiles, self.notes)
        games = [draft for draft in sample if isinstance(draft, GameDraft) and draft.moves.numbers]
        sectors = [game for game in games if game.moves.form == "sectors"]
        pairs = [game for game in games if game.moves.form != "sectors"]
        self.size_leads = self._size_leads([game.moves.numbers for game in sectors if game.size is None])
        self.size = options.size or self._infer_size([game for game in games if game.size is None])
        self.base = self.pair_base = options.base
        if options.base is None:
            self.base = evidence.infer_base(self._sized(sectors))
            self.pair_base = evidence.infer_pair_base(self._sized(pairs))
            if self.base == 0:
                self.notes.append(FROM_ZERO)
            if self.pair_base is not None and pairs[0].moves.form == "pairs":
                self.notes.append(f"rows and columns count from {self.pair_base}")
        self.text_base = 1 if self.base is None else self.base
        columns = {col for game in pairs if game.moves.form == "names" for col in game.moves.numbers[1::2]}
        self.skips_letter_i = 10 in columns and 9 not in columns
        if columns:
            self.notes.append("a1 is the top left sector")

    def apply(self, draft: Draft) -> Record:
        try:
            if isinstance(draft, GameDraft):
                return self._game(draft)
            return (
                Board(draft.line, self.state(draft), draft.tags) if isinstance(draft, BoardDraft) else draft
            )
        except InvalidRecord as error:
            return Bad(draft.line, error.code, error.reason)

    def state(self, draft: BoardDraft) -> BoardState:
        values = {name: draft.given.get(name, getattr(self.options, name)) for name in BOARD_OPTIONS}
        if "player" in draft.given:
            values["player"] = self.tiles.side(draft.given["player"])
        return BoardState(self.tiles.translate(draft.rows), **values)

    def _game(self, draft: GameDraft) -> GameText:
        if not draft.moves.numbers:
            raise InvalidRecord("no_moves", "the record has no moves")
        if not (game := self._as_game(draft)):
            raise InvalidRecord("needs_size", "the field's size is neither stated nor proven; give --size")
        if draft.moves.form != "sectors":
            moves = self._sectors(game, draft.moves.form)
        elif self.base is None:
            raise needs_base()
        else:
            moves = game.moves
        return GameText(draft.line, f"{game.size} {' '.join(map(str, moves))}", game.k, draft.tags)

    def _as_game(self, draft: GameDraft) -> Game | None:
        size, (numbers, form) = draft.size, draft.moves
        if size is None and form == "sectors":
            if self.size_leads:
                size, numbers = numbers[0], numbers[1:]
            elif not self.options.size:
                size = evidence.size_if_full(numbers)
        size = self.size if size is None else size
        return None if size is None else Game(size, numbers, self.options.k if draft.k is None else draft.k)

    def _sized(self, drafts: list[GameDraft]) -> list[Game]:
        return [game for draft in drafts if (game := self._as_game(draft))]

    def _sectors(self, game: Game, form: str) -> list[int]:
        base = 1 if form == "names" else self.pair_base
        if base is None:
            raise InvalidRecord(
                "needs_base", "rows and columns may count from 0 or from 1; give --base 0 or --base 1"
            )
        if form == "names" and self.skips_letter_i:
            raise InvalidRecord("unsupported", "the column letters may skip i; write the moves as numbers")
        sectors = []
        for move, (row, col) in enumerate(zip(game.moves[0::2], game.moves[1::2], strict=True), 1):
            on_field = 0 <= row - base < game.size and 0 <= col - base < game.size
            if not on_field and MIN_SIZE <= game.size <= MAX_SIZE:  # a bad size is the judge's to name
                limits = f"a {game.size}×{game.size} field has {base} to {game.size + base - 1}"
                reason = f"move {move} is row {row}, col {col}, out of range: {limits}"
                raise InvalidRecord("sector_out_of_range", reason)
            sectors.append((row - base) * game.size + col - base + self.text_base)
        return sectors

    def _size_leads(self, games: list[list[int]]) -> bool:
        """Whether cells that seem to hold moves hold whole simulations, each with its size first."""
        games = games[:200]
        led = [Game(numbers[0], numbers[1:]) for numbers in games]
        proofs = sum(game.size in game.moves and evidence.grade(game) == evidence.FINISHED for game in led)
        return 4 * proofs > len(games) and (proofs > 1 or not self.options.size)

    def _infer_size(self, games: list[GameDraft]) -> int | None:
        if not games or self.size_leads:
            return None
        if pairs := [game.moves.numbers for game in games if game.moves.form != "sectors"]:
            size = _size_of_pairs(pairs, self.options.k)
        else:
            size = evidence.infer_size([game.moves.numbers for game in games], self.options.k)
        if size:
            self.notes.append(f"the moves show a {size}×{size} field")
        return size


def needs_base() -> BrokenInput:
    return BrokenInput("needs_base", "the sectors may count from 0 or from 1; give --base 0 or --base 1")


def _size_of_pairs(games: list[list[int]], k: int | None) -> int | None:
    used = Counter(number for numbers in games for number in numbers)
    common = [number for number, count in used.items() if 50 * count >= max(used.values())]
    base = min(common)
    size = max(common) + 1 - base
    if base not in (0, 1):
        return None
    sectors = [
        [(row - base) * size + col - base + 1 for row, col in zip(game[0::2], game[1::2], strict=True)]
        for game in games
    ]
    return size if evidence.infer_size(sectors, k) == size else None
