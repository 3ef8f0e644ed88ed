"""The records that users get back. Field names are the same in every interface and in the SQL views."""

from dataclasses import dataclass, fields
from datetime import datetime
from enum import StrEnum
from typing import Any, NamedTuple

from tictac.rules import Outcome, Player, Rules, Side, Status, Strategy, Verdict

INTERACTIVE, BULK = QUEUES = ("interactive", "bulk")  # in order of priority

# The fields that hold one of a few words.
WORDS: dict[str, type[StrEnum]] = {
    "verdict": Verdict,
    "side": Side,
    "rules": Rules,
    "strategy": Strategy,
    "player": Player,
    "winner": Player,
    "status": Status,
    "outcome": Outcome,
    "outcome_before": Outcome,
    "outcome_after": Outcome,
}


class JobState(StrEnum):
    RECEIVING = "receiving"
    QUEUED = "queued"
    RUNNING = "running"
    DONE = "done"
    FAILED = "failed"
    CANCELLED = "cancelled"


@dataclass(slots=True)
class Record:
    @classmethod
    def field_names(cls) -> tuple[str, ...]:
        return tuple(field.name for field in fields(cls))

    def as_dict(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self.field_names()}


@dataclass(slots=True)
class Job(Record):
    job: int
    name: str
    state: JobState
    files: int
    verdicts: int
    moves: int
    rejects: int
    mistakes: int
    progress: float | None  # from 0 to 1; None while a stream of unknown length is read
    seconds_left: float | None
    created_at: datetime
    error: str | None  # why it failed

    @property
    def ended(self) -> bool:
        return self.state in (JobState.DONE, JobState.FAILED, JobState.CANCELLED)


@dataclass(slots=True)
class VerdictRecord(Record):
    job: int
    file: str
    game: int
    line: int
    size: int
    k: int
    verdict: Verdict
    decided_at: int | None
    length: int
    opening: int
    tags: dict[str, str] | None


class PlainLines(NamedTuple):
    """Verdicts of one file that have no tags, a line each: the fields from `game` on, between commas."""

    job: int
    file: str
    text: str  # no newline after the last


@dataclass(slots=True)
class MoveRecord(Record):
    job: int
    file: str
    board: int
    line: int
    size: int
    k: int
    rules: Rules
    strategy: Strategy
    player: Player | None
    status: Status
    winner: Player | None
    row: int | None
    col: int | None
    sector: int | None
    score: int | None
    outcome: Outcome | None
    tags: dict[str, str] | None


@dataclass(slots=True)
class MistakeRecord(Record):
    job: int
    file: str
    game: int
    move: int
    side: Side
    played: int
    better: int
    outcome_before: Outcome
    outcome_after: Outcome


@dataclass(slots=True)
class RejectRecord(Record):
    job: int
    file: str
    line: int | None  # None where the whole file is rejected
    code: str
    reason: str


@dataclass(slots=True)
class StatsRow(Record):
    """The verdicts of one group. Its `value` also goes by the name in `by`: `row.size`, `row.file`."""

    by: str
    value: int | str | None
    games: int
    altair: int
    ezio: int
    stale: int
    unfinished: int

    @staticmethod
    def names_for(by: str) -> tuple[str, ...]:
        return (by, "games", "altair", "ezio", "stale", "unfinished")

    def as_dict(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self.names_for(self.by)}

    def __getattr__(self, name: str) -> int | str | None:
        if name not in ("by", "value") and name == self.by:
            return self.value
        raise AttributeError(name)


@dataclass(slots=True)
class WorkerRecord(Record):
    worker: str
    queues: list[str]
    concurrency: int
    doing: list[str]  # such as "job 3 chunk 17"
    records_per_second: float  # over the last minute
    started_at: datetime
    job: int | None  # set where a command works on its own job only

    @property
    def host(self) -> str:
        return self.worker.rpartition("-")[0]


@dataclass(slots=True)
class QueueRecord(Record):
    queue: str
    workers: int
    waiting: int  # chunks, like the next two
    running: int
    parked: int
    oldest_waiting_seconds: float | None


@dataclass(slots=True)
class Totals(Record):
    """What the whole database holds."""

    jobs: int
    verdicts: int
    moves: int
    mistakes: int
    rejects: int
    failed_attempts: int
