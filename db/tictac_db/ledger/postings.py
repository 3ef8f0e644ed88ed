"""What a producer writes into the ledger and into its job, and what it is told of that job."""

from typing import Any, NamedTuple

from tictac_db.ledger.entries import LedgerEntry, Place
from tictac_db.models import Caller

OWN_JOB = 0  # stands for the submission's job, which a posting may only be about to make


class Heading(NamedTuple):
    """What the submission's job is made or adopted with."""

    name: str
    options: dict[str, Any]
    machine: str
    reader: int  # the version of the readers
    lease_token: str
    process: str
    idempotency_key: str | None


class NewEntry(NamedTuple):
    """A file that is about to be read."""

    name: str
    sha256: bytes | None
    size: int | None
    origin: bytes | None
    mark: int | None
    follows: Place | None  # the entry that holds its first records
    kept: int  # how many those are
    is_duplicate: bool  # it is stored beside an older copy, on request


class Posting(NamedTuple):
    """All that follows from the rulings on one bundle of files. It is written whole, or not at all."""

    version: int  # of the ledger that was asked
    needs_job: bool
    entries: list[NewEntry]
    interrupted: list[tuple[int, int, int]]  # such jobs as the rulings saw them, with `chunks` and `whole`
    adoptable: list[int]  # the jobs that have any of the submission's files
    confined_to: int | None  # with `--key`: the job that may be adopted although it is not the newest
    skips: list[tuple[int, int]]  # for a job, how many files were left out because it holds them
    cuts: list[tuple[Place, int]]  # entries that are to end after so many records
    moved: list[Place]  # entries that were to be superseded, and whose content has turned up elsewhere
    sightings: list[tuple[bytes, str, Place]]  # an origin, and the name and the entry of what now lies there
    # An entry, one that it supersedes, and whether they share only an origin. A new one is in `OWN_JOB`,
    # and is numbered from 1 within the posting.
    replacements: list[tuple[Place, Place, bool]]


class Intake(NamedTuple):
    """The job that a submission stores in, and how far that had got when the submission took it."""

    job: int
    files: int
    chunks: int
    entries: int  # the number of the last entry claimed
    is_adopted: bool
    dropped: list[LedgerEntry]  # what an adopted job had claimed, and never read


class Description(NamedTuple):
    """New values for an entry, from what has been read of its file so far."""

    number: int
    sha256: bytes | None
    size: int | None
    mark: int | None
    early_mark: int | None
    records: int


class News(NamedTuple):
    """The files that the producer has begun to read since the job's last chunk, and what it found in them."""

    files: list[tuple[int, int, str]]  # each one's number in the job, its entry's number, and its name
    entries: list[Description]


class NewChunk(NamedTuple):
    """A chunk of input, without its content."""

    number: int
    queue: str
    first_file: int
    first_record: int
    last_file: int
    last_record: int
    records: int
    cost: float


class Reached(NamedTuple):
    """How far a job's input has got."""

    options: dict[str, Any]
    files: int
    chunks: int
    entries: int  # the number of the last entry claimed
    last: tuple[int, int]  # the file and the record that its last chunk ends with
    is_complete: bool
    received_bytes: int  # of the chunks that remote clients have sent


class Terms(NamedTuple):
    """What an installation asks of a submission."""

    submitter: Caller
    limits: dict[str, Any]  # options that it imposes
    chunk_records: int
    lease_seconds: float


class Archive(NamedTuple):
    """An archive on disk whose files are all stored."""

    origin: bytes
    digest: bytes  # of its bytes and the options
    first_name: str  # of its files, after its own
    files: int
    held: list[tuple[int, int]]  # the jobs that have them, each with its `files_removed`
