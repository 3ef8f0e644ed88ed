"""Games and boards drawn in text. Colour only repeats what the characters say."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from operator import attrgetter
from typing import TYPE_CHECKING

from tictac import Answer
from tictac.analysis.first_moves import Opening
from tictac.engine.cost import MAX_TABLE_SIZE
from tictac.records.summaries import OpeningRecord
from tictac.rules import MIN_SIZE, Side, Status, Variant
from tictac.runtime.lazy import lazy
from tictac_producer.cli.tables import STATUS_WORDS, TILE_SYMBOLS
from tictac_producer.cli.terminal import plural, safe, styled

if TYPE_CHECKING:
    from tictac_producer import api
else:
    api = lazy("tictac_producer.api")


_COLOURS = {"X": "cyan", "O": "magenta"}
_SLIPS_TOLD = 4
_SECTORS_TOLD = 12
_MOVES_OF_A_WIN_TOLD = 5


def draw_stored(stored: api.StoredGame | api.StoredBoard) -> Iterator[str]:
    record = f"game {stored.game}" if isinstance(stored, api.StoredGame) else f"board {stored.board}"
    yield styled(safe(f"job {stored.job}, {stored.file}, {record} (line {stored.line})"), bold=True)
    if stored.tags:
        yield safe(" ".join(f"{name}={value}" for name, value in stored.tags.items()))
    yield from _draw_game(stored) if isinstance(stored, api.StoredGame) else draw_board(stored.tiles, stored)


def draw_board(tiles: Sequence[Sequence[int]], answer: Answer | api.StoredBoard) -> Iterator[str]:
    cells = [f" {TILE_SYMBOLS[tile]} " for row in tiles for tile in row]
    grades = {"+": answer.winning, "=": answer.drawing, "-": answer.losing}
    for sign, sectors in grades.items():
        for sector in sectors or ():
            cells[sector - 1] = f" {sign} "
    if answer.sector:
        cells[answer.sector - 1] = f"[{answer.player}]"
    yield from _grid(cells, answer.size)
    if answer.status == Status.MOVE:
        proof = f"a proven {answer.outcome}" if answer.outcome else "outcome not proven"
        proof += f", estimate {answer.estimate}%" * (not answer.outcome and answer.estimate is not None)
        yield f"{answer.player} plays row {answer.row}, col {answer.col} (sector {answer.sector}): {proof}"
        if answer.size > MIN_SIZE and len(answer.continuation or ()) > 1:
            yield f"expected: {_listed(answer.continuation)}"
        if answer.best:
            yield f"best: {_listed(answer.best)}"
        if any(grades.values()):
            yield styled("+ wins, = draws, - loses, . is not proven", dim=True)
    else:
        yield STATUS_WORDS[answer.status] + (f": {answer.winner} has won" if answer.winner else "")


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


def _draw_game(game: api.StoredGame) -> Iterator[str]:
    mistaken = {mistake.move for mistake in game.mistakes} | {missed.move for missed in game.missed_wins}
    mistaken |= {game.lost_at} if game.lost_at and game.holds_out else set()
    cells = [" . "] * game.size**2
    for move, sector in enumerate(game.moves, 1):
        mark = f"{'X' if move % 2 else 'O'}{move}{'?' if move in mistaken else ''}"
        too_late = game.decided_at is not None and move > game.decided_at
        cells[sector - 1] = (
            f"[{mark}]" if sector in game.winning_line else f" {mark.lower() if too_late else mark} "
        )
    yield from _grid(cells, game.size)
    key = "X is Altair, O is Ezio"
    key += f", under {game.variant}" * (game.variant != Variant.FREESTYLE)
    if game.forbidden:
        yield f"{game.verdict} wins at move {game.decided_at}: Altair's {game.forbidden} is forbidden"
    elif game.decided_at:
        line = " ".join(map(str, game.winning_line))
        yield f"{game.verdict} wins at move {game.decided_at} with sectors {line}"
        key += ", [ ] the winning line" + (
            ", lower case after the win" if game.decided_at < game.length else ""
        )
    else:
        yield f"{game.verdict}: no {game.k} in a line after {game.length} moves"
    yield from _story(game)
    yield styled(key, dim=True)


def _story(game: api.StoredGame) -> Iterator[str]:
    """What a review found, in the order of the game. On a large field only the last few slips are told."""
    slips = {
        each.move: f"{each.side}'s {each.played} misses a win with {each.winning}"
        for each in game.missed_wins
    }
    for each in game.mistakes:
        change = f"{each.played} turns a {each.outcome_before} into a {each.outcome_after}"
        slips[each.move] = f"{each.side}'s {change}; {each.better} was better"
    large, loser = game.size > MAX_TABLE_SIZE, Side.ALTAIR if (game.lost_at or 0) % 2 else Side.EZIO
    if large and game.lost_at and game.holds_out:
        played = game.moves[game.lost_at - 1]
        slips.setdefault(
            game.lost_at, f"{loser}'s {played} loses by force; {game.holds_out} should hold out longer"
        )
    told = sorted(slips)[-_SLIPS_TOLD if large else 0 :]
    if untold := len(slips) - len(told):
        yield f"{plural(untold, 'earlier slip')}; --format json gives them all"
    for move in told:
        yield f"? move {move}: {slips[move]}"
    if large and game.lost_at:
        yield f"{loser} is lost from move {game.lost_at} on{_forced_win(game)}"
    elif game.review_nodes and not slips:
        yield "the review found no mistake" + " that it could prove" * large


def _forced_win(game: api.StoredGame) -> str:
    if not (line := game.continuation):
        return ""
    start = " ".join(map(str, line[:_MOVES_OF_A_WIN_TOLD]))
    how = "with" if len(line) <= _MOVES_OF_A_WIN_TOLD else "starting"
    return f": {game.verdict} can force a win by move {(game.lost_at or 0) + len(line)}, {how} {start}"


def _listed(sectors: Sequence[int] | None) -> str:
    told, untold = (sectors or ())[:_SECTORS_TOLD], len(sectors or ()) - _SECTORS_TOLD
    return " ".join(map(str, told)) + f" and {untold} more" * (untold > 0)


def _grid(cells: Sequence[str], size: int) -> Iterator[str]:
    width = max(map(len, cells))
    shown = [
        styled(cell.ljust(width), fg=_COLOURS.get(cell[1]), bold=cell[0] == "[", dim=cell[1] not in _COLOURS)
        for cell in cells
    ]
    yield ""
    for start in range(0, len(cells), size):
        yield (" " + "".join(shown[start : start + size])).rstrip()
    yield ""
