"""Clean text, recognised and framed by a few passes in C rather than line by line."""

import re
from functools import cache

from tictac.formats.records import Reading
from tictac.options import Options
from tictac.rules import MAX_SIZE, MIN_SIZE
from tictac.segments import Games

_CLEAN_BYTES = b"0123456789 \t,;\n"
_SIZES = {b"%d" % size: size for size in range(MIN_SIZE, MAX_SIZE + 1)}
_SPACES = bytes.maketrans(b"\t,;", b"   ")
_SMALL_FILE_BYTES = 4 << 10
# The first branch is only a short cut through the second.
_NO_GAME_FOLLOWS = re.compile(rb"\n(?![0-9][ \t,;][0-9]|[0-9]++[ \t,;]++[0-9])")


def read_small(head: bytes, options: Options) -> Reading | None:
    """The reading of a small, whole file of legal games that no other layout could explain.

    Archives hold such files by the hundred thousand, so this takes microseconds.
    """
    if len(head) > _SMALL_FILE_BYTES or not is_clean(head):
        return None
    lines = head.rstrip().translate(_SPACES).split(b"\n")
    step = 2 if lines[0] in _SIZES and not len(lines) % 2 else 1
    if step == 2:
        if not all(size in _SIZES for size in lines[0::2]):
            return None
        lines = list(map(b" ".join, zip(lines[0::2], lines[1::2], strict=True)))
    lone_game = len(lines) == 1
    proven = False
    for line in lines:
        written, *moves = line.split() or (b"",)
        taken = set(moves)
        size = _SIZES.get(written)
        if not size or not 1 < len(taken) == len(moves) or not taken <= _sectors(size) or line[0] == 32:
            return None
        # A full field shows the numbering, and that the first number is neither a move nor an id.
        proven = proven or len(moves) == size * size
        if lone_game and (step == 2 or size == MIN_SIZE or written in taken):
            proven = True
    if not proven:
        return None
    games = Games(1, range(1, step * len(lines) + 1, step), b"\n".join(lines) + b"\n", options.k)
    return Reading("two-line" if step == 2 else "one-line", (), iter((games,)))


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
    first_line = b"\n" + block[: block.find(b"\n")]
    return not (_NO_GAME_FOLLOWS.match(first_line) or _NO_GAME_FOLLOWS.search(block, 0, len(block) - 1))


def count_lines(block: bytes) -> int:
    """`replace` leaps from one line end to the next, where `count` looks at every byte."""
    if block.find(b"\n") > 100:
        return len(block) - len(block.replace(b"\n", b""))
    return block.count(b"\n")


@cache
def _sectors(size: int) -> frozenset[bytes]:
    return frozenset(b"%d" % sector for sector in range(1, size * size + 1))


@cache
def _empty_cell(separator: bytes) -> re.Pattern[bytes]:
    return re.compile(rb"S *+S(?<!SSS)[ S]{0,1000}+[^\n]".replace(b"S", separator))
