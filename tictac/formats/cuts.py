"""Finding the runs of usual lines in a block, and joining the cuts that are made of them.

A blank line, a comment or a damaged record then costs only itself: the lines around it still go to a worker
unread.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, compress
from typing import NamedTuple

from tictac.formats.items import BLANK, Cut, Item, Skip
from tictac.formats.text import BLOCK_BYTES


class Run(NamedTuple):
    """Consecutive lines, of which all or none are usual."""

    lines: Sequence[int]  # their numbers
    text: bytes
    is_usual: bool


def runs(numbers: Sequence[int], block: bytes, usual: re.Pattern[bytes]) -> Iterator[Run | Skip]:
    """Part a block of lines into the matches of `usual`, which must be whole lines, and what lies between.

    Empty lines are taken out first, so that they do not end a run.
    """
    if block.startswith(b"\n") or b"\n\n" in block:
        lines = block.split(b"\n")
        yield BLANK._replace(extent=lines.count(b"") - 1)
        numbers, block = list(compress(numbers, lines)), b"\n".join([*filter(None, lines), b""])
    ends = chain.from_iterable(found.span() for found in usual.finditer(block))
    start = line = 0
    for at, end in enumerate(chain(ends, [len(block)])):
        if count := block.count(b"\n", start, end):
            yield Run(numbers[line : line + count], block[start:end], bool(at % 2))
        start, line = end, line + count


def cut_of(line: int, record: str, reader: str, settings: str, extent: int = 1) -> Cut:
    """One record as a cut. It may have several lines."""
    return Cut(range(line, line + 1), record.replace("\n", "\r").encode() + b"\n", reader, settings, extent)


def joined(items: Iterable[Item]) -> Iterator[Item]:
    """The same items, with neighbouring short cuts for one reader made into one. Skips do not part them."""
    held: list[Cut] = []
    size = 0
    try:
        for item in items:
            if isinstance(item, Skip):
                yield item
                continue
            is_short = isinstance(item, Cut) and len(item.text) < BLOCK_BYTES // 2
            if held and not (is_short and item[2:4] == held[0][2:4] and size < BLOCK_BYTES):
                yield _one_cut(held)
                held, size = [], 0
            if isinstance(item, Cut) and is_short:
                held.append(item)
                size += len(item.text)
            else:
                yield item
    except Exception:  # what came before a break in the input still counts
        if held:
            yield _one_cut(held)
        raise
    if held:
        yield _one_cut(held)


def _one_cut(cuts: list[Cut]) -> Cut:
    if len(cuts) == 1:
        return cuts[0]
    numbers, texts, readers, settings, extents = zip(*cuts, strict=True)
    lines = list(chain.from_iterable(numbers))
    regular = range(lines[0], lines[-1] + 1, max(lines[1] - lines[0], 1))  # which takes no room in a chunk
    is_regular = len(regular) == len(lines) and list(regular) == lines
    return Cut(regular if is_regular else lines, b"".join(texts), readers[0], settings[0], sum(extents))
