"""Reading a file of set openings, from which the games of a match start."""

from collections.abc import Iterator

from tictac.errors import InvalidRecord
from tictac.formats.dialect import Conventions
from tictac.formats.entries import Entry, Fault, entry_of, read_entries
from tictac.formats.items import Game
from tictac.formats.notation.moves import try_moves
from tictac.formats.notation.tokens import without_comment
from tictac.formats.plays import Play
from tictac.formats.sniff import settle, sniff_text
from tictac.formats.text import Text
from tictac.options import Options
from tictac.rules import Variant


def read_openings(text: str, size: int, name: str = "the openings") -> list[list[int]]:
    """The sectors of each opening, from 1. Raises InvalidRecord unless all are legal on a field of this size.

    A line holds one as squares, as sectors that may follow the size, or as Gomocup's offsets from the centre,
    such as `-2,0, 1,1`. Any other text is read as a file of games.
    """
    lines = text.removeprefix("\ufeff").splitlines()
    openings = []
    for line, (play, *_) in _on_lines(lines, size) or _as_games("\n".join(lines), size, name):
        place = f"{name}, line {line}" if line else name
        if isinstance(play, Fault):
            raise InvalidRecord(play.code, f"{place}: {play.reason}")
        if not isinstance(play, Play) or play.size != size:
            raise InvalidRecord("bad_size", f"{place}: this is no list of moves on a {size}×{size} field")
        openings.append(list(play.moves))
    return openings


def _on_lines(lines: list[str], size: int) -> list[tuple[int, Entry]]:
    """Empty if a line has no moves. Nothing is inferred, as openings are too short to prove anything."""
    texts = [
        (number, text) for number, line in enumerate(lines, 1) if (text := without_comment(line).strip())
    ]
    games = [
        Game(number, None, try_moves(f"({text})" if text.count(",") == 1 and " " not in text else text))
        for number, text in texts
    ]
    if not all(game.moves.numbers for game in games):
        return []
    is_sized = all(game.moves.numbers[0] == size and game.moves.numbers[1:] for game in games)
    spellings = {"pairs": "offsets", "offsets": "offsets", "sectors": "sized" if is_sized else None}
    return [
        (game.line, entry_of(game, Conventions({"size": size}, spellings.get(game.moves.form), size)))
        for game in games
    ]


def _as_games(text: str, size: int, name: str) -> Iterator[tuple[int, Entry]]:
    options = Options(
        size=size, k=size, variant=Variant.FREESTYLE
    )  # only the moves count, whatever the rules
    for file in settle([sniff_text(Text(text.encode(errors="replace"), None, name), options)], options):
        for segment in file.segments:
            yield from zip(segment.lines, read_entries(segment), strict=True)
