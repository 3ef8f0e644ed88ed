"""The four kinds of stored record, and how each one's fields are read from its table."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Any, Generic, TypeVar

from sqlalchemy import ColumnElement, Table, Text, case, cast, func

from tictac.rules import Outcome, Side, Verdict
from tictac_db import schema
from tictac_db.records import WORDS, MistakeRecord, MoveRecord, Record, RejectRecord, VerdictRecord

AnyRecord = TypeVar("AnyRecord", bound=Record)


def _parse_tags(text: str) -> dict[str, str]:
    # PostgreSQL reorders the names, so they are sorted for every database alike.
    return dict(sorted(json.loads(text).items()))


@dataclass(frozen=True)
class Kind(Generic[AnyRecord]):
    record: type[AnyRecord]
    table: Table
    derived: dict[str, ColumnElement[Any]]  # the fields that are not simply the column of the same name

    def columns(self) -> list[ColumnElement[Any]]:
        derived = {"file": schema.files.c.name, **self.derived}
        return [
            derived[name] if name in derived else self.table.c[name] for name in self.record.field_names()
        ]

    def to_records(self, rows: Sequence[Sequence[Any]]) -> list[AnyRecord]:
        """Records from rows that start with `columns()`."""
        fields = []
        for name, values in zip(self.record.field_names(), zip(*rows, strict=True), strict=False):
            if name == "tags":
                values = tuple(value and _parse_tags(value) for value in values)
            elif name in WORDS:
                values = tuple(
                    map({value: value and WORDS[name](value) for value in set(values)}.get, values)
                )
            fields.append(values)
        return list(map(self.record, *fields)) if rows else []


def word(position: ColumnElement[int], words: type[StrEnum]) -> ColumnElement[str]:
    return case({place: str(word) for place, word in enumerate(words)}, value=position)


_v, _m = schema.verdicts.c, schema.mistakes.c

VERDICTS = Kind(
    VerdictRecord,
    schema.verdicts,
    {
        "game": _v.record,
        "verdict": word(_v.verdict, Verdict),
        "decided_at": func.nullif(_v.decided_at, 0),
        "tags": cast(_v.tags, Text),
    },
)
MOVES = Kind(
    MoveRecord, schema.moves, {"board": schema.moves.c.record, "tags": cast(schema.moves.c.tags, Text)}
)
MISTAKES = Kind(
    MistakeRecord,
    schema.mistakes,
    {
        "game": _m.record,
        "side": word((_m.move + 1) % 2, Side),
        "outcome_before": word(_m.outcome_before, Outcome),
        "outcome_after": word(_m.outcome_after, Outcome),
    },
)
REJECTS = Kind(RejectRecord, schema.rejects, {})
