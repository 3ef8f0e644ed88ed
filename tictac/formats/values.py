"""Records that are already Python values."""

import json
from collections.abc import Iterable, Iterator

from tictac.errors import InvalidRecord
from tictac.formats.batching import segments_of
from tictac.formats.records import Bad, Board
from tictac.options import Options
from tictac.segments import BoardState, Segment


def board_state(value: object, options: Options) -> BoardState:
    fields = value if isinstance(value, dict) else {"board": value}
    board = fields.get("board")
    if isinstance(board, str):
        board = parse_board(board, options).board
    if not isinstance(board, list) or not all(isinstance(row, list) for row in board):
        raise InvalidRecord("bad_board", "the board is not a list of rows")
    return BoardState(board, *(fields.get(name, getattr(options, name)) for name in BoardState._fields[1:]))


def parse_board(text: str, options: Options) -> BoardState:
    try:
        value = json.loads(text)
    except ValueError as error:
        raise InvalidRecord("bad_json", str(error)) from None
    return board_state(value, options)


def read_values(values: Iterable[object], options: Options) -> Iterator[Segment]:
    return segments_of(board_record(line, value, options) for line, value in enumerate(values, 1))


def board_record(line: int, value: object, options: Options) -> Board | Bad:
    try:
        return Board(
            line, parse_board(value, options) if isinstance(value, str) else board_state(value, options)
        )
    except InvalidRecord as error:
        return Bad(line, error.code, error.reason)
