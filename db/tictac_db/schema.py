"""The tables as they are today. A change here needs a migration; a test checks that the two agree.

Tables are private and prefixed. Users query the views, which the migrations define.
Times are seconds since 1970 on the database's clock.
"""

from enum import StrEnum
from typing import Any

from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    Double,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    SmallInteger,
    Table,
    Text,
)
from sqlalchemy.dialects.postgresql import JSONB

REVISION = "0001"
VERSION_TABLE = "tictac_version"
VIEWS = ("verdicts", "moves", "mistakes", "rejects")

Tags = Text().with_variant(JSONB(), "postgresql")

metadata = MetaData()


class ChunkState(StrEnum):
    WAITING = "waiting"
    RUNNING = "running"
    DONE = "done"
    PARKED = "parked"
    CANCELLED = "cancelled"


def _key(name: str, kind: Any) -> Column[Any]:
    return Column(name, kind, primary_key=True, autoincrement=False)


def _required(kind: Any, *names: str) -> list[Column[Any]]:
    return [Column(name, kind, nullable=False) for name in names]


def _optional(kind: Any, *names: str) -> list[Column[Any]]:
    return [Column(name, kind) for name in names]


def _results(name: str, *columns: Column[Any]) -> Table:
    """The key is the record's place in the input, so no record can be stored twice."""
    place = _key("job", Integer), _key("file", Integer), _key("record", BigInteger)
    return Table(name, metadata, *place, *columns, sqlite_with_rowid=False)


jobs = Table(
    "tictac_jobs",
    metadata,
    Column("id", Integer, primary_key=True),
    *_required(Text, "name", "options"),
    *_required(Double, "created_at", "served_at"),
    *_required(Boolean, "input_complete", "cancelled"),
    *_required(Integer, "files", "chunks"),
    *_optional(Double, "share_read"),  # null where the input's length is unknown
    *_optional(Text, "token", "process", "error"),  # the producer's lease, and why it stopped early
    *_required(Double, "lease_until"),
    sqlite_autoincrement=True,  # a deleted job's number is never used again
)

sources = Table(
    "tictac_sources",
    metadata,
    _key("job", Integer),
    _key("number", Integer),
    *_required(Text, "name"),
    *_optional(LargeBinary, "sha256", "path_digest"),  # null for a stream
    Index("tictac_sources_by_content", "sha256"),
    sqlite_with_rowid=False,
)

files = Table(
    "tictac_files",
    metadata,
    _key("job", Integer),
    _key("number", Integer),
    *_required(Integer, "source"),
    *_required(Text, "name"),
    sqlite_with_rowid=False,
)

chunks = Table(
    "tictac_chunks",
    metadata,
    Column("job", Integer, ForeignKey(jobs.c.id), primary_key=True, autoincrement=False),
    _key("number", Integer),
    *_required(Text, "queue", "state"),
    *_required(Integer, "first_file", "last_file"),
    *_required(BigInteger, "first_record", "last_record"),
    *_required(Integer, "records", "attempts"),
    *_required(Double, "cost", "due_at"),  # estimated seconds of work; since when it may be claimed
    *_optional(Text, "token", "worker", "process", "error"),
    *_optional(Double, "lease_until", "started_at", "finished_at"),
    *_required(Integer, "verdicts", "moves", "mistakes", "rejects"),
    *_required(Boolean, "tagged"),
    Index("tictac_chunks_by_state", "state", "queue", "job", "number"),
    Index("tictac_chunks_by_finish", "finished_at"),
    sqlite_with_rowid=False,
)

# Apart from `chunks`, because SQLite rewrites a whole row to renew a lease.
inputs = Table(
    "tictac_inputs",
    metadata,
    _key("job", Integer),
    _key("chunk", Integer),
    *_required(LargeBinary, "payload"),
)

# How many of a chunk's games of one size have each verdict, for each value of a dimension.
tallies = Table(
    "tictac_tallies",
    metadata,
    _key("dimension", SmallInteger),
    _key("job", Integer),
    _key("chunk", Integer),
    _key("size", SmallInteger),
    _key("value", Integer),
    *_required(Integer, "altair", "ezio", "stale", "unfinished"),
    sqlite_with_rowid=False,
)
DIMENSIONS = ("size", "file", "opening", "length", "decided_at")  # stored by position: only ever append

verdicts = _results(
    "tictac_verdicts",
    *_required(BigInteger, "line"),
    *_required(SmallInteger, "size", "k", "verdict", "decided_at", "length", "opening"),  # 0: never decided
    *_optional(Tags, "tags"),
)

moves = _results(
    "tictac_moves",
    *_required(BigInteger, "line"),
    *_required(SmallInteger, "size", "k"),
    *_required(Text, "rules", "strategy"),
    *_optional(Text, "player"),
    *_required(Text, "status"),
    *_optional(Text, "winner"),
    *_optional(SmallInteger, "row", "col", "sector", "score"),
    *_optional(Text, "outcome"),
    *_optional(Tags, "tags"),
)

mistakes = _results(
    "tictac_mistakes",
    _key("move", SmallInteger),
    *_required(SmallInteger, "played", "better", "outcome_before", "outcome_after"),
)

rejects = _results("tictac_rejects", *_optional(BigInteger, "line"), *_required(Text, "code", "reason"))

workers = Table(
    "tictac_workers",
    metadata,
    _key("name", Text),
    *_required(Text, "queues", "process"),
    *_required(Integer, "concurrency"),
    *_optional(Integer, "job"),  # set where a command works on its own job only
    *_required(Double, "started_at", "alive_until"),
)
