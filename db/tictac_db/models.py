"""What users get back about jobs, workers and queues. Results are in `tictac.records`."""

import hashlib
from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum
from typing import NamedTuple

from tictac.records import Record, about, added

INTERACTIVE, BULK = QUEUES = ("interactive", "bulk")  # in order of priority
UNREADABLE = hashlib.sha256(b"unreadable").digest()  # stored as the hash of a file that cannot be opened


class JobState(StrEnum):
    RECEIVING = "receiving"
    QUEUED = "queued"
    RUNNING = "running"
    DONE = "done"
    FAILED = "failed"
    CANCELLED = "cancelled"


ENDED = (JobState.DONE, JobState.FAILED, JobState.CANCELLED)


@dataclass(slots=True)
class Job(Record):
    job: int = about("Its number.")
    name: str = about("As it was given, or else that of its input.")
    state: JobState = about("How far it has come.")
    files: int = about("How many files it has read so far, those in archives included.")
    verdicts: int = about("How many games are judged so far.")
    moves: int = about("How many boards are answered so far.")
    rejects: int = about("How many records are refused so far.")
    mistakes: int = about("How many mistakes its reviews have found.")
    progress: float | None = about("From 0 to 1. Null while a stream of unknown length is read.")
    seconds_left: float | None = about("An estimate from the last minute's pace. Null while unknown.")
    created_at: datetime = about("When it was submitted.")
    error: str | None = about("Why it failed.")
    reviewed: int = added("How many of its games have been reviewed.", 0)
    input_complete: bool = added("Whether all its input is stored, so that `retry` can finish it.", True)
    idempotency_key: str | None = added("The key that it was uploaded with, if any.", None)
    skipped_games: int = added("With `key`: how many it does not hold, as another record has their key.", 0)
    replaced_games: int = added("With `key`: how many games of other jobs it has taken the place of.", 0)
    superseded_by: int | None = added("The job that took the place of the last of its files.", None)
    owner: str | None = added("The name of the token that it was submitted with.", None)
    finished_at: datetime | None = added("When it ended. A review or a retry makes it end anew.", None)
    relied_on: bool = field(  # submitting the same files again gives an equal job
        default=False,
        kw_only=True,
        compare=False,
        metadata=added("Whether later submissions skipped files because this job held them.").metadata,
    )

    def __index__(self) -> int:
        """A job stands for its number wherever one is asked for."""
        return self.job

    @property
    def ended(self) -> bool:
        return self.state in ENDED


@dataclass(slots=True)
class WorkerRecord(Record):
    worker: str = about("Its host and process.")
    queues: list[str] = about("The queues that it serves.")
    concurrency: int = about("How many chunks it can work on at once.")
    doing: list[str] = about("Its chunks at this moment, such as `job 3 chunk 17`.")
    records_per_second: float = about("Over the last minute.")
    started_at: datetime = about("When it started.")
    job: int | None = about("Set where a command works on its own job only.")

    @property
    def host(self) -> str:
        return self.worker.rpartition("-")[0]


@dataclass(slots=True)
class QueueRecord(Record):
    queue: str = about("`interactive` or `bulk`.")
    workers: int = about("How many live workers serve it.")
    waiting: int = about("How many chunks wait for a worker.")
    running: int = about("How many chunks are being worked on.")
    parked: int = about("How many chunks have failed too often, and wait for `retry`.")
    oldest_waiting_seconds: float | None = about("The longest wait so far. Null if nothing waits.")


@dataclass(slots=True)
class AliasRecord(Record):
    old: str = about("A player's name as records have it.")
    new: str = about("The name that queries count it as.")


@dataclass(slots=True)
class Totals(Record):
    """What the whole database holds."""

    jobs: int
    verdicts: int
    moves: int
    mistakes: int
    rejects: int
    failed_attempts: int


class Role(StrEnum):
    """Each may do all that those before it may."""

    READ = "read"
    SUBMIT = "submit"
    ADMIN = "admin"

    def includes(self, other: "Role") -> bool:
        return _RANKS[self] >= _RANKS[other]


_RANKS = {role: rank for rank, role in enumerate(Role)}


class Caller(NamedTuple):
    """Who asks for something. By default, an admin without a name.

    That is whoever has the database itself, or the server's own token, or calls a server without tokens.
    """

    role: Role = Role.ADMIN
    name: str | None = None  # of its stored token, and so the `owner` of its jobs
    digest: bytes | None = None  # of that token, which tells it from an earlier one of the same name

    @property
    def is_admin(self) -> bool:
        return self.role is Role.ADMIN

    def may_change(self, owner: str | None) -> bool:
        """Whether it may change the jobs of this owner."""
        return self.is_admin or owner == self.name

    def at(self, machine: str) -> str:
        """What the ledger keeps its sightings on a machine under, so that nobody can overwrite another's."""
        return f"{self.name}/{machine}" if self.name else machine


@dataclass(slots=True)
class TokenRecord(Record):
    name: str = about("Its holder, who is the `owner` of the jobs that are submitted with it.")
    role: Role = about("What it may do.")
    created_at: datetime = about("When it was made.")
    revoked_at: datetime | None = about("When it was revoked. Null while it admits.")


@dataclass(slots=True)
class Check(Record):
    """One finding of `doctor`."""

    check: str
    ok: bool
    finding: str
    fix: str | None = None
