"""Games in one long stream of numbers, where line ends mean nothing."""

from collections.abc import Iterator
from functools import cache
from itertools import islice

from tictac.formats import evidence
from tictac.formats.evidence import Game
from tictac.formats.limits import MAX_RECORD_BYTES
from tictac.formats.lines import Text
from tictac.formats.plain.framing import as_game
from tictac.formats.plain.rows import Tokenizer
from tictac.formats.records import Bad, BrokenInput, GameText, Record
from tictac.formats.spelling import SIZES
from tictac.judging.single import judge
from tictac.rules import MAX_SIZE

_AHEAD = 2 * (MAX_SIZE**2 + 1) + 1  # two whole games
_LONGEST_DAMAGE = 100_000
_LONGEST_COMMENT = 32 << 10

Token = tuple[int, str]  # with its line


def tokens_of(text: Text, tokenizer: Tokenizer) -> Iterator[Token]:
    number, partial = text.first_line, b""
    try:
        for block in text.blocks():
            block, partial = partial + block, b""
            end = block.rfind(b"\n") + 1
            if len(block) - end > _LONGEST_COMMENT:
                end = max(end, _after_last_separator(block))
            yield from _tokens(block[:end], number, tokenizer)
            number, partial = number + block.count(b"\n"), block[end:]
            if len(partial) > MAX_RECORD_BYTES:
                raise BrokenInput("too_long", f"line {number} goes on for a megabyte without a separator")
    except BrokenInput:
        yield from _tokens(partial[: _after_last_separator(partial)], number, tokenizer)
        raise
    yield from _tokens(partial, number, tokenizer)


def _after_last_separator(block: bytes) -> int:
    return max(map(block.rfind, b" \t,;")) + 1


def _tokens(block: bytes, number: int, tokenizer: Tokenizer) -> Iterator[Token]:
    for row in tokenizer.rows(enumerate(block.decode(errors="replace").split("\n"), number)):
        if row.fault:
            raise BrokenInput(row.fault.code, f"line {row.line}: {row.fault.reason}")
        for token in row.tokens:
            yield row.line, token


class _Window:
    """The next tokens, enough of them to see two games ahead."""

    def __init__(self, tokens: Iterator[Token]) -> None:
        self._source = tokens
        self._held: list[Token] = []
        self._at = 0
        self.broken: BrokenInput | None = None

    def advance(self, count: int) -> bool:
        """Whether any token is left."""
        self._at += count
        if len(self._held) - self._at < _AHEAD:
            self._held, self._at = self._held[self._at :], 0
            try:
                self._held += islice(self._source, 8 * _AHEAD)
            except BrokenInput as error:
                self.broken = error
        return self._at < len(self._held)

    @property
    def line(self) -> int:
        return self._held[self._at][0]

    def tokens(self, offset: int, count: int) -> list[str]:
        return [token for _, token in self._held[self._at + offset : self._at + offset + count]]

    def longest_game(self, offset: int = 0) -> list[str]:
        size = SIZES.get("".join(self.tokens(offset, 1)))
        return self.tokens(offset, size * size + 1) if size else []

    def has_full_game(self, offset: int = 0) -> bool:
        tokens = self.longest_game(offset)
        return bool(tokens) and set(tokens[1:]) in _full_fields(SIZES[tokens[0]])


@cache
def _full_fields(size: int) -> tuple[set[str], ...]:
    return tuple(set(map(str, range(base, size * size + base))) for base in (1, 0))


def full_games(tokens: Iterator[Token], k: int | None) -> Iterator[Record]:
    """Each game fills its field. After damage, the next run of numbers that does so is the next game."""
    window = _Window(tokens)
    more = window.advance(0)
    while more:
        line, game = window.line, window.longest_game()
        # A game that lacks a move can borrow the next one's size, and so look full.
        borrowed = game and game[-1] in SIZES and window.has_full_game(len(game) - 1)
        if window.has_full_game() and not (borrowed and not window.has_full_game(len(game))):
            yield GameText(line, " ".join(game), k)
            more = window.advance(len(game))
            continue
        game = window.tokens(0, 1)
        while (more := window.advance(1)) and not _starts_anew(window):
            game += window.tokens(0, 1)
            if len(game) > _LONGEST_DAMAGE:
                raise BrokenInput(
                    "too_long", f"from line {line} on, {_LONGEST_DAMAGE:,} numbers hold no game"
                )
        if more and evidence.grade(as_game(game)):
            yield Bad(line, "missing_move", f"the game has only {len(game) - 1} moves before the next begins")
        elif more or not window.broken:
            yield GameText(line, " ".join(game), k)
    if window.broken:
        raise window.broken


def _starts_anew(window: _Window) -> bool:
    """A damaged game's last move and the start of the next can look like a game; what follows tells."""
    if window.tokens(0, 1)[0] not in SIZES or not window.has_full_game():
        return False
    end = len(window.longest_game())
    followed = not window.tokens(end, 1) or window.has_full_game(end)
    return followed or not any(map(window.has_full_game, range(1, end)))


def games_to_the_win(tokens: Iterator[Token], k: int | None, base: int) -> Iterator[Record]:
    """Each game stops at its win. Nothing marks the next one after damage, so reading ends there."""
    window = _Window(tokens)
    more = window.advance(0)
    while more:
        longest = window.longest_game()
        length = _length_to_the_win(as_game(longest, k), base)
        if not length and (
            not longest or window.tokens(len(longest), 1) or not evidence.grade(as_game(longest))
        ):
            reason = f"a game on line {window.line} is damaged, and nothing shows where the next begins"
            raise BrokenInput("corrupt", reason)
        if length or not window.broken:
            yield GameText(window.line, " ".join(longest[: length + 1] if length else longest), k)
        more = window.advance(length + 1 if length else len(longest))
    if window.broken:
        raise window.broken


def _length_to_the_win(game: Game, base: int) -> int | None:
    sectors: dict[int, None] = {}
    for move in game.moves:
        if move + 1 - base in sectors or not base <= move < game.size**2 + base:
            break
        sectors[move + 1 - base] = None
    if not sectors:
        return None
    decided_at = judge(game.size, sectors, min(game.k or game.size, game.size)).decided_at
    return decided_at or (len(sectors) if len(sectors) == game.size**2 else None)
