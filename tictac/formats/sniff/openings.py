"""Reading a list of openings, one a line, from which the games of a match start."""

from tictac.errors import InvalidRecord
from tictac.formats.dialect import Conventions
from tictac.formats.entries import Fault, entry_of
from tictac.formats.items import Game
from tictac.formats.notation.moves import try_moves
from tictac.formats.notation.tokens import without_comment
from tictac.formats.plays import Play
from tictac.wording import place


def read_openings(text: str, size: int, name: str = "the openings") -> list[list[int]]:
    """Each opening's sectors, or none if the text is no such list. Raises InvalidRecord if one is illegal.

    A line holds one as squares, as sectors that may follow the size, or as Gomocup's offsets from the centre,
    such as `-2,0, 1,1`. Nothing is inferred, as openings are too short to prove anything.
    """
    games = []
    for number, line in enumerate(text.removeprefix("\ufeff").splitlines(), 1):
        if written := without_comment(line).strip():
            is_one_offset = written.count(",") == 1 and " " not in written
            games.append(Game(number, None, try_moves(f"({written})" if is_one_offset else written)))
            if not games[-1].moves.numbers:
                return []
    is_sized = all(game.moves.numbers[0] == size and game.moves.numbers[1:] for game in games)
    spellings = {"pairs": "offsets", "offsets": "offsets", "sectors": "sized" if is_sized else None}
    openings = []
    for game in games:
        play, *_ = entry_of(game, Conventions({"size": size}, spellings.get(game.moves.form), size))
        if isinstance(play, Fault):
            raise InvalidRecord(play.code, f"{place(name, game.line)}: {play.reason}")
        if not isinstance(play, Play) or play.size != size:
            problem = f"this is no list of moves on a {size}×{size} field"
            raise InvalidRecord("bad_size", f"{place(name, game.line)}: {problem}")
        openings.append(list(play.moves))
    return openings
