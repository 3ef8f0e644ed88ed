"""Games in one long stream of numbers, where line ends mean nothing."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from tictac.formats.items import Bad, BrokenInput, Game, Item, Skip, attempt
from tictac.formats.notation.line_parts import Splitter
from tictac.formats.notation.moves import parse_moves
from tictac.formats.notation.tokens import SIZES, parse_size
from tictac.formats.plays import as_play, legal_start
from tictac.formats.text import MAX_RECORD_BYTES, Text
from tictac.options import Options
from tictac.rules import MAX_SIZE

_AHEAD = 3 * (MAX_SIZE**2 + 1)  # three whole games
_LONGEST_COMMENT = 32 << 10
_BETWEEN = Skip("title, blank, comment or count")


class Token(NamedTuple):
    text: str
    line: int
    starts_line: bool = False


class StreamLayout(NamedTuple):
    splitter: Splitter
    first_line: int
    skipped: int  # 1 if the first number counts the games
    base: int | None  # None where games fill their fields; else they stop at the win


def cut(text: Text, settings: StreamLayout, options: Options) -> Iterator[Item]:
    counted, last_line = text.first_line - 1, 0

    def numbers() -> Iterator[Token]:
        nonlocal last_line
        for token in stream_tokens(text.from_line(settings.first_line), Splitter(settings.splitter.titles)):
            last_line = token.line
            yield from [token] if token.text else ()

    for tokens, is_short in games_in(islice(numbers(), settings.skipped, None), settings, options):
        line, end = tokens[0].line, tokens[-1].line
        yield _BETWEEN._replace(extent=max(line - 1 - counted, 0))
        reason = f"the game has only {len(tokens) - 1} moves before the next begins"
        record = Bad(line, "missing_move", reason) if is_short else attempt(_game, line, texts_of(tokens))
        yield record._replace(extent=end - max(counted, line - 1))
        counted = end
    yield _BETWEEN._replace(extent=last_line - counted)


def texts_of(tokens: list[Token]) -> list[str]:
    return [token.text for token in tokens]


def _game(line: int, texts: list[str]) -> Game:
    return Game(line, parse_size(texts[0]), parse_moves(" ".join(texts[1:])))


def stream_tokens(text: Text, splitter: Splitter) -> Iterator[Token]:
    """The tokens, however long their lines are, and then an empty one on the last line."""

    def tokens_in(piece: bytes) -> Iterator[Token]:
        for row in splitter.rows(enumerate(piece.decode(errors="replace").split("\n"), number)):
            if row.fault:
                raise BrokenInput(row.fault.code, f"line {row.line}: {row.fault.reason}")
            yield from (Token(token, row.line, not at) for at, token in enumerate(row.tokens))

    number, partial, is_ended = text.first_line, b"", True
    for block in filter(None, text.blocks()):
        block, is_ended = partial + block, block.endswith(b"\n")
        end = block.rfind(b"\n") + 1
        if len(block) - end > _LONGEST_COMMENT or not (end or b"#" in block or b"/" in block):
            end = max(end, max(map(block.rfind, b" \t,;")) + 1)
        yield from tokens_in(block[:end])
        number, partial = number + block.count(b"\n"), block[end:]
        if len(partial) > MAX_RECORD_BYTES:
            raise BrokenInput("too_long", f"line {number} goes on for a megabyte without a separator")
    yield from tokens_in(partial)
    yield Token("", number - is_ended)


def games_in(
    tokens: Iterator[Token], settings: StreamLayout, options: Options
) -> Iterator[tuple[list[Token], bool]]:
    """Cut tokens into records. Yield each one's tokens, and whether it is a legal game cut short."""
    held: list[Token] = []
    broken: BrokenInput | None = None
    while True:
        try:
            held += islice(tokens, max(_AHEAD - len(held), 0))
        except BrokenInput as error:
            broken = error
        if not held:
            break
        if settings.base is not None:
            length, is_whole = _length_to_the_win(held, settings.base, options)
        elif not (is_whole := bool(length := full_length(held, 0)) and not _has_borrowed(held, length)):
            starts = (
                at for at in range(1, len(held)) if (n := full_length(held, at)) and _leads_on(held, at, n)
            )
            length = next(starts, len(held) if len(held) < _AHEAD else _AHEAD // 3)
        if broken and not is_whole and length == len(held):
            break
        yield (
            held[:length],
            not is_whole and length < len(held) and bool(as_play(texts_of(held[:length])).grade),
        )
        del held[:length]
    if broken:
        raise broken


def full_length(tokens: list[Token], at: int) -> int:
    """How many tokens the game has that starts here and fills its field. 0 if there is none."""
    if at >= len(tokens) or not (size := SIZES.get(tokens[at].text)):
        return 0
    if len(set(texts_of(tokens[at + 1 : at + 10]))) < 9:  # a short cut
        return 0
    play = as_play(texts_of(tokens[at : at + size**2 + 1]))
    return size**2 + 1 if play.is_full and play.grade else 0


def _has_borrowed(tokens: list[Token], length: int) -> bool:
    """Whether a game only looks full, because it lacks a move and took the next game's size for it."""
    return bool(full_length(tokens, length - 1)) and not full_length(tokens, length)


def _leads_on(tokens: list[Token], at: int, length: int) -> bool:
    """Whether a full game found here is real, and not a damaged game's end joined to the next one's start."""
    is_followed = at + length == len(tokens) or full_length(tokens, at + length)
    return bool(is_followed) or not any(full_length(tokens, later) for later in range(at + 1, at + length))


def _length_to_the_win(tokens: list[Token], base: int, options: Options) -> tuple[int, bool]:
    """How many tokens the first game has, and whether it is complete. After damage, reading cannot go on."""
    play = as_play(texts_of(tokens[: SIZES.get(tokens[0].text, 0) ** 2 + 1]), options.k)
    legal = legal_start(play.moves, play.size, base)
    play = play._replace(moves=legal, variant=options.variant)
    if legal and (length := play.end(base)[0] or len(legal) * play.is_full):
        return length + 1, True
    if len(legal) + 1 == len(tokens):  # the last game may be unfinished
        return len(tokens), False
    reason = f"a game on line {tokens[0].line} is damaged, and nothing shows where the next begins"
    raise BrokenInput("corrupt", reason)
