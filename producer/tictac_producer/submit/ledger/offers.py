"""A file on its way to the ledger. It is hashed at once if that is cheap, and otherwise as it is read."""

import hashlib
from collections.abc import Collection, Iterator
from dataclasses import replace
from io import BytesIO
from itertools import accumulate, chain, islice
from typing import TYPE_CHECKING, Any, BinaryIO

from tictac.chunks.segments import Segment
from tictac.formats.sniff import Sniffed, settle
from tictac.runtime.lazy import lazy
from tictac_db.ledger.offers import FEW, HEAD_SIZES, Growth, head_marks, origin_of
from tictac_db.models import UNREADABLE
from tictac_producer.files.hashing import BLOCK_BYTES, HashedFile, Spool, start_of
from tictac_producer.files.sources import Source
from tictac_producer.files.unpacking import Member, members_of
from tictac_producer.files.unpacking.streams import SeekableFile, Stream, restoring_errors
from tictac_producer.submit.chunking import may_hold_boards

if TYPE_CHECKING:
    from tictac.formats import batching
    from tictac_db.ledger import runs
    from tictac_producer.submit import growth
else:
    batching = lazy("tictac.formats.batching")
    growth = lazy("tictac_producer.submit.growth")
    runs = lazy("tictac_db.ledger.runs")

IN_MEMORY_BYTES = 256 << 10
LONGEST_ENDING = 64 << 10  # how far after the start of its last record a file may have ended


class Offer:
    """One member of a source, as `tictac_db.ledger.offers.Offer` describes it."""

    __slots__ = (
        "_hash",
        "heads",
        "is_named",
        "is_packed",
        "member",
        "origin",
        "sha256",
        "size",
        "source",
        "start",
    )

    def __init__(self, source: Source, member: Member) -> None:
        self.source, self.member = source, member
        inner = member.name[len(source.name) :]
        self.origin = source.place and origin_of(source.place + inner.encode())
        self.is_named, self.is_packed = source.is_named or bool(inner), member.is_packed
        self.start = source.position()
        self.size: int | None = None
        self.sha256: bytes | None = None
        self.heads: list[int] = []
        self._hash: Any = None
        if isinstance(member.content, Stream):
            self._take_stream(member.content)
        content = member.content
        if isinstance(content, bytes):
            self.size, self.sha256 = len(content), hashlib.sha256(content).digest()
            self.heads = head_marks(content)
        elif isinstance(content, SeekableFile):
            content.seek(0)
            self._keep(Spool(restoring_errors(iter(lambda: content.read(BLOCK_BYTES), b""))))
        elif isinstance(content, HashedFile):
            self._keep(content)
        elif content is None and self.origin:
            self.size, self.sha256 = 0, UNREADABLE

    @property
    def name(self) -> str:
        return self.member.name

    @property
    def is_open(self) -> bool:
        """Whether it can be read only once, and only before its source goes on."""
        return isinstance(self.member.content, Stream)

    def hash_now(self) -> None:
        """Copy an open one aside, so that it can be compared with stored files before it is read."""
        assert isinstance(self.member.content, Stream)
        self._keep(Spool(restoring_errors(self.member.content.blocks())))

    def sniff(self) -> Iterator[Sniffed]:
        if isinstance(stream := self.member.content, Stream):
            self._hash, self.size = hashlib.sha256(), 0
            self.member.content = Stream(self._hashing(stream.blocks()))
        return self.member.sniff()

    def position(self) -> int:
        """How far into its source the reading has come."""
        return self.start if isinstance(self.member.content, bytes | Spool) else self.source.position()

    def start_digests(self, sizes: Collection[int]) -> dict[int, bytes]:
        digests, digest = {}, hashlib.sha256()
        with self._open() if sizes else BytesIO() as file:
            for size in sorted(sizes):
                while block := file.read(min(BLOCK_BYTES, size - file.tell())):
                    digest.update(block)
                digests[size] = digest.digest()
        return digests

    def size_of_start(self, sha256: bytes, last_line: int) -> int | None:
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

    def growth(self, size: int) -> Growth | None:
        return growth.compare(self._segments(size), self._segments())

    def has_few_records(self) -> bool:
        return not any(count >= FEW for count in accumulate(len(each.lines) for each in self._segments()))

    def member_names(self, **choice: Any) -> list[str]:
        with self._open() as file:
            return [each.name for each in members_of(self.name, file, replace(self.member.options, **choice))]

    def has_boards(self) -> bool:
        return any(map(may_hold_boards, self._segments()))

    def has_games(self) -> bool:
        return any(batching.read_batches([(0, each)])[0].count for each in self._segments())

    def plays(self) -> Iterator[int]:
        return chain.from_iterable(runs.plays_in([(0, segment)])[0] for segment in self._segments())

    def _take_stream(self, stream: Stream) -> None:
        start = next(restoring_errors(map(stream.peek_unbroken, [IN_MEMORY_BYTES])))
        if len(start) == IN_MEMORY_BYTES:
            self.heads = head_marks(start)
        elif stream.is_broken:
            self.hash_now()
        else:
            self.member.content = start

    def _keep(self, content: HashedFile | Spool) -> None:
        self.member.content, self.size, self.sha256 = content, content.size, content.sha256
        self.heads = head_marks(content.start[: HEAD_SIZES[-1]])

    def _hashing(self, blocks: Iterator[bytes]) -> Iterator[bytes]:
        for block in blocks:
            self._hash.update(block)
            self.size, self.sha256 = (self.size or 0) + len(block), self._hash.digest()
            yield block

    def _open(self) -> BinaryIO:
        """Of an open one, there is only the start."""
        content = self.member.content
        if isinstance(content, HashedFile | Spool):
            return content.open()
        start = content.peek(IN_MEMORY_BYTES) if isinstance(content, Stream) else content
        return BytesIO(start if isinstance(start, bytes) else b"")

    def _segments(self, size: int | None = None) -> Iterator[Segment]:
        """Its records, or those of its first bytes, as it reads by itself."""
        with self._open() as file:
            content = file if size is None else start_of(file, size)
            for each in settle(self.member.sniff_instead(content), self.member.options):
                yield from each.segments
