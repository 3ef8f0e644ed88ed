"""What `doctor` gives."""

from dataclasses import dataclass

from tictac.records import Record


@dataclass(slots=True)
class Check(Record):
    check: str
    ok: bool
    finding: str
    fix: str | None = None
