"""The tables as they are today. A change here needs a migration; a test checks that the two agree.

Tables are private and prefixed. Users query the views, which `blocks.views` defines.
Their indexes are in `indexes`.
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
    Integer,
    LargeBinary,
    MetaData,
    SmallInteger,
    Table,
    Text,
    text,
)

from tictac_db.results.blocks.layout import LAYOUTS, Layout, Shape

REVISION = "0012"
VERSION_TABLE = "tictac_version"
COUNTERS = tuple(LAYOUTS)  # the columns that count a chunk's or a job's results
JUDGING = "judging"  # the kind of chunk that holds submitted input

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


def _counter(name: str, kind: Any, start: int = 0) -> Column[Any]:
    return Column(name, kind, nullable=False, server_default=text(str(start)))


def _optional(kind: Any, *names: str) -> list[Column[Any]]:
    return [Column(name, kind) for name in names]


def _clustered(name: str, *columns: Column[Any]) -> Table:
    """A table whose rows SQLite stores in the order of their key, with no index beside them."""
    return Table(name, metadata, *columns, sqlite_with_rowid=False)


def _blocks(layout: Layout) -> Table:
    """The key is the block's place in the input, so no record can be stored twice."""
    columns: dict[str, Column[Any]] = {}
    # Lists and texts go last, so that SQLite need not pass over them to reach a number.
    for name, shape in sorted(layout.shapes.items(), key=lambda each: each[1].value):
        if shape in (Shape.NUMBER, Shape.TEXT):
            columns[name] = Column(name, BigInteger if layout.is_wide(name) else SmallInteger, nullable=False)
        for part in layout.sql_columns(name):
            columns.setdefault(part, Column(part, Text if part == "tag_names" else LargeBinary))
    return Table(
        layout.table,
        metadata,
        *(_key(name, Integer) for name in ("job", "chunk", "file", "number")),
        *_required(Integer, "count"),
        *_required(BigInteger, "last_record"),
        *sorted(columns.values(), key=lambda column: column.name == "texts"),
    )


jobs = Table(
    "tictac_jobs",
    metadata,
    Column("id", Integer, primary_key=True),
    *_required(Text, "name", "options"),
    *_required(Double, "created_at", "served_at"),
    *_required(Boolean, "input_complete", "cancelled"),
    *_required(Integer, "files", "chunks"),
    *_optional(Double, "share_read"),  # null where the input's length is unknown
    *_optional(Text, "lease_token", "process", "error"),  # the producer's lease, and why it stopped early
    *_required(Double, "lease_until"),
    _counter("cost", Double),  # of all its chunks
    _counter("files_removed", Integer),
    _counter("rewrites", Integer),  # how often a done chunk has lost records
    *_optional(Text, "idempotency_key"),
    *_optional(LargeBinary, "input_digest"),  # of the stream that was sent with that key, and its options
    *_optional(Text, "machine"),  # where its paths are; empty for streams, and null if a release stored it
    _counter("whole_sources", Integer),  # these first sources are stored to their end; more may be
    _counter("skips", BigInteger),  # how often a later submission left a file out because this job held it
    *_optional(Integer, "superseded_by"),
    *_optional(Text, "owner"),  # the name of the token that it was submitted with
    *_optional(Double, "finished_at"),  # see `queue.states.note_ends`
    _counter("received_bytes", BigInteger),  # of the chunks that remote clients have sent
    sqlite_autoincrement=True,  # a deleted job's number is never used again
)

# The ledger: an entry for each file and each member of an archive.
sources = _clustered(
    "tictac_sources",
    _key("job", Integer),
    _key("number", Integer),
    *_required(Text, "name"),
    *_optional(LargeBinary, "sha256", "path_digest"),  # of its content and its origin; null for records
    *_optional(BigInteger, "size", "last_line"),  # schema 0001 kept no size: its last line stands in
    _counter("reader", Integer, 1),  # the version of the readers that numbered its records
    # A file that grows is stored in parts, each from a later record on.
    _counter("part", Integer, 1),
    _counter("first_record", BigInteger, 1),
    *_optional(BigInteger, "last_record"),  # set once a further part follows
    *_optional(Integer, "first_job"),  # that of part 1, in later parts
    *_optional(Boolean, "duplicate"),  # true where an older copy of the file is stored too
    *_optional(Integer, "first_source", "follows"),  # in later parts: the number of part 1; the part before
    *_optional(BigInteger, "mark", "records"),  # see `ledger.entries`; null up to schema 0002
    *_optional(BigInteger, "early_mark"),  # that of a shorter start, by which a shorter copy finds it
)

# Where an entry's content was last found again, and which job was the newest then.
sightings = _clustered(
    "tictac_sightings",
    _key("origin", LargeBinary),
    _key("machine", Text),
    *_required(Integer, "job", "source", "newest_job"),
    *_required(Text, "name"),
)

# The content that an entry has taken the place of, so that a copy of it is known wherever it turns up.
superseded = _clustered(
    "tictac_superseded",
    _key("mark", BigInteger),
    _key("sha256", LargeBinary),
    *_required(BigInteger, "size"),
    *_required(Integer, "job", "source"),
)

# The archive that last came from an origin, with a row for each of the `jobs` that hold its `files`.
archives = _clustered(
    "tictac_archives",
    _key("origin", LargeBinary),
    _key("machine", Text),
    _key("job", Integer),
    *_required(LargeBinary, "digest"),  # of its bytes and the options
    *_required(Integer, "jobs", "files", "files_removed"),  # the last as the job had it then
    *_required(Text, "first_name"),
)

ledger = Table("tictac_ledger", metadata, _key("version", BigInteger))  # one row, which counts the changes

files = _clustered(
    "tictac_files",
    _key("job", Integer),
    _key("number", Integer),
    *_required(Integer, "source"),
    *_required(Text, "name"),
)

chunks = _clustered(
    "tictac_chunks",
    Column("job", Integer, ForeignKey(jobs.c.id), primary_key=True, autoincrement=False),
    _key("number", Integer),
    *_required(Text, "queue", "state"),
    *_required(Integer, "first_file", "last_file"),
    *_required(BigInteger, "first_record", "last_record"),
    *_required(Integer, "records", "attempts"),
    *_required(Double, "cost", "due_at"),  # estimated seconds of work; since when it may be claimed
    *_optional(Text, "lease_token", "worker", "process", "error"),
    *_optional(Double, "lease_until", "started_at", "finished_at"),
    *(_counter(name, Integer) for name in COUNTERS),
    *_required(Boolean, "tagged"),
    *_optional(Integer, "origin"),  # for a review: the chunk whose games it holds
    # The task that does its work. One that stores no records of its own has 0 as its place in the input.
    Column("kind", Text, nullable=False, server_default=JUDGING),
)

# Only for unfinished chunks. Apart from `chunks`, because SQLite rewrites a whole row to renew a lease.
inputs = Table(
    "tictac_inputs",
    metadata,
    _key("job", Integer),
    _key("chunk", Integer),
    *_required(LargeBinary, "payload"),
)

# How many of a chunk's games of one size have each verdict, and their moves, for each value of a dimension.
tallies = _clustered(
    "tictac_tallies",
    _key("dimension", SmallInteger),
    _key("job", Integer),
    _key("chunk", Integer),
    _key("size", SmallInteger),
    _key("value", Integer),
    *_required(Integer, "altair", "ezio", "stale", "unfinished"),
    *(_counter(f"{verdict}_moves", Integer) for verdict in ("altair", "ezio", "stale", "unfinished")),
)
DIMENSIONS = ("size", "file", "opening", "length", "decided_at")  # stored by position: only ever append

blocks = {counter: _blocks(layout) for counter, layout in LAYOUTS.items()}

# What each worker has finished of a job. One row for the whole job would make the workers' commits queue.
progress = _clustered(
    "tictac_progress",
    _key("job", Integer),
    _key("worker", Text),
    *_required(Double, "cost"),
    *_required(BigInteger, "chunks", *COUNTERS),
)

searches = _clustered(
    "tictac_searches",
    _key("job", Integer),
    _key("digest", LargeBinary),  # of the question
    *_required(Text, "result"),
)

# Older copies that a source supersedes once its job is done.
replacements = _clustered(
    "tictac_replacements",
    *(_key(name, Integer) for name in ("job", "source", "old_job", "old_source")),
    *_optional(Boolean, "unrelated"),  # the two share only their origin
)

# For jobs with `--key`: where each key's game is stored, and the last record that came with that key.
keys = _clustered(
    "tictac_keys",
    _key("key", LargeBinary),  # a digest
    _key("job", Integer),
    *_required(Integer, "chunk", "file", "last_job", "last_file"),
    *_required(BigInteger, "record", "last_record", "content"),
)

# How many of such a job's games had the key of a game in another job, by what became of them.
overlaps = _clustered(
    "tictac_overlaps",
    _key("job", Integer),
    _key("fate", Text),
    _key("other", Integer),
    *_required(BigInteger, "games"),
)

# What SQLite's views read in place of PostgreSQL's `generate_series` and `get_byte`.
numbers = Table("tictac_numbers", metadata, _key("n", Integer))
byte_values = Table("tictac_bytes", metadata, *_required(LargeBinary, "bytes"))

installation = Table("tictac_installation", metadata, _key("id", Text))  # one row

workers = Table(
    "tictac_workers",
    metadata,
    _key("name", Text),
    *_required(Text, "queues", "process"),
    *_required(Integer, "concurrency"),
    *_optional(Integer, "job"),  # set where a command works on its own job only
    *_required(Double, "started_at", "alive_until"),
    *_optional(Text, "bots"),  # JSON: the digest of each bot that it has, by name
)

# The jobs that are matches. `queue.matches` queues their pairs of games a few at a time.
matches = Table(
    "tictac_matches",
    metadata,
    _key("job", Integer),
    *_required(Text, "settings", "builds"),  # JSON: a `Match`; each bot's digest, null until it has played
    *_required(Boolean, "ended"),
    *_required(Double, "seconds"),  # that the played pairs took
    *_required(LargeBinary, "scores"),  # a byte for each queued pair
    *_required(Text, "openings"),  # JSON: lists of sectors, or none if they are drawn from the seed
)

# Queries count the player `old` as `new`, which is never itself an `old`.
aliases = Table("tictac_aliases", metadata, _key("old", Text), *_required(Text, "new"))

# Who may use the HTTP service. A token itself is never stored.
tokens = Table(
    "tictac_tokens",
    metadata,
    _key("name", Text),
    *_required(Text, "role"),
    *_required(LargeBinary, "digest"),
    *_required(Double, "created_at"),
    *_optional(Double, "revoked_at"),
)

# The browsers that are signed in to the web page, each with its token's digest, if that token is stored.
sessions = Table(
    "tictac_sessions", metadata, _key("id", Text), *_required(Double, "expires_at"), *_optional(Text, "token")
)
