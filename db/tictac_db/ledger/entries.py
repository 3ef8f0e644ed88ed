"""What the ledger says of the stored files.

An *entry* is a row of `sources`: a file's content, and the job that holds its records. A file that has grown
is stored in *parts*, each an entry that follows an earlier one. An entry's *lineage* is itself and those
before it, and its *family* is all parts that go back to the same first one.

An entry is found by its origin or by its *mark*. For a file of many records, the mark is its last *head*:
a checksum of its first so many bytes. For one of few, it is a checksum of its name and its content.
"""

from typing import Any, NamedTuple

FEW = 10  # files of fewer records may be equal by chance
HEAD_SIZES = (32, 128, 512, 2048, 8192, 32768)  # in bytes

Place = tuple[int, int]  # a job, and an entry's number in it


class LedgerEntry(NamedTuple):
    """`schema.sources` explains the fields."""

    job: int
    number: int
    name: str
    sha256: bytes | None
    size: int | None
    path_digest: bytes | None
    mark: int | None
    records: int | None
    reader: int
    part: int
    follows: int | None
    first_job: int | None
    first_source: int | None
    last_record: int | None
    last_line: int | None
    early_mark: int | None

    @property
    def place(self) -> Place:
        return self.job, self.number

    @property
    def root(self) -> Place:
        """The place of the first part."""
        return self.first_job or self.job, self.first_source or self.number


class Holder(NamedTuple):
    """A job that holds files, and how far it has got with them."""

    job: int
    options: dict[str, Any]
    machine: str | None
    owner: str | None
    cancelled: bool
    input_complete: bool
    is_fed: bool  # a producer is still storing its input
    is_done: bool
    boards: int
    rejects: int
    files: int
    files_removed: int
    chunks: int
    whole: int  # the entries up to this one are stored to their end
    begun: int  # the entries after this one are only claimed
    begun_records: int  # how many records of that one are stored

    @property
    def is_interrupted(self) -> bool:
        """Whether its producer stopped before all its input was stored."""
        return not (self.input_complete or self.is_fed)

    def has_begun(self, entry: LedgerEntry) -> bool:
        return self.input_complete or entry.number <= self.begun

    def has_finished(self, entry: LedgerEntry) -> bool:
        return self.input_complete or entry.number <= self.whole


class Survey(NamedTuple):
    """What a producer must know whatever its files. It holds for as long as `version` is the ledger's."""

    version: int
    unfinished: list[Holder]  # the jobs whose input is incomplete
    in_hand: list[LedgerEntry]  # what other producers are storing just now
    replacements: list[tuple[Place, Place]]  # each entry that waits to supersede another, and that one
    to_reread: list[int]  # the jobs that left out games, by their keys, which have since been deleted
    head_sizes: list[int]  # those of `HEAD_SIZES` that any entry is marked by
    has_others: bool  # whether any job but the asker's has an entry
    has_released: bool  # whether any entry has no mark, as those of schema 0002 and before


class Sighted(NamedTuple):
    """An entry whose content was found again at an origin."""

    entry: LedgerEntry
    origin: bytes
    newest_job: int  # at that time
    is_local: bool  # it was seen on the asker's machine


class Superseded(NamedTuple):
    """Content that is no longer stored, and the entry that has taken its place."""

    entry: LedgerEntry
    mark: int
    sha256: bytes
    size: int


class Found(NamedTuple):
    """What the ledger has for some origins and marks, with the jobs of all these entries."""

    entries: list[LedgerEntry]
    sighted: list[Sighted]
    superseded: list[Superseded]
    holders: list[Holder]


class Families(NamedTuple):
    """All parts of some files, with their jobs."""

    parts: list[LedgerEntry]
    sightings: list[tuple[Place, bytes, str]]  # each part's later origins, and its names there
    files: list[tuple[Place, int, list[int]]]  # the files that each was read as, and the chunks of these
    holders: list[Holder]
