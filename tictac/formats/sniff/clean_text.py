"""Clean lines of numbers, recognised and framed by a few passes in C rather than line by line."""

import re
from collections.abc import Sequence
from functools import cache, partial
from io import BytesIO
from math import isqrt
from typing import TYPE_CHECKING, Any

from tictac.formats.items import BLANK, Block, Fit, Item
from tictac.formats.sniff.sniffed import Sniffed
from tictac.formats.text import BLOCK_BYTES, Text
from tictac.judging.single import ends_in_a_line, replay, usual_k
from tictac.options import Options
from tictac.rules import MAX_SIZE, MIN_SIZE
from tictac.runtime.lazy import lazy

if TYPE_CHECKING:
    import numpy as np
else:
    np = lazy("numpy")

_CLEAN_BYTES = b"0123456789 \t,;\n"
_SIZES = {b"%d" % size: size for size in range(MIN_SIZE, MAX_SIZE + 1)}
_SPACES = bytes.maketrans(b"\t,;", b"   ")
_GAMES_CHECKED = 8
_GAME_START = re.compile(rb"[0-9]++[ \t,;]++[0-9]")
_NO_THIRD_NUMBER = re.compile(rb"\n(?![0-9]++ ++[0-9]++ ++[0-9])")
_ZERO_FRACTION = re.compile(rb"\.(?<=[0-9]\.)0*+(?=[ \t,;\n])")
_STATED_RULES = re.compile(rb" (?:k=[0-9]++(?: variant=[a-z]++)?|variant=[a-z]++)\n")


def sniff_clean(file: Text, options: Options) -> Sniffed | None:
    """Take a small, whole, clean file whose first games no other layout could explain.

    Archives hold such files by the hundred thousand, so this takes microseconds.
    """
    head = file.head
    is_told = options.layout or options.size or options.base == 0 or options.only or options.column
    if is_told or file.rest or file.first_line != 1 or len(head) > BLOCK_BYTES or not _is_clean(head):
        return None
    text = head.rstrip().translate(_SPACES)
    lines = text.split(b"\n")
    layout, step, count = "one-line", 1, len(lines)
    if size := _SIZES.get(lines[0]):
        if len(lines) == size + 1 and all(len(line.split()) == size for line in lines[1:]):
            layout, lines = "wrapped", [b" ".join(lines)]
        elif len(lines) % 2 == 0 and all(line in _SIZES for line in lines[0::2]):
            layout, step = "two-line", 2
            lines = list(map(b" ".join, zip(lines[0::2], lines[1::2], strict=True)))
        text = b"\n".join(lines)
    text += b"\n"
    if (is_plain := _are_plain(lines[:_GAMES_CHECKED], options, size_apart=layout != "one-line")) is None:
        return None
    if len(lines) > _GAMES_CHECKED and (b" 0" in text or _NO_THIRD_NUMBER.search(text, 0, len(text) - 1)):
        return None
    items: list[Item] = [plain_block(range(1, step * len(lines) + 1, step), text, count)]
    if (blank := head.count(b"\n", len(head.rstrip())) - 1) > 0:
        items.append(BLANK._replace(extent=blank))
    return Sniffed(file.name, Fit(layout, kind="lines", is_plain=is_plain), iter(items), options, len(head))


def plain_block(lines: Sequence[int], text: bytes, extent: int) -> Block:
    """Games that are each one clean line: the size and the sectors."""
    return Block(lines, text, "plain", "{}", extent)


def cleaned(block: bytes) -> bytes | None:
    """A block as the judge takes it, if it holds only numbers and gaps, and rules at line ends."""
    if b"." in block:
        block = _ZERO_FRACTION.sub(b"", block)
    if b"," in block and (b";" in block or b"\t" in block or b" " in block.replace(b", ", b"")):
        return None  # perhaps decimal commas, or pairs
    return block if _is_clean(_STATED_RULES.sub(b"\n", block) if b"=" in block else block) else None


def has_game_on_each_line(block: bytes) -> bool:
    """For a clean block: each line starts with a number and has another."""
    if len(block) < BLOCK_BYTES // 2:  # too little to load NumPy for
        return all(map(_GAME_START.match, BytesIO(block)))
    text = np.frombuffer(b"\n" + block + b"\n\n\n", np.uint8)
    starts = np.flatnonzero(text[: len(block)] == ord("\n"))
    # Most lines start with one or two digits, a gap and a digit. The others are matched one by one.
    gaps = starts + 2 + _are_digits(text.take(starts + 2))
    first, gap, after = text.take(starts + 1), text.take(gaps), text.take(gaps + 1)
    others = starts[~_are_digits(first) | _are_digits(gap) | (gap == ord("\n")) | ~_are_digits(after)]
    return all(map(partial(_GAME_START.match, block), others.tolist()))


def _are_digits(characters: Any) -> Any:
    return characters - ord("0") < 10


def _are_plain(lines: list[bytes], options: Options, *, size_apart: bool) -> bool | None:
    """Whether some games leave nothing to infer. None unless all are legal from 1, in the best layout."""
    games = []
    for line in lines:
        written, *moves = line.split() or (b"",)
        size, taken = _SIZES.get(written, 0), set(moves)
        if not 1 < len(taken) == len(moves) or not taken <= _sectors(size) or line.startswith(b" "):
            return None
        if len(moves) < size * size:
            games.append((size, moves))
    if not games or (len(lines) < 3 and all(size == MIN_SIZE for size, _ in games)):
        return True
    open_sizes = [size for size, moves in games if not _is_won(size, list(map(int, moves)), options)]
    if len(lines) == 1 and open_sizes and (size_apart or isqrt(len(moves) + 1) ** 2 != len(moves) + 1):
        return bool(options.k) or usual_k(size, options.variant) < size
    may_be_k = len(games) > 4 and len({moves[0] for _, moves in games}) == 1
    return True if 2 * len(open_sizes) < len(lines) and not may_be_k else None


def _is_won(size: int, sectors: list[int], options: Options) -> bool:
    k = min(options.k or usual_k(size, options.variant), size)
    return ends_in_a_line(size, sectors, k) or bool(replay(size, sectors, k)[0])


def _is_clean(block: bytes) -> bool:
    """Only digits and separators, and no empty cell between two numbers."""
    if block.translate(None, _CLEAN_BYTES):
        return False
    for separator in (b",", b";", b"\t"):
        if (
            separator in block
            and (b" " in block or separator * 2 in block)
            and _empty_cell(separator).search(block)
        ):
            return False
    return True


@cache
def _sectors(size: int) -> frozenset[bytes]:
    return frozenset(b"%d" % sector for sector in range(1, size * size + 1))


@cache
def _empty_cell(separator: bytes) -> re.Pattern[bytes]:
    return re.compile(rb"S *+S(?<!SSS)[ S]{0,1000}+[^\n]".replace(b"S", separator))
