"""One JSON value becomes a game or a board. Keys that mean nothing here become tags."""

import json
from collections.abc import Collection, Mapping
from typing import Any

from tictac.errors import InvalidRecord
from tictac.formats import names, spelling
from tictac.formats.boards.tiles import symbol
from tictac.formats.drafts import BOARD_OPTIONS, BoardDraft, GameDraft
from tictac.formats.json.shapes import board_key, board_rows, is_game, moves_key, roles_of
from tictac.formats.records import tags_json
from tictac.formats.spelling import Moves, move_number, parse_moves, parse_size, whole

Fields = dict[str, Any]


def draft_of(line: int, value: object, shared: Mapping[str, Any]) -> GameDraft | BoardDraft:
    """Raises InvalidRecord if the value is neither."""
    if not isinstance(value, dict):
        value = {"moves" if is_game(value) else "board": value}
    fields = {**shared, **value} if shared else value
    roles = roles_of(tuple(fields))
    # With both, a size makes it a game and its final board; else it is a board and its history.
    if (key := moves_key(fields)) and (roles["size"] or not board_key(fields)):
        return _game_draft(line, fields, key)
    if roles["board"]:
        return board_draft(line, fields)
    if roles["moves"] or roles["size"]:
        raise InvalidRecord("no_moves", "the record has no list of moves")
    raise InvalidRecord("no_records", 'the object has neither "board" nor "moves"')


def board_draft(line: int, fields: Fields) -> BoardDraft:
    roles = roles_of(tuple(fields))
    if not roles["board"]:
        raise InvalidRecord("not_a_board", 'the object has no "board"')
    board = (len(roles["board"]) > 1 and board_key(fields)) or roles["board"][0]
    given, used = {}, [board]
    for option in BOARD_OPTIONS:
        for key in roles[option]:
            value = fields[key]
            # `turn` and the like may as well hold a move's number.
            if (
                option == "player"
                and names.key(key) in names.VAGUE_TO_MOVE
                and symbol(value) not in ("x", "o")
            ):
                continue
            used.append(key)
            if value is not None and value != "":
                given[option] = option_value(option, value)
                break
    return BoardDraft(line, board_rows(fields[board]), given, _tags(fields, used))


def option_value(option: str, value: object) -> object:
    """What is wrong passes as text, for the engine to name."""
    number = whole(str(value).strip()) if option in ("k", "nodes", "seed") else None
    return str(value)[:100] if number is None else number


def as_text(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _game_draft(line: int, fields: Fields, key: str) -> GameDraft:
    roles = roles_of(tuple(fields))
    moves = _moves(fields[key])
    size = k = None
    size_keys = [name for name in roles["size"] if not _counts_moves(name, fields[name], moves)][:1]
    for name in size_keys:
        if fields[name] is None:
            raise InvalidRecord("no_size", "the size is null")
        size = parse_size(str(fields[name]).strip())
    for name in roles["k"][:1]:
        k = None if fields[name] is None else parse_size(str(fields[name]).strip(), "k")
    return GameDraft(line, size, moves, k, _tags(fields, (key, *size_keys, *roles["k"][:1])))


def _counts_moves(name: str, value: object, moves: Moves) -> bool:
    """`n` is no size where it is the length of a game that stays on a 3×3 field."""
    return name in ("n", "N") and value == len(moves.numbers) > 4 and max(moves.numbers) <= 9


def _moves(value: Any) -> Moves:
    if isinstance(value, str):
        return parse_moves(" ".join(value) if len(value) > 3 and value.isdigit() else value)
    if set(map(type, value)) <= {int}:
        return Moves(value)
    moves = list(value)
    while moves and not isinstance(moves[-1], list | dict) and str(moves[-1]).lower() in spelling.PADDING:
        moves.pop()
    if moves and all(isinstance(move, dict) for move in moves):
        moves = _places(moves)
    if None in moves:
        raise spelling.missing_move()
    if moves and all(isinstance(move, list) and any(map(_is_word, move)) for move in moves):
        return parse_moves(str(moves))
    if all(isinstance(move, list) and len(move) == 2 for move in moves):
        return Moves(
            [move_number(str(part), at) for at, move in enumerate(moves, 1) for part in move], "pairs"
        )
    if all(isinstance(move, str) and move.strip() and whole(move.strip()) is None for move in moves):
        return parse_moves(" ; ".join(moves))
    return Moves([move_number(str(move).strip(), position) for position, move in enumerate(moves, 1)])


def _is_word(value: object) -> bool:
    return isinstance(value, str) and value.isalpha()


def _places(moves: list[Fields]) -> list[Any]:
    """Moves as objects, such as `{"player": "X", "row": 0, "col": 2}`."""
    moves = [{names.key(key): value for key, value in move.items()} for move in moves]
    row, col, sector, side, order = (
        next((name for name in choices if name in moves[0]), None)
        for choices in (
            names.ROW,
            names.COLUMN,
            (*names.SECTOR, "index"),
            names.PLAIN_SIDE,
            names.PLAIN_ORDER,
        )
    )
    if order and all(type(move.get(order)) is int for move in moves):
        moves.sort(key=lambda move: move[order])
    if side:
        spelling.check_turns([str(move.get(side)).lower() for move in moves])
    if row and col:
        return [[move.get(row), move.get(col)] for move in moves]
    if not sector:
        raise InvalidRecord("not_a_number", "the moves are objects with neither a sector nor a row and a col")
    places: list[Any] = [move.get(sector) for move in moves]
    return _places(places) if all(isinstance(place, dict) for place in places) else places


def _tags(fields: Fields, used: Collection[str]) -> str | None:
    kept = {key: as_text(value) for key, value in fields.items() if key not in used and value is not None}
    return tags_json(kept)
