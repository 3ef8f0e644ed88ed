"""Matching names against globs in SQL: `*` is any text, `?` any character, and `[0-9]` one of a few."""

import re
import string
from fnmatch import fnmatchcase
from typing import Any

from sqlalchemy import Boolean, ColumnElement, Text, literal
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.sql.compiler import SQLCompiler
from sqlalchemy.sql.functions import FunctionElement

_TOKEN = re.compile(r"\[(!?)([0-9A-Za-z_-]+)\]|.", re.DOTALL)


def is_glob(text: str) -> bool:
    return len(text) <= 1000 and any(sign in text for sign in "*?[")  # the servers refuse a much longer one


class Glob(FunctionElement[bool]):
    type = Boolean()
    inherit_cache = True

    def __init__(self, name: ColumnElement[str], pattern: str) -> None:
        glob, regex = zip(*map(_translated, _TOKEN.finditer(pattern)), strict=True)
        super().__init__(name, literal("".join(glob), Text), literal(f"^{''.join(regex)}$", Text))


def _translated(token: re.Match[str]) -> tuple[str, str]:
    """For SQLite's GLOB, and for PostgreSQL's regular expressions."""
    if token[2]:
        members = [
            each for each in f"{string.digits}{string.ascii_letters}_-" if fnmatchcase(each, f"[{token[2]}]")
        ]
        spelled = f"[{'^' * len(token[1])}{''.join(members) or '/'}]"
        return spelled, spelled
    sign = token[0]
    escaped = f"\\{sign}" if sign in string.punctuation else sign
    return "[[]" if sign == "[" else sign, {"*": ".*", "?": "."}.get(sign, escaped)


@compiles(Glob, "sqlite")
def _sqlite_glob(element: Glob, compiler: SQLCompiler, **options: Any) -> str:
    name, glob, _ = element.clauses
    return f"({compiler.process(name, **options)} GLOB {compiler.process(glob, **options)})"


@compiles(Glob, "postgresql")
def _postgresql_glob(element: Glob, compiler: SQLCompiler, **options: Any) -> str:
    name, _, regex = element.clauses
    return f"({compiler.process(name, **options)} ~ {compiler.process(regex, **options)})"
