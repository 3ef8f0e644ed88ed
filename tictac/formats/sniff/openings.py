"""Reading a list of openings, one a line, from which the games of a match start."""

import re
from collections.abc import Iterable

from tictac.errors import InvalidRecord
from tictac.formats.dialect import Conventions
from tictac.formats.entries import Fault, entry_of
from tictac.formats.items import Game, Moves
from tictac.formats.notation.moves import try_moves
from tictac.formats.notation.tokens import without_comment
from tictac.formats.plays import Play
from tictac.options import check_opening_count
from tictac.wording import place

_ONE_OFFSET = re.compile(r"-?[0-9]{1,2},-?[0-9]{1,2}")


def read_openings(lines: Iterable[str], size: int, name: str = "the openings") -> list[list[int]]:
    """Each opening's sectors, or none if the lines are no such list.

    A line holds one as squares, as sectors that may follow the size, or as Gomocup's offsets from the centre,
    such as `-2,0, 1,1`. Nothing is inferred, as openings are too short to prove anything.
    Raises InvalidRecord if one is illegal, and InvalidOption if there are too many.
    """
    listed = _listed(lines, size)
    is_sized = all(moves.numbers[0] == size and moves.numbers[1:] for moves in listed.values())
    spellings = {"pairs": "offsets", "offsets": "offsets", "sectors": "sized" if is_sized else None}
    openings = []
    for line, moves in listed.items():
        conventions = Conventions({"size": size}, spellings.get(moves.form), size)
        play, *_ = entry_of(Game(line, None, moves), conventions)
        if isinstance(play, Fault):
            raise InvalidRecord(play.code, f"{place(name, line)}: {play.reason}")
        if not isinstance(play, Play) or play.size != size:
            problem = f"this is no list of moves on a {size}×{size} field"
            raise InvalidRecord("bad_size", f"{place(name, line)}: {problem}")
        openings.append(list(play.moves))
    return openings


def _listed(lines: Iterable[str], size: int) -> dict[int, Moves]:
    """The moves by line, or nothing if some line is no opening."""
    listed: dict[int, Moves] = {}
    lone: dict[int, Moves] = {}  # the lines that may be one offset, as that
    for line, text in enumerate(lines, 1):
        if written := without_comment(text).strip():
            if _ONE_OFFSET.fullmatch(written):
                numbers = list(map(int, written.split(",")))
                listed[line], lone[line] = Moves(numbers), Moves(numbers, "offsets")
            else:
                listed[line] = try_moves(written)
            # A game of the classic form has its size on a line by itself.
            is_classic = len(listed) == 2 and next(iter(listed.values())).numbers == [size]
            if is_classic or not listed[line].numbers:
                return {}
            check_opening_count(len(listed))
    has_sectors = any(moves.form == "sectors" for line, moves in listed.items() if line not in lone)
    return listed if has_sectors else listed | lone
