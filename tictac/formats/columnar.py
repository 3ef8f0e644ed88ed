"""Rows of tables and of JSON Lines become a judged batch, in compiled code.

This takes only legal games in plain spellings. Every other row goes to its format's own reader, which is the
definition of what a row means. So does each distinct size, rule or result here, once.
"""

import json
from collections.abc import Callable, Iterator, Sequence
from itertools import chain, groupby
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tictac.batches import Batch, Lists, Numbers, Tags, Texts, distinct_keys
from tictac.errors import InvalidRecord
from tictac.formats import labels, loose_json, result_words, splitting
from tictac.formats.conventions import Conventions
from tictac.formats.delimited import without_formula
from tictac.formats.fields import Interpreter, Plan
from tictac.formats.records import Moves, storable
from tictac.formats.spelling import as_text
from tictac.formats.splitting import Places
from tictac.judging.batch import judge_batch
from tictac.judging.scanning import Bytes
from tictac.judging.single import VARIANT_CODES
from tictac.options import Options
from tictac.rules import Variant
from tictac.segment_columns import CLAIM_CODES, places_of
from tictac.segments import Rows

Part = tuple[int, Rows]  # with its file's number
Kept = NDArray[np.bool_]

_TELLING = ("first", "x_first", "o_first", "claimed")
_ROLES = (*_TELLING, "size", "height", "k", "variant", "altair_name", "ezio_name")
_X_NAME, _O_NAME = "<X>\n.", "<O>\n."  # stand for whatever names a row has


def judge_rows(parts: Sequence[Part]) -> tuple[list[Batch], list[Part]]:
    """Return the games that could be judged here, and the rows that are left."""
    judged: list[Batch] = []
    left: list[Part] = []
    for written, group in groupby(parts, lambda part: part[1].settings):
        alike = list(group)
        text, places = b"".join([rows.text for _, rows in alike]), places_of(alike)
        done = np.zeros(places.count, bool)
        if games := _Parser(json.loads(written)).games(text, places):
            done[games.pop("row")] = True
            judged.append(games)
        left += _rows_left(text, places, np.flatnonzero(~done), written)
    return judged, left


def _rows_left(text: bytes, places: Batch, rows: Numbers, settings: str) -> Iterator[Part]:
    lines = text.split(b"\n") if len(rows) else []
    files, records = places["file"][rows], places["record"][rows]
    for run in (
        np.split(rows, np.flatnonzero((np.diff(records) != 1) | (np.diff(files) != 0)) + 1)
        if len(rows)
        else ()
    ):
        piece = b"\n".join([*(lines[row] for row in run.tolist()), b""])
        yield (
            int(places["file"][run[0]]),
            Rows(int(places["record"][run[0]]), places["line"][run].tolist(), piece, settings),
        )


class _Parser:
    def __init__(self, settings: dict[str, Any]) -> None:
        self.conventions, self.plan = Conventions(**settings["conventions"]), Plan(*settings["plan"])
        self.delimiter: str | None = settings.get("delimiter")  # None for JSON
        self.names = tuple(settings["names"])
        self.interpreter = Interpreter(self.plan, Options(**settings["options"]))
        self.roles = self.interpreter.roles_of(self.names)

    def games(self, content: bytes, places: Batch) -> Batch | None:
        """The judged games, each with its `row` in the text."""
        has_one_name = labels.name_fields(self.roles, self.interpreter.taken).count(None) == 1
        if not self.names or self.plan.kind != "moves" or self.conventions.spelling or has_one_name:
            return None
        text, kept = np.frombuffer(content, np.uint8), np.ones(places.count, bool)
        starts, ends = np.zeros((2, len(self.names), places.count), np.int32)
        if self.delimiter:
            splitting.split_table(text, ord(self.delimiter), starts, ends, kept)
        else:
            keys = "".join(f"{json.dumps(name, ensure_ascii=False)}\t" for name in self.names)
            splitting.split_objects(
                text, np.frombuffer(keys.encode(errors="backslashreplace"), np.uint8), starts, ends, kept
            )
        games = judge_batch(
            Batch(self._columns(text, starts, ends, kept) | places, row=np.arange(len(kept))).where(kept)
        )[0]
        if not games["variant"].any():
            del games["variant"]
        return games

    def _columns(self, text: Bytes, starts: Places, ends: Places, kept: Kept) -> Batch:
        """The games of all rows. Those that may be read wrong are not `kept`."""
        taken, roles = self.interpreter.taken, self.roles
        texts = {
            name: self._texts(name, text, starts[at], ends[at], kept)
            for at, name in enumerate(self.names)
            if name not in taken
        }
        stated = {
            name: texts[name]
            for role in ("size", "height", "k", "variant")
            for name in roles[role]
            if name in texts
        }
        size, k, variant = _by_distinct(stated, self._rules, kept, 3)
        columns, base = [self.names.index(name) for name in taken], self.conventions.base
        offsets, moves = np.zeros(len(kept) + 1, np.int64), np.empty(len(text) // 2 + 1, np.int16)
        splitting.scan_moves(
            text, starts[columns], ends[columns], size, base, not self.delimiter, offsets, moves
        )
        games = Batch(size=size, k=k, variant=variant, moves=Lists(offsets, moves[: offsets[-1]]))
        if not roles["size"] and "size" not in self.conventions.given:  # a full field proves its own size
            lengths = games["moves"].lengths()
            kept &= (np.sqrt(lengths) % 1 > 0) | (lengths == size * size)
        games.update(self._labels(texts, kept))
        if tags := {
            name: column
            for name, column in texts.items()
            if name not in (*roles["size"][:1], *roles["k"][:1])
        }:
            games["tags"] = Tags.of_columns({storable(name): column for name, column in tags.items()})
        return games

    def _texts(self, name: str, text: Bytes, starts: Places, ends: Places, kept: Kept) -> Texts:
        """A column as its tags would be."""
        rows, is_json = len(kept), not self.delimiter
        codes, firsts, plain = np.empty(rows, np.int32), np.empty(rows + 1, np.int32), np.ones(rows + 1, bool)
        slots, out = np.zeros(2 << rows.bit_length(), np.int32), np.empty(len(text) + rows, np.uint8)
        count, filled = splitting.encode_cells(text, starts, ends, is_json, slots, codes, firsts, plain, out)
        values = out[: filled - 1].tobytes().decode(errors="replace").split("\n")
        if plain.all():
            return Texts(codes, values)
        has_role = any(name in self.roles[role] for role in _ROLES)
        recoded = np.arange(count + 1, dtype=np.int32)
        for code in np.flatnonzero(~plain).tolist():
            value = self._decoded(values[code - 1])
            if (
                isinstance(value, InvalidRecord | dict)
                or (has_role and isinstance(value, list))
                or storable(str(value)) != str(value)
            ):
                value, recoded[code] = None, -1
            values[code - 1] = "" if value is None else storable(as_text(value).strip())
            recoded[code] = recoded[code] if values[code - 1] else min(recoded[code], 0)
        kept &= recoded[codes] >= 0
        return Texts(np.maximum(recoded, 0)[codes], values)

    def _decoded(self, cell: str) -> object:
        if self.delimiter:
            return without_formula(cell[1:-1].replace('""', '"')) if cell.startswith('"') else cell
        try:
            return loose_json.loads(f'{{"": {cell}}}')[""]
        except InvalidRecord as error:
            return error

    def _rules(self, fields: dict[str, Any]) -> tuple[int, ...]:
        game = self.interpreter.game(0, fields, Moves([1, 2], "placed"), fields)
        size, _, k, variant = self.conventions.game(game)
        # The kernel passes over an illegal size or k, whatever its value.
        return (
            min(max(size, 0), 99),
            0 if k is None else k if 0 < k < 100 else -1,
            VARIANT_CODES[Variant(variant or "freestyle")],
        )

    def _labels(self, texts: dict[str, Texts], kept: Kept) -> Batch:
        players = [
            name for name in labels.name_fields(self.roles, self.interpreter.taken) if name is not None
        ]
        telling = [
            name
            for name in chain(*map(self.roles.__getitem__, _TELLING))
            if name in texts and name not in players
        ]
        if not players and not telling:
            return Batch()
        stated = {name: texts[name] for name in telling}
        if players and telling:
            kept &= np.logical_and(*(_named(texts[name]).codes > 0 for name in players))
            stated = _with_stand_ins({name: texts[name] for name in (*players, *telling)}, kept)
            stated |= {name: texts[name] for role in ("x_first", "o_first") for name in self.roles[role]}

        def swap_and_claim(fields: dict[str, Any]) -> tuple[int, ...]:
            fields = dict(zip(players, (_X_NAME, _O_NAME), strict=False)) | fields
            fields = {name: fields[name] for name in self.names if name in fields}  # their order counts
            said = self.conventions.labels(self.interpreter.game(0, fields, Moves([]), fields))
            if not said:
                return 0, 0
            return bool(players) and said.altair_name != fields[players[0]], CLAIM_CODES[said.claimed]

        swapped, claimed = _by_distinct(stated, swap_and_claim, kept, 2)
        columns = Batch(claimed=claimed) if claimed.any() else Batch()
        if players:
            both = Batch.join([Batch(text=_named(texts[name])) for name in players])["text"]
            x, o = np.split(both.codes, 2)
            columns.update(
                altair_name=Texts(np.where(swapped, o, x), both.values),
                ezio_name=Texts(np.where(swapped, x, o), both.values),
            )
        return columns


def _with_stand_ins(columns: dict[str, Texts], kept: Kept) -> dict[str, Texts]:
    """The two columns of names and then the others, with few distinct rows however many players there are.

    Names count only by whether another field repeats them, so two stand-ins serve for all. A row keeps its
    names only where one may lie within a longer text, as in `won by Bob`.
    """
    joined = Batch.join([Batch(text=column) for column in columns.values()])["text"]
    joined = Texts(joined.codes, list(map(str.casefold, joined.values))).distinct()
    x, o, *others = np.split(joined.codes, len(columns))
    kept &= x != o
    values = [*joined.values, _X_NAME, _O_NAME]
    x_code, o_code = len(values) - 1, len(values)
    marked = [np.where(codes == x, x_code, np.where(codes == o, o_code, codes)) for codes in others]

    def used(*parts: Numbers) -> list[int]:
        return [
            code for code in np.flatnonzero(np.bincount(np.concatenate(parts))).tolist() if 0 < code < x_code
        ]

    in_names = set(result_words.words_of("\n".join(values[code - 1] for code in used(x, o))))
    may_name = np.zeros(o_code + 1, bool)
    for code in used(*marked):
        text = values[code - 1]
        may_name[code] = not (
            result_words.is_notation(text) or in_names.isdisjoint(result_words.words_of(text))
        )
    is_personal = np.any([may_name[codes] for codes in marked], axis=0)
    stand_ins = (np.full_like(x, x_code), np.full_like(o, o_code), *marked)
    rows = zip((x, o, *others), stand_ins, strict=True)
    return {
        name: Texts(np.where(is_personal, own, shared), values)
        for name, (own, shared) in zip(columns, rows, strict=True)
    }


def _by_distinct(
    columns: dict[str, Texts], read: Callable[[dict[str, Any]], tuple[int, ...]], kept: Kept, count: int
) -> NDArray[np.int16]:
    """The `count` numbers that `read` gives for each row's fields. Rows that it rejects are not `kept`."""
    groups: Numbers = np.zeros(len(kept), np.int64)
    distinct = 1
    for column in columns.values():
        known = len(column.values) + 1
        keys, groups = distinct_keys(groups.astype(np.int64) * known + column.codes, distinct * known)
        distinct = len(keys)
    examples = np.zeros(distinct, np.int64)
    examples[groups] = np.arange(len(kept))
    fields = {name: column[examples].tolist() for name, column in columns.items()}
    results, is_read = np.zeros((count, distinct), np.int16), np.ones(distinct, bool)
    for group in range(distinct):
        try:
            results[:, group] = read({name: values[group] for name, values in fields.items()})
        except InvalidRecord:
            is_read[group] = False
    kept &= is_read[groups]
    return results.take(groups, axis=1)


def _named(texts: Texts) -> Texts:
    return Texts(np.where(texts.equals(labels.UNKNOWN), 0, texts.codes), texts.values)
