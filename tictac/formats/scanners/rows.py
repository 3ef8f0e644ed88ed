"""Scanning the rows of a table, and JSON Lines whose objects have the same keys."""

import json
from collections.abc import Sequence

import numpy as np

from tictac.errors import InvalidRecord
from tictac.formats.dialect import Dialect
from tictac.formats.items import UNCOMPUTED, UNDECODED, scrubbed
from tictac.formats.notation import loose_json
from tictac.formats.notation.delimited import without_formula
from tictac.formats.notation.fields import Interpreter, Plan
from tictac.formats.notation.tokens import as_text
from tictac.formats.readers.table import SCANNED_DELIMITERS
from tictac.formats.scanners import compiled_cells
from tictac.formats.scanners.compiled_cells import Places
from tictac.formats.scanners.compiled_moves import Bytes
from tictac.formats.scanners.examples import MEANINGFUL, Kept, Scanned
from tictac.options import Options
from tictac.records.batches import Lists, Texts


def scan_rows(content: bytes, count: int, dialect: Dialect) -> Scanned | None:
    columns: Sequence[str] = dialect.settings["names"]
    if not dialect.settings["plan"] or (plan := Plan(**dialect.settings["plan"])).kind != "moves":
        return None
    if dialect.settings.get("delimiter", ",") not in SCANNED_DELIMITERS:
        return None
    if len(columns) * count > len(content):  # most rows are short, and a place for each cell would dwarf them
        return None
    text, kept = np.frombuffer(content, np.uint8), np.ones(count, bool)
    starts, ends = np.zeros((2, len(columns), count), np.int32)
    if is_json := dialect.reader != "table":
        keys = "".join(f"{json.dumps(name, ensure_ascii=False)}\t" for name in columns)
        quoted = np.frombuffer(keys.encode(errors="backslashreplace"), np.uint8)
        compiled_cells.split_objects(text, quoted, starts, ends, kept)
    else:
        compiled_cells.split_table(text, ord(dialect.settings["delimiter"]), starts, ends, kept)
    interpreter = Interpreter(plan, Options(**dialect.options))
    roles = interpreter.roles_of(tuple(columns))
    meaningful = {name for role in MEANINGFUL for name in roles[role]}
    fields = {
        name: _texts(text, starts[at], ends[at], kept, is_json, name in meaningful)
        for at, name in enumerate(columns)
        if name not in interpreter.taken
    }
    taken = [columns.index(name) for name in interpreter.taken]
    offsets, moves = np.zeros(count + 1, np.int64), np.empty(len(text) // 2 + 1, np.int16)
    scan, base = compiled_cells.scan_moves, dialect.conventions.base
    if dialect.conventions.spelling:
        if len(taken) > 1 or dialect.conventions.pair_base is None:
            return None
        scan, base = compiled_cells.scan_pairs, dialect.conventions.pair_base
    scan(text, starts[taken], ends[taken], base, is_json, kept, offsets, moves)
    return Scanned(Lists(offsets, moves[: offsets[-1]]), fields, roles)


def _texts(text: Bytes, starts: Places, ends: Places, kept: Kept, is_json: bool, has_role: bool) -> Texts:
    """One column of cells as the texts of its tags. Clears `kept` where a value needs the reader."""
    rows = len(kept)
    codes, firsts, plain = np.empty(rows, np.int32), np.empty(rows + 1, np.int32), np.ones(rows + 1, bool)
    slots, out = np.zeros(2 << rows.bit_length(), np.int32), np.empty(len(text) + rows, np.uint8)
    count, filled = compiled_cells.encode_cells(text, starts, ends, is_json, slots, codes, firsts, plain, out)
    values = out[: filled - 1].tobytes().decode(errors="replace").split("\n")
    recoded = np.arange(count + 1, dtype=np.int32)
    for code in np.flatnonzero(~plain).tolist():
        value = _decoded(values[code - 1], is_json)
        if (
            isinstance(value, InvalidRecord | dict)
            or (has_role and isinstance(value, list))
            or scrubbed(str(value)) != str(value)
        ):
            value, recoded[code] = None, -1
        values[code - 1] = "" if value is None else scrubbed(as_text(value).strip())
        recoded[code] = recoded[code] if values[code - 1] else min(recoded[code], 0)
    if not plain.all():
        kept &= recoded[codes] >= 0
        codes = np.maximum(recoded, 0)[codes]
    joined = "".join(values)  # once they are decoded, as JSON may hide a mark in an escape
    for mark in (UNDECODED, UNCOMPUTED):
        if mark in joined:
            kept &= ~Texts(codes, values).test(str.__contains__, mark)
    return Texts(codes, values)


def _decoded(cell: str, is_json: bool) -> object:
    if not is_json:
        cell = cell.replace("\r", "\n")
        return without_formula(cell[1:-1].replace('""', '"')) if cell.startswith('"') else cell
    try:
        return loose_json.loads(f'{{"": {cell}}}')[""]
    except InvalidRecord as error:
        return error
