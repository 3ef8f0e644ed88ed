"""A file on its way through the ledger into a job, and the numbers that the ledger finds it by."""

import hashlib
import os
import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from io import BytesIO
from itertools import chain, islice
from typing import Any, BinaryIO
from zlib import crc32

from tictac.chunks.segments import Segment
from tictac.formats.entries import read_entries
from tictac.formats.plays import Play
from tictac.formats.sniff import Sniffed, settle
from tictac_db.ledger.entries import FEW, HEAD_SIZES
from tictac_db.ledger.postings import Description
from tictac_db.models import UNREADABLE
from tictac_producer.files.hashing import BLOCK_BYTES, HashedFile, Spool, start_of
from tictac_producer.files.sources import Source
from tictac_producer.files.unpacking import Member, members_of
from tictac_producer.files.unpacking.streams import SeekableFile, Stream, restoring_errors
from tictac_producer.submit.ledger import runs
from tictac_producer.submit.ledger.growth import Growth, compare
from tictac_producer.submit.ledger.rulings import NEW
from tictac_worker.estimates import may_hold_boards

IN_MEMORY_BYTES = 256 << 10
LARGE_BYTES = 2048  # until it is read, such a file is taken to have many records
LONGEST_ENDING = 64 << 10  # how far after the start of its last record a file may have ended

_CLOSING_BYTES = 32
_CLOSING = re.compile(rb"[]}\s]*+")  # of a JSON array, and of any objects around it


def origin_of(place: bytes) -> bytes:
    """The digest of a path or an upload's name, followed by a member's name if it is in an archive."""
    return hashlib.sha256(place).digest()[:16]


def _heads(start: bytes) -> list[int]:
    """A checksum of each of the ever longer starts that a file has, with the start's size above it."""
    heads = []
    for size in HEAD_SIZES:
        if size > len(start):
            break
        heads.append(size << 32 | crc32(start[:size]))
    return heads


class Offer:
    """A file, a member of an archive, or a stream.

    It is hashed at once, unless it is a long stream. Then it is *open*: it can be read only once, and only
    before its source goes on, so it is hashed as it is read.

    The fields are enough to recognise a file that is stored or new. The methods that read its content are
    called only where it resembles a stored one.
    """

    def __init__(self, source: Source, member: Member) -> None:
        self.source, self.member, self.name = source, member, member.name
        self.folder = member.name.rpartition("/")[0]
        inner = f"/{member.name}" if source.is_loose else member.name[len(source.name) :]
        self.origin = source.place and origin_of(source.place + inner.encode())  # None: it is always stored
        self.is_named = source.is_named or bool(inner)  # stdin's name says nothing of what it holds
        self.is_open = False
        self.size: int | None = None
        self.sha256: bytes | None = None  # None for an open one that is not read yet
        self.heads: list[int] = []
        self.name_mark = 0  # a checksum of its content and of its name without any folder
        self.ruling = NEW
        self.entry = 0  # the number of its entry in the job, once it is claimed to be read
        self.records = 0  # how many the loader has read so far
        self._start = source.position()
        self._array_growth: dict[int, Growth | None] = {}  # what `extends_array` found, by the stored size
        if isinstance(member.content, Stream):
            self._take_stream(member.content)
        content = member.content
        if isinstance(content, bytes):
            self._know(len(content), hashlib.sha256(content).digest())
            self.heads = _heads(content)
        elif isinstance(content, SeekableFile):
            content.seek(0)
            self._keep(Spool(restoring_errors(iter(lambda: content.read(BLOCK_BYTES), b""))))
        elif isinstance(content, HashedFile):
            self._keep(content)
        elif content is None and self.origin:
            self._know(0, UNREADABLE)

    @property
    def is_large(self) -> bool:
        return self.is_open or (self.size or 0) >= LARGE_BYTES

    def mark(self, *, has_many_records: bool) -> int | None:
        """What its entry is found by.

        With many records it is its last head, which any file that begins with it has too. Files of few
        records may be equal by chance, so their mark has their name in it.
        """
        if self.member.is_packed:
            return None
        return self.heads[-1] if self.heads and has_many_records else self.name_mark

    def description(self) -> Description:
        """What its entry is to say, going by what the loader has read of it."""
        mark = self.mark(has_many_records=self.records >= FEW or not self.sha256)
        early_mark = self.heads[-2] if mark in self.heads[1:] else None
        return Description(self.entry, self.sha256, self.size, mark, early_mark, self.records)

    def rename(self, name: str) -> None:
        self.name = self.member.name = name
        if self.sha256:
            self._know(self.size or 0, self.sha256)

    def hash_now(self) -> None:
        """Copy an open one aside, so that it can be compared with stored files before it is read."""
        assert isinstance(self.member.content, Stream)
        self._keep(Spool(restoring_errors(self.member.content.blocks())))
        self.is_open = False

    def sniff(self) -> Iterator[Sniffed]:
        if isinstance(stream := self.member.content, Stream):
            self.size = 0
            self.member.content = Stream(self._hashing(stream.blocks()))
        return self.member.sniff()

    def position(self) -> int:
        """How far into its source the reading has come."""
        return self._start if isinstance(self.member.content, bytes | Spool) else self.source.position()

    def start_digests(self, sizes: Collection[int]) -> dict[int, bytes]:
        """The SHA-256 of its first so many bytes, for each of the sizes."""
        digests, digest = {}, hashlib.sha256()
        with self._open() if sizes else BytesIO() as file:
            for size in sorted(sizes):
                while block := file.read(min(BLOCK_BYTES, size - file.tell())):
                    digest.update(block)
                digests[size] = digest.digest()
        return digests

    def size_of_start(self, sha256: bytes, last_line: int) -> int | None:
        """How many first bytes, ending at or soon after that line, have this digest."""
        digest = hashlib.sha256()
        with self._open() as file:
            for line in islice(file, last_line - 1):
                digest.update(line)
            start, ending = file.tell(), file.read(LONGEST_ENDING)
        for length in range(len(ending) + 1):
            if digest.digest() == sha256:
                return start + length
            digest.update(ending[length : length + 1])
        return None

    def extends_array(self, size: int, sha256: bytes | None) -> bool:
        """Whether it is a JSON array of that size and digest, with more records added to its end."""
        with self._open() as file:
            file.seek(max(file.seek(0, os.SEEK_END) - _CLOSING_BYTES, 0))
            last = file.read()
            endings = [last[at:] for at in range(len(last)) if _CLOSING.fullmatch(last, at)]
            if not (endings := [each for each in endings if b"]" in each and len(each) < size]):
                return False
            shared = hashlib.file_digest(start_of(file, size - len(endings[0])), "sha256")  # type: ignore[call-overload]
            file.seek(size - len(endings[0]))
            between = file.read(len(endings[0]))
        for ending in endings:
            digest = shared.copy()
            digest.update(between[: len(between) - len(ending)] + ending)
            if digest.digest() == sha256:
                growth = compare(
                    self._segments(size - len(ending), ending), self._segments(), may_be_torn=False
                )
                self._array_growth[size] = growth
                return bool(growth)
        return False

    def growth(self, size: int) -> Growth | None:
        """Compare its records with those of the stored content of that size. None if these read otherwise."""
        return self._array_growth.get(size) or compare(self._segments(size), self._segments())

    def first_records(self) -> int:
        """How many records it has, counted only until they are not few."""
        count = 0
        for segment in self._segments():
            if (count := count + len(segment.lines)) >= FEW:
                break
        return count

    def has_few_records(self) -> bool:
        return self.first_records() < FEW

    def member_names(self, **choice: Any) -> list[str]:
        """The files in a whole archive, under its own `include` and `exclude`, or else these."""
        with self._open() as file:
            return [each.name for each in members_of(self.name, file, replace(self.member.options, **choice))]

    def has_boards(self) -> bool:
        return any(map(may_hold_boards, self._segments()))

    def has_games(self) -> bool:
        return any(isinstance(each, Play) for each in contents(self._segments()))

    def plays(self) -> Iterator[int]:
        """A hash of the moves of each of its games, or of the tiles of each board, in order."""
        return chain.from_iterable(runs.plays_in([(0, segment)])[0] for segment in self._segments())

    def _take_stream(self, stream: Stream) -> None:
        start = next(restoring_errors(map(stream.peek_unbroken, [IN_MEMORY_BYTES])))
        if len(start) == IN_MEMORY_BYTES:
            self.heads, self.is_open = _heads(start), True
        elif stream.is_broken:
            self.hash_now()
        else:
            self.member.content = start

    def _know(self, size: int, sha256: bytes) -> None:
        self.size, self.sha256 = size, sha256
        self.name_mark = ~(int.from_bytes(sha256[:7]) ^ crc32(self.name.rpartition("/")[2].encode()))

    def _keep(self, content: HashedFile | Spool) -> None:
        self.member.content, self.heads = content, _heads(content.start)
        self._know(content.size, content.sha256)

    def _hashing(self, blocks: Iterator[bytes]) -> Iterator[bytes]:
        digest = hashlib.sha256()
        for block in blocks:
            digest.update(block)
            self._know((self.size or 0) + len(block), digest.digest())
            yield block

    def _open(self) -> BinaryIO:
        """Of an open one, there is only the start."""
        content = self.member.content
        if isinstance(content, HashedFile | Spool):
            return content.open()
        start = content.peek(IN_MEMORY_BYTES) if isinstance(content, Stream) else content
        return BytesIO(start if isinstance(start, bytes) else b"")

    def _segments(self, size: int | None = None, ending: bytes = b"") -> Iterator[Segment]:
        """Its records, or those of its first bytes and an ending, as it reads by itself."""
        with self._open() as file:
            content = file if size is None else start_of(file, size, ending)
            for each in settle(self.member.sniff_instead(content), self.member.options):
                yield from each.segments


def contents(segments: Iterable[Segment]) -> Iterator[object]:
    """What each record is: a `Play`, a `BoardState` or a `Fault`. Only as many are read as are taken."""
    return (entry.content for segment in segments for entry in read_entries(segment))
