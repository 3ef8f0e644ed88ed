"""Clean lines of numbers, recognised and framed by a few passes in C rather than line by line."""

import re
from functools import cache
from math import isqrt

from tictac.formats.inference.evidence import end_only_from_zero
from tictac.formats.items import BLANK, Fit, Item
from tictac.formats.plays import Play
from tictac.formats.readers.plain import is_clean, plain_cut
from tictac.formats.sniff.sniffed import Sniffed
from tictac.formats.text import BLOCK_BYTES, Text
from tictac.judging.single import ends_in_a_line, replay, usual_k
from tictac.options import Options
from tictac.rules import MAX_SIZE, MIN_GOMOKU_SIZE, MIN_SIZE

_SIZES = {b"%d" % size: size for size in range(MIN_SIZE, MAX_SIZE + 1)}
_SPACES = bytes.maketrans(b"\t,;", b"   ")
_GAMES_CHECKED = 8
_LONGEST_GAME = len("400, ") * (MAX_SIZE**2 + 1)
_NO_THIRD_NUMBER = re.compile(rb"\n(?![0-9]++ ++[0-9]++ ++[0-9])")


def sniff_clean(file: Text, options: Options) -> Sniffed | None:
    """Take a small, whole, clean file whose first games no other layout could explain.

    Archives hold such files by the hundred thousand, so this takes microseconds.
    """
    if (head := file.head)[:1].isalpha():  # a short cut
        return None
    is_told = options.layout or options.size or options.base == 0 or options.only or options.column
    if is_told or file.rest or file.first_line != 1 or len(head) > BLOCK_BYTES or not is_clean(head):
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
    if len(lines) > _GAMES_CHECKED and (
        _NO_THIRD_NUMBER.search(text, 0, len(text) - 1) or _may_count_from_zero(text, lines, options)
    ):
        return None
    items: list[Item] = [plain_cut(range(1, step * len(lines) + 1, step), text, count)]
    if (blank := head.count(b"\n", len(head.rstrip())) - 1) > 0:
        items.append(BLANK._replace(extent=blank))
    return Sniffed(file.name, Fit(layout, iter(items), kind="lines", is_plain=is_plain), options, len(head))


def _may_count_from_zero(text: bytes, lines: list[bytes], options: Options) -> bool:
    if b" 0" in text:
        return True
    size = _SIZES[lines[0].split()[0]]
    if size < MIN_GOMOKU_SIZE or b" %d" % size**2 in text:  # a short cut
        return False
    games = (list(map(int, line.split())) for line in lines if len(line) <= _LONGEST_GAME)
    return end_only_from_zero(Play(game[0], tuple(game[1:]), options.k) for game in games)


def _are_plain(lines: list[bytes], options: Options, *, size_apart: bool) -> bool | None:
    """Whether a file's first games leave nothing to infer. None if it needs the full sniffing."""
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


@cache
def _sectors(size: int) -> frozenset[bytes]:
    return frozenset(b"%d" % sector for sector in range(1, size * size + 1))
