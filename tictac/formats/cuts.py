"""Finding the stretches of usual lines in a block, and joining the cuts that are made of them.

A blank line, a comment or a damaged record then costs only itself: the lines around it still go to a worker
unread.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, compress
from typing import NamedTuple

from tictac.formats.items import BLANK, Cut, Item, Skip
from tictac.formats.text import BLOCK_BYTES


class Stretch(NamedTuple):
    """Consecutive lines, of which all or none are usual."""

    lines: Sequence[int]  # their numbers
    text: bytes
    is_usual: bool


def stretches(numbers: Sequence[int], block: bytes, usual: re.Pattern[bytes]) -> Iterator[Stretch | Skip]:
    """Part a block of lines into the matches of `usual`, which must be whole lines, and what lies between.

    Empty lines are taken out first, so that they do not end a stretch.
    """
    if block.startswith(b"\n") or b"\n\n" in block:
        lines = block.split(b"\n")
        yield BLANK._replace(extent=lines.count(b"") - 1)
        numbers, block = list(compress(numbers, lines)), b"\n".join([*filter(None, lines), b""])
    ends = chain.from_iterable(found.span() for found in usual.finditer(block))
    start = line = 0
    for at, end in enumerate(chain(ends, [len(block)])):
        if count := block.count(b"\n", start, end):
            yield Stretch(numbers[line : line + count], block[start:end], bool(at % 2))
        start, line = end, line + count


def cut_of(line: int, record: str, reader: str, settings: str, extent: int = 1) -> Cut:
    """One record as a cut. It may have several lines."""
    return Cut(range(line, line + 1), record.replace("\n", "\r").encode() + b"\n", reader, settings, extent)


def joined(items: Iterable[Item]) -> Iterator[Item]:
    """The same items, with neighbouring short cuts that are read alike made into one.

    Records keep their order. A skip does not part two cuts: it is only counted, and so may overtake them.
    """
    held: list[Cut] = []
    size = 0
    try:
        for item in items:
            short = item if isinstance(item, Cut) and len(item.text) < BLOCK_BYTES // 2 else None
            if held and not isinstance(item, Skip):
                is_alike = short and (short.reader, short.settings) == (held[0].reader, held[0].settings)
                if not is_alike or size >= BLOCK_BYTES:
                    yield _one_cut(held)
                    held, size = [], 0
            if short:
                held.append(short)
                size += len(short.text)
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
