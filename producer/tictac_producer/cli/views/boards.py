"""Games and boards drawn in text. Colour only repeats what the characters say."""

from collections.abc import Iterator, Sequence
from operator import attrgetter
from string import ascii_lowercase

from tictac import Answer
from tictac.analysis.first_moves import Opening
from tictac.engine.squares import MIN_LETTERED_SIZE
from tictac.records.summaries import OpeningRecord
from tictac.rules import Side, Variant
from tictac.wording import plural, printable
from tictac_producer import StoredBoard, StoredGame
from tictac_producer.cli.terminal import styled
from tictac_producer.cli.views.tables import TILE_SYMBOLS
from tictac_producer.output.commentary import about_answer

_COLOURS = {"X": "cyan", "O": "magenta"}


def draw_stored(stored: StoredGame | StoredBoard) -> Iterator[str]:
    record = f"game {stored.game}" if isinstance(stored, StoredGame) else f"board {stored.board}"
    yield styled(printable(f"job {stored.job}, {stored.file}, {record} (line {stored.line})"), bold=True)
    if stored.tags:
        yield printable(" ".join(f"{name}={value}" for name, value in stored.tags.items()))
    yield from _draw_game(stored) if isinstance(stored, StoredGame) else draw_board(stored.tiles, stored)


def draw_board(tiles: Sequence[Sequence[int]], answer: Answer | StoredBoard) -> Iterator[str]:
    cells = [f" {TILE_SYMBOLS[tile]} " for row in tiles for tile in row]
    grades = {"+": answer.winning, "=": answer.drawing, "-": answer.losing}
    for sign, sectors in grades.items():
        for sector in sectors or ():
            cells[sector - 1] = f" {sign} "
    if answer.sector:
        cells[answer.sector - 1] = f"[{answer.player}]"
    yield from _grid(cells, answer.size)
    yield from about_answer(answer)
    if any(grades.values()):
        yield styled("+ wins, = draws, - loses, . is not proven", dim=True)


def draw_openings(position: Opening, rows: Sequence[OpeningRecord]) -> Iterator[str]:
    """The position on the field of the first row, with the share of the games that went on at each sector."""
    size, field = rows[0].size, attrgetter("size", "k", "variant")
    played = [row for row in rows if field(row) == field(rows[0])]
    cells, games = [" . "] * size**2, sum(row.games for row in played)
    for row in played:
        cells[row.sector - 1] = f" {row.games / games:.0%} "
    for turn, sector in enumerate(position.sectors(size) or ()):
        cells[sector - 1] = f" {'XO'[turn % 2]} "
    mover = "Ezio (O)" if len(position.moves) % 2 else "Altair (X)"
    yield f"{mover} to move on {size}×{size}, in {plural(games, 'game')}"
    yield from _grid(cells, size)


def _draw_game(game: StoredGame) -> Iterator[str]:
    drawn, cells = game.drawn(), [" . "] * game.size**2
    for sector, (move, mistaken, too_late) in drawn.stones.items():
        mark = f"{'X' if move % 2 else 'O'}{move}{'?' * mistaken}"
        cells[sector - 1] = (
            f"[{mark}]" if sector in drawn.marked else f" {mark.lower() if too_late else mark} "
        )
    if drawn.better:
        cells[drawn.better - 1] = " ! "
    yield from _grid(cells, game.size)
    yield from drawn.captions
    sides = zip("XO", Side, (game.altair_name, game.ezio_name), strict=True)
    key = [
        *(f"{mark} is {side}" + f" ({name})" * bool(name) for mark, side, name in sides),
        f"under {game.variant}" * (game.variant != Variant.FREESTYLE),
        f"[ ] the {'winning line' if len(drawn.marked) > 1 else 'last move'}" * bool(drawn.marked),
        "! the better move" * bool(drawn.better),
        "lower case after the win" * any(stone.too_late for stone in drawn.stones.values()),
    ]
    yield styled(printable(", ".join(filter(None, key))), dim=True)


def _grid(cells: Sequence[str], size: int) -> Iterator[str]:
    """Lay out cells, which each start with a space or a bracket. A large field gets its coordinates."""
    width, lettered = max(map(len, cells)), size >= MIN_LETTERED_SIZE
    shown = [
        styled(cell.ljust(width), fg=_COLOURS.get(cell[1]), bold=cell[0] == "[", dim=cell[1] not in _COLOURS)
        for cell in cells
    ]
    yield ""
    if lettered:
        letters = "".join(f" {letter}".ljust(width) for letter in ascii_lowercase[:size])
        yield styled(f"    {letters.rstrip()}", dim=True)
    for row in range(size):
        number = styled(f"{row + 1:3}", dim=True) if lettered else ""
        yield f"{number} {''.join(shown[row * size : (row + 1) * size])}".rstrip()
    yield ""
