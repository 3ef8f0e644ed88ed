"""The SQL views, which unpack blocks into a row for each record with the databases' built-in functions.

In the SQL, `b` is a block and `i` a record's position in it.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import partial

from sqlalchemy import Connection

from tictac.records import KINDS, SHARE_UNIT, Field, Kind
from tictac_db.queue.states import create_jobs_view
from tictac_db.results.blocks.layout import COUNTING, LAYOUTS, MAX_RECORDS, Layout, Shape, shape_of

# A job that replaces older copies of its files stays out of sight until it takes their place.
_VISIBLE = "b.job NOT IN (SELECT job FROM tictac_replacements)"
_PLAYERS = ("altair_name", "ezio_name", "player")
_WITH_FILES = "JOIN tictac_files f ON f.job = b.job AND f.number = b.file"


def create_views(connection: Connection) -> None:
    """Create the views, or bring them up to date."""
    for kind in KINDS:
        view = _SQLiteView if connection.dialect.name == "sqlite" else _PostgreSQLView
        for statement in view(kind).statements():
            connection.exec_driver_sql(statement)
    create_jobs_view(connection)


class _View(ABC):
    long_from = "b"  # where a block's lists, tags and texts are read from

    def __init__(self, kind: Kind) -> None:
        self.kind = kind
        self.layout: Layout = LAYOUTS[kind.counter]
        self.fields = [field for name, field in kind.fields.items() if name not in ("job", "file")]

    @abstractmethod
    def statements(self) -> list[str]: ...

    @abstractmethod
    def byte(self, packed: str, index: str) -> str:
        """The byte at an index from 0, as a number."""

    @abstractmethod
    def text(self, start: str) -> str:
        """The text that starts at a place in `texts`, which is not 0."""

    @abstractmethod
    def array(self, item: str, counter: str, count: str) -> str:
        """A list of `item` for each value of `counter` below `count`."""

    @abstractmethod
    def tags(self) -> str: ...

    def repeating(self, expression: Callable[..., str], **values: str) -> str:
        """An expression of long values, each of which it uses several times."""
        return expression(**values)

    def value(self, field: Field) -> str:
        match shape_of(field):
            case Shape.TAGS:
                return f"CASE WHEN b.tag_names IS NOT NULL THEN {self.tags()} END"
            case Shape.LIST:
                return self.items(field)
            case Shape.TEXT:
                return self.repeating(partial(self.shown_text, field), start=self.number(field.column))
        return self.spelled(field, self.number(field.column))

    def shown_text(self, field: Field, start: str) -> str:
        text = self.text(start)
        if field.name in _PLAYERS:
            text = f'coalesce((SELECT a."new" FROM tictac_aliases a WHERE a."old" = {text}), {text})'
        return f"CASE WHEN {start} > 0 THEN {text} END"

    def spelled(self, field: Field, number: str) -> str:
        """A number or a word as users get it, from the number that a block holds."""
        if field.words:
            cases = " ".join(f"WHEN {field.encode(word)} THEN '{word}'" for word in field.words)
            return f"CASE {number} {cases} END"
        value = f"NULLIF({number}, 0){' - 1' * field.shift}" if field.optional else number
        return f"CAST({value} AS double precision) / {SHARE_UNIT}" if field.type is float else value

    def number(self, column: str) -> str:
        offsets = f"b.{column}_offsets"
        if column in self.kind.fields and self.kind.fields[column].words:  # these are too few for two bytes
            offset = self.byte(offsets, "i")
        else:
            offset = self.entry(offsets, "i", "b.count", self.layout.is_wide(column))
        lowest = f"b.{column} + i" if column in COUNTING else f"b.{column}"
        return f"({lowest} + CASE WHEN {offsets} IS NULL THEN 0 ELSE {offset} END)"

    def items(self, field: Field) -> str:
        start, stop, total = (
            self.entry(f"b.{field.column}_bounds", index, "b.count + 1")
            for index in ("i", "i + 1", "b.count")
        )
        return self.repeating(partial(self.items_between, field), start=start, stop=stop, total=total)

    def items_between(self, field: Field, start: str, stop: str, total: str) -> str:
        items = f"{self.long_from}.{field.column}"
        if field.type == list[int]:
            array = self.array(self.entry(items, f"{start} + x.n", total), "x", f"{stop} - {start}")
            return f"CASE WHEN {stop} > {start} THEN {array} END" if field.optional else array
        size = self.number("size")
        tile = self.entry(items, f"{start} + y.n * {size} + x.n", total)
        return self.array(self.array(tile, "x", size), "y", size)

    def entry(self, packed: str, index: str, count: str, wide: bool = False) -> str:
        """Entry `index` of a packed value that has `count` entries."""

        def of_width(width: int) -> str:
            places = (self.byte(packed, f"({index}) * {width} + {place}") for place in range(width))
            return " + ".join(self.shifted(byte, 8 * place) for place, byte in enumerate(places))

        cases = "".join(f" WHEN {width} THEN {of_width(width)}" for width in ((2, 4, 8) if wide else (2,)))
        return f"CASE length({packed}) / ({count}) WHEN 1 THEN {self.byte(packed, index)}{cases} END"

    def shifted(self, byte: str, bits: int) -> str:
        return f"{byte} * CAST({1 << bits} AS bigint)" if bits >= 24 else f"{byte} * {1 << bits}"


class _SQLiteView(_View):
    # SQLite has no function for a byte's value, but a byte's place in this string is that.
    _BYTES = "(SELECT bytes FROM tictac_bytes)"

    def statements(self) -> list[str]:
        # The key and the words are unpacked for every query, as most use them and they cost little.
        numbers = [field for field in self.fields if field.words or field.column == "record"]

        def column(field: Field) -> str:
            if field in numbers:
                return self.spelled(field, f'p."{field.name}"')
            # Others only if asked for. With a join in place of the subquery, a sort would carry blocks along.
            value = f"(SELECT {self.value(field)} FROM {self.layout.table} b WHERE b.rowid = p.block)"
            return f"CAST({value} AS integer)" if field.type is int else value

        whole = {"job": "b.job", "block": "b.rowid", "i": "i"}
        whole |= {field.name: self.number(field.column) for field in numbers}
        unpacked = ",\n".join(f'CAST({value} AS integer) AS "{name}"' for name, value in whole.items())
        # The empty second half keeps SQLite from merging the subquery into a user's query. It can then
        # index the subquery for a join on (job, file, game), where it would scan a file for each game.
        records = f"""
            SELECT f.name AS file, {unpacked} FROM {self.layout.table} b {_WITH_FILES}
            CROSS JOIN (SELECT n AS i FROM tictac_numbers) ON i < b.count WHERE {_VISIBLE}
            UNION ALL SELECT CAST('' AS text){", CAST(0 AS integer)" * len(whole)} WHERE 0"""
        columns = ",\n".join(f'{column(field)} AS "{field.name}"' for field in self.fields)
        return [
            f"DROP VIEW IF EXISTS {self.kind.name}",
            f"CREATE VIEW {self.kind.name} AS SELECT p.job, p.file, {columns} FROM ({records}) p",
        ]

    def repeating(self, expression: Callable[..., str], **values: str) -> str:
        # Each new connection parses all the views, so a value is spelled out once and named.
        named = ", ".join(f"{value} AS {name}" for name, value in values.items())
        return f"(SELECT {expression(**{name: f'v.{name}' for name in values})} FROM (SELECT {named}) v)"

    def byte(self, packed: str, index: str) -> str:
        return f"(instr({self._BYTES}, substr({packed}, {index} + 1, 1)) - 1)"

    def text(self, start: str) -> str:
        return f"CAST(substr(b.texts, {start}, instr(substr(b.texts, {start}), X'00') - 1) AS text)"

    def array(self, item: str, counter: str, count: str) -> str:
        numbers = f"tictac_numbers {counter} WHERE {counter}.n < {count}"
        return f"json((SELECT json_group_array({item}) FROM {numbers}))"

    def tags(self) -> str:
        count = "b.count * json_array_length(b.tag_names)"
        start = self.entry("b.tags", "key * b.count + i", count, wide=True)
        # LIMIT keeps `start` from being worked out anew at each use.
        pairs = f"SELECT value AS name, {start} AS start FROM json_each(b.tag_names) LIMIT -1"
        named = f"json_group_object(name, {self.text('start')})"
        return f"(SELECT NULLIF({named}, '{{}}') FROM ({pairs}) WHERE start > 0)"


class _PostgreSQLView(_View):
    long_from = "long"

    def statements(self) -> list[str]:
        def column(field: Field) -> str:
            if field.type is int:
                return f"CAST({self.value(field)} AS {'bigint' if field.column in COUNTING else 'smallint'})"
            return self.value(field)

        # A long value lies out of line. `|| ''` fetches it once for the block, and only if it is asked for.
        stored = {name for field in self.fields for name in self.layout.sql_columns(field.column)}
        long = sorted(name for name in stored if name in ("texts", "tags") or f"{name}_bounds" in stored)
        fetched = "".join(f", b.{name} || '' AS {name}" for name in long)
        columns = ",\n".join(f'{column(field)} AS "{field.name}"' for field in self.fields)
        # Unlike a new view, a replaced one keeps its grants, and users' views that depend on it.
        # The barrier lets filters in but keeps joins out, which might pair each block with every other.
        # LIMIT tells the planner, which would expect a thousand records to a block.
        return [
            f"""CREATE OR REPLACE VIEW {self.kind.name} WITH (security_barrier) AS
            SELECT b.job, f.name AS file, {columns}
            FROM {self.layout.table} b {_WITH_FILES}, LATERAL (SELECT b.count{fetched} OFFSET 0) long,
            LATERAL (SELECT generate_series(0, long.count - 1) AS i LIMIT {MAX_RECORDS}) records
            WHERE {_VISIBLE}"""
        ]

    def byte(self, packed: str, index: str) -> str:
        return f"get_byte({packed}, {index})"

    def text(self, start: str) -> str:
        rest = f"substr(long.texts, CAST({start} AS integer))"
        content = f"substr({rest}, 1, position(CAST('\\x00' AS bytea) IN {rest}) - 1)"
        return f"convert_from({content}, 'UTF8') COLLATE \"default\""  # or it would sort as bytes do

    def array(self, item: str, counter: str, count: str) -> str:
        return f"ARRAY(SELECT {item} FROM generate_series(0, {count} - 1) {counter}(n))"

    def tags(self) -> str:
        names = "CAST(b.tag_names AS json)"
        count = f"b.count * json_array_length({names})"
        start = self.entry("long.tags", "CAST(n - 1 AS integer) * b.count + i", count, wide=True)
        pairs = (
            f"SELECT name, {start} AS start "
            f"FROM json_array_elements_text({names}) WITH ORDINALITY t(name, n) OFFSET 0"
        )
        return f"(SELECT jsonb_object_agg(name, {self.text('start')}) FROM ({pairs}) pairs WHERE start > 0)"
