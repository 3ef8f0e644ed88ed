"""Small pieces of SQL, mostly those that SQLite and PostgreSQL spell differently."""

from typing import Any

from sqlalchemy import ColumnElement, Double, Text, true
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.sql.compiler import SQLCompiler
from sqlalchemy.sql.functions import FunctionElement


def is_if_given(column: ColumnElement[Any], value: object) -> ColumnElement[bool]:
    return true() if value is None else column == value


class Now(FunctionElement[float]):
    """Seconds since 1970 on the database's clock, the one clock that all machines share."""

    type = Double()
    inherit_cache = True


class TagValue(FunctionElement[str]):
    """`TagValue(tags, name)`: the text of one tag, or null."""

    type = Text()
    inherit_cache = True


@compiles(Now, "sqlite")
def _sqlite_now(element: Now, compiler: SQLCompiler, **options: Any) -> str:
    return "((julianday('now') - 2440587.5) * 86400.0)"


@compiles(Now, "postgresql")
def _postgresql_now(element: Now, compiler: SQLCompiler, **options: Any) -> str:
    # now() stands still for a whole transaction. This moves on, and an index can still use it.
    return "date_part('epoch', statement_timestamp())"


@compiles(TagValue, "sqlite")
def _sqlite_tag(element: TagValue, compiler: SQLCompiler, **options: Any) -> str:
    # A JSON path cannot spell every name.
    tags, name = (compiler.process(clause, **options) for clause in element.clauses)
    return f"(SELECT value FROM json_each({tags}) WHERE key = {name})"


@compiles(TagValue, "postgresql")
def _postgresql_tag(element: TagValue, compiler: SQLCompiler, **options: Any) -> str:
    tags, name = (compiler.process(clause, **options) for clause in element.clauses)
    return f"({tags} ->> CAST({name} AS text))"
