"""What a query asks for, checked, and the same request as SQL conditions."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from sqlalchemy import ColumnElement, Table, Text, func, literal, true

from tictac.options import check_range, parse_player, parse_word
from tictac.rules import MAX_SIZE, MIN_SIZE
from tictac_db.expressions import TagValue
from tictac_db.records import WORDS
from tictac_db.schema import files
from tictac_db.texts import storable

MAX_AREA = MAX_SIZE * MAX_SIZE
MAX_RECORD = 2**62

_STORED_BY_POSITION = ("verdict", "side", "outcome_before", "outcome_after")
_RANGES = {
    "size": (MIN_SIZE, MAX_SIZE),
    "opening": (1, MAX_AREA),
    "decided_by": (0, MAX_RECORD),
    "record": (1, MAX_RECORD),
}


@dataclass
class Filters:
    job: int | None = None
    file: str | None = None  # a file's name, or that of a folder or archive that holds it
    tags: Mapping[str, str] = field(default_factory=dict)
    values: dict[str, Any] = field(default_factory=dict)  # any other filter, as it is stored

    @classmethod
    def of(
        cls,
        job: int | None = None,
        file: str | None = None,
        tags: Mapping[str, Any] | None = None,
        **given: Any,
    ) -> "Filters":
        """Filters from a user's values. Those that are None are left out."""
        check_range("job", job, -MAX_RECORD, MAX_RECORD)
        return cls(
            job,
            None if file is None else storable(file),
            {storable(name): storable(str(value)) for name, value in (tags or {}).items()},
            {name: _stored_form(name, value) for name, value in given.items() if value is not None},
        )

    def on_file(self) -> ColumnElement[bool]:
        if self.file is None:
            return true()
        folder = literal(f"{self.file.rstrip('/')}/", Text)
        return (files.c.name == self.file) | (func.substr(files.c.name, 1, func.length(folder)) == folder)

    def on_rows(self, table: Table) -> list[ColumnElement[bool]]:
        """Conditions on a results table that is joined to `files`. The job is left to the span."""
        conditions = [TagValue(table.c.tags, name) == value for name, value in self.tags.items()]
        for name, value in self.values.items():
            if name == "decided_by":
                conditions.append(table.c.decided_at.between(1, value))
            elif name == "side":
                conditions.append(table.c.move % 2 != value)
            else:
                conditions.append(table.c[name] == value)
        return conditions if self.file is None else [*conditions, self.on_file()]


def _stored_form(name: str, value: Any) -> Any:
    if name in _RANGES:
        check_range("game" if name == "record" else name, value, *_RANGES[name])
        return min(value, MAX_AREA) if name == "decided_by" else value
    if name == "player":
        return str(parse_player(value))
    if name not in WORDS:
        return storable(value)
    word = parse_word(name, value, WORDS[name])
    return list(WORDS[name]).index(word) if name in _STORED_BY_POSITION else str(word)  # type: ignore[arg-type]
