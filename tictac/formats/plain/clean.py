"""Clean text, recognised and framed by a few passes in C rather than line by line."""

import re
from functools import cache
from io import BytesIO
from math import isqrt

from tictac.formats.limits import SEGMENT_BYTES
from tictac.formats.records import Reading
from tictac.options import Options
from tictac.rules import MAX_SIZE, MIN_SIZE
from tictac.segments import Games

_CLEAN_BYTES = b"0123456789 \t,;\n"
_SIZES = {b"%d" % size: size for size in range(MIN_SIZE, MAX_SIZE + 1)}
_SPACES = bytes.maketrans(b"\t,;", b"   ")
_GAMES_CHECKED = 8
_GAME_START = re.compile(rb"[0-9]++[ \t,;]++[0-9]")
# The first branch is only a short cut through the second.
_NO_GAME_FOLLOWS = re.compile(rb"\n(?![0-9][ \t,;][0-9]|[0-9]++[ \t,;]++[0-9])")
_NO_THIRD_NUMBER = re.compile(rb"\n(?![0-9]++ ++[0-9]++ ++[0-9])")


def read_small(head: bytes, options: Options) -> Reading | None:
    """The reading of a small, whole, clean file whose first games no other layout could explain.

    Archives hold such files by the hundred thousand, so this takes microseconds.
    """
    if len(head) > SEGMENT_BYTES or not is_clean(head):
        return None
    text = head.rstrip().translate(_SPACES)
    lines = text.split(b"\n")
    layout, step = "one-line", 1
    if size := _SIZES.get(lines[0]):
        if len(lines) == size + 1 and all(len(line.split()) == size for line in lines[1:]):
            layout, lines = "wrapped", [b" ".join(lines)]
        elif len(lines) % 2 == 0 and all(line in _SIZES for line in lines[0::2]):
            layout, step = "two-line", 2
            lines = list(map(b" ".join, zip(lines[0::2], lines[1::2], strict=True)))
        text = b"\n".join(lines)
    text += b"\n"
    if not _are_plainly_games(lines[:_GAMES_CHECKED], size_apart=layout != "one-line"):
        return None
    if len(lines) > _GAMES_CHECKED and (b" 0" in text or _NO_THIRD_NUMBER.search(text, 0, len(text) - 1)):
        return None
    return Reading(layout, (), iter((Games(1, range(1, step * len(lines) + 1, step), text, options.k),)))


def _are_plainly_games(lines: list[bytes], *, size_apart: bool) -> bool:
    """All are legal, the first number is neither a move nor an id, and the sectors count from 1."""
    is_size, from_one, sizes = size_apart, len(lines) == 1, []
    for line in lines:
        written, *moves = line.split() or (b"",)
        size, taken = _SIZES.get(written, 0), set(moves)
        if not 1 < len(taken) == len(moves) or not taken <= _sectors(size) or line.startswith(b" "):
            return False
        if len(moves) == size * size:
            is_size = from_one = True
        else:
            is_size, from_one = is_size or written in taken, from_one or b"%d" % size**2 in taken
            sizes.append(size)
    if len(lines) == 1:  # alone, only a full field of moves could pass for a game
        return is_size or size == MIN_SIZE or isqrt(len(moves) + 1) ** 2 != len(moves) + 1
    may_be_ids = len(sizes) == len(lines) and sizes == sorted(set(sizes))
    return is_size and from_one and (size_apart or not may_be_ids)


def is_clean(block: bytes) -> bool:
    """Only digits and separators, and no empty cell between two numbers."""
    if block.translate(None, _CLEAN_BYTES):
        return False
    for separator in (b",", b";", b"\t"):
        if separator in block:
            spaced = b" " in block
            if (spaced or separator * 2 in block) and _empty_cell(separator).search(block):
                return False
    return True


def has_game_on_each_line(block: bytes) -> bool:
    """For a clean block: each line starts with a number and has another."""
    if _has_long_lines(block):
        return all(map(_GAME_START.match, BytesIO(block)))
    return bool(_GAME_START.match(block)) and not _NO_GAME_FOLLOWS.search(block, 0, len(block) - 1)


def count_lines(block: bytes) -> int:
    return len(block) - len(block.replace(b"\n", b"")) if _has_long_lines(block) else block.count(b"\n")


def _has_long_lines(block: bytes) -> bool:
    """Then it pays to leap between line ends, as files and `replace` do. `count` and `re` see every byte."""
    return block.find(b"\n") > 300


@cache
def _sectors(size: int) -> frozenset[bytes]:
    return frozenset(b"%d" % sector for sector in range(1, size * size + 1))


@cache
def _empty_cell(separator: bytes) -> re.Pattern[bytes]:
    return re.compile(rb"S *+S(?<!SSS)[ S]{0,1000}+[^\n]".replace(b"S", separator))
