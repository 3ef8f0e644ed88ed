"""Moves as R prints a vector: `c(1, 5, 9)`, or `1:7` where they are consecutive."""

import re
from collections.abc import Iterable

from tictac.rules import MAX_SIZE

_ITEM = r"\d{1,3}+(?::\d{1,3}+|L)?"
_VECTOR = re.compile(rf"\bc\( *+({_ITEM}(?> *+, *+{_ITEM})*+) *+\)")
_RANGE = re.compile(r"(\d{1,3}):(\d{1,3})")
# Perhaps after a row's name and a size
_ONLY_RANGE = re.compile(r'(?:"?\d++"?[,;\t ]++){0,2} *+"?(\d{1,3}+:\d{1,3}+)"?\s*+')


def has_ranges(texts: Iterable[str]) -> bool:
    """Whether `1:7` in these games is a range of seven moves, and not two moves parted by a colon."""
    games = [without_vectors(text) for text in texts]
    lone = [bool(_ONLY_RANGE.fullmatch(text)) for text in games if ":" in text]
    return all(lone) and len(lone) < max(len(games), 3)  # or they are all games of two moves


def without_vectors(text: str) -> str:
    """The text with its first `c(…)` replaced by the numbers that it stands for."""
    if "c(" not in text:
        return text
    return _VECTOR.sub(lambda found: _spelled_out(found[1].replace("L", "")) or found[0], text, count=1)


def without_range(text: str) -> str:
    """The text with its range written out, if all its moves are one range such as `1:7`."""
    if not (found := _ONLY_RANGE.fullmatch(text)):
        return text
    return text.replace(found[1], _spelled_out(found[1]) or f"c({found[1]})")


def _spelled_out(items: str) -> str | None:
    """The numbers that some numbers and ranges stand for. None if no game has that many."""
    numbers: list[int] = []
    for item in items.split(","):
        first, last = map(int, found.groups() if (found := _RANGE.search(item)) else (item, item))
        step = 1 if first <= last else -1
        numbers += range(first, last + step, step)
        if len(numbers) > MAX_SIZE**2:
            return None
    return " ".join(map(str, numbers))
