"""Records that come as Python values or as one piece of text, not in a file."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from itertools import chain, islice
from typing import TYPE_CHECKING, Any

from tictac.engine.board_state import BoardState
from tictac.errors import InvalidRecord
from tictac.formats.inference.conventions import infer
from tictac.formats.inference.samples import SAMPLE_ROWS
from tictac.formats.items import BrokenInput, Fit, Game, WrittenBoard, attempt
from tictac.formats.notation import loose_json
from tictac.formats.notation.boards import is_board, is_history
from tictac.formats.notation.fields import Row
from tictac.formats.notation.json_records import as_object, is_game
from tictac.formats.readers.objects import ObjectReader, read_objects
from tictac.formats.sniff import sniff_blocks
from tictac.formats.sniff.layouts.json_keys import plan_objects
from tictac.formats.sniff.sniffed import Sniffed
from tictac.formats.text import MAX_DEPTH, MAX_RECORD_BYTES, too_long
from tictac.options import Options
from tictac.runtime.lazy import lazy

if TYPE_CHECKING:
    from tictac.formats import arrow_tables
else:
    arrow_tables = lazy("tictac.formats.arrow_tables")


def sniff_values(records: Any, options: Options, name: str) -> Sniffed:
    """Take each value as a line of JSON Lines would be taken, or a data frame as a table."""
    try:
        if hasattr(records, "__arrow_c_stream__") and hasattr(records, "columns"):
            if text := arrow_tables.frame_text(records):
                return sniff_blocks(text, options, name, arrow_tables.HEADER_LINE)
            records = records.astype(object).where(records.notna(), None).to_dict("records")
        return _sniff_rows(records, options, name)
    except BrokenInput as error:
        return Sniffed.refused(name, error, options)


def _sniff_rows(values: Iterable[object], options: Options, name: str) -> Sniffed:
    rows = (
        attempt(lambda line, value: Row(line, as_object(_as_json(value))), *each)
        for each in enumerate(values, 1)
    )
    first = list(islice(rows, SAMPLE_ROWS))
    try:
        plans = plan_objects([row.fields for row in first if isinstance(row, Row)], options)
    except InvalidRecord as error:
        if error.code != "no_records":
            raise
        plans = []  # each value gets a reject of its own
    if not first:
        return Sniffed.passed_over(name, "there are no values", options)
    return Sniffed(name, Fit("values", read_objects(chain(first, rows), plans, options)), options, None)


def parse_board(value: object, options: Options) -> BoardState:
    """A board: as values, in JSON, drawn, or as the moves that lead to it. Raises InvalidRecord."""
    value = _as_json(value)
    record = value if isinstance(value, dict) else {"moves" if _is_moves(value, options) else "board": value}
    # One position is asked for, so a board comes before the moves that led to it.
    column = ("board=board",) if "moves" in record and is_board(record.get("board")) else options.column
    try:
        found = ObjectReader([], replace(options, column=column, only=())).read(0, record)
    except InvalidRecord as error:
        raise (
            InvalidRecord("not_a_board", 'the object has no "board"') if error.code == "no_records" else error
        ) from None
    if isinstance(found, Game):
        rules = {"k": found.k, "variant": found.variant}
        found = WrittenBoard(0, [], {name: each for name, each in rules.items() if each}, history=found)
    assert isinstance(found, WrittenBoard)
    if found.history and found.history.moves.form != "pairs" and options.base is None:
        options = replace(options, base=1)
    return infer([found], options)[0].board(found)


def as_board(value: object, options: Options) -> object:
    """A text of moves as the board that they lead to, and any other value as it is. Raises InvalidRecord."""
    return (
        parse_board(value, options)._asdict()
        if isinstance(value, str) and _is_moves(value, options)
        else value
    )


def _is_moves(value: object, options: Options) -> bool:
    return is_game(value) or is_history(value, is_sized=bool(options.size))


def _as_json(value: object) -> Any:
    if isinstance(value, bytes):
        value = value.decode(errors="replace")
    if not isinstance(value, str):
        return _plain(value, 0)
    if len(value) > MAX_RECORD_BYTES:
        raise InvalidRecord(*too_long(0)[1:3])
    text = value.removeprefix("\ufeff")
    if len(bare := text.strip()) > 1 and bare[0] == bare[-1] == "'":  # cmd.exe leaves these in
        text = bare[1:-1]
    is_json = bare.startswith(("{", "'{", "/*")) or (bare.startswith(("//", "# ")) and "[" in text)
    return loose_json.loads(text) if is_json else text


def _plain(value: Any, depth: int) -> Any:
    """Tuples and NumPy arrays as lists, and any mapping as a dict."""
    if depth > MAX_DEPTH:
        raise loose_json.too_deep()
    if isinstance(value, int) and value.bit_length() > 1000:
        raise InvalidRecord("not_a_number", "a number has hundreds of digits")
    if value is None or isinstance(value, int | float | str):
        return value
    if isinstance(value, list | tuple | range):
        return [_plain(item, depth + 1) for item in value]
    if isinstance(value, Mapping):
        return {str(key): _plain(item, depth + 1) for key, item in value.items()}
    return _plain(value.tolist(), depth + 1) if hasattr(value, "tolist") else str(value)
