"""The walk through one source: containers are opened, and each file inside can then be sniffed."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import chain, islice
from typing import TYPE_CHECKING, Any, BinaryIO

from tictac.formats.items import Bad, BrokenInput, Caution, InputFile, raising
from tictac.formats.sniff import Sniffed, settle, sniff_blocks, sniff_parquet, sniff_text
from tictac.formats.text import Text
from tictac.options import Options
from tictac.runtime.lazy import lazy
from tictac_producer.files.hashing import HashedFile, Spool
from tictac_producer.files.unpacking import compression, file_names, limits, streams
from tictac_producer.files.unpacking.decoding import Decoder
from tictac_producer.files.unpacking.signatures import COMPRESSIONS, CONTAINERS, SIGNATURE_BYTES, kind_of
from tictac_producer.files.unpacking.streams import SeekableFile, Stream

if TYPE_CHECKING:
    from tictac_producer.files.unpacking import tars, workbooks, zips
else:
    tars = lazy("tictac_producer.files.unpacking.tars")
    workbooks = lazy("tictac_producer.files.unpacking.workbooks")
    zips = lazy("tictac_producer.files.unpacking.zips")


_FIRST_READ_BYTES = 64 << 10  # enough for most files, and cheap to allocate
_MOST_OFFICE_PARTS = 10_000  # of a zip, among which those that make it a workbook are looked for


def members_of(
    name: str, content: bytes | BinaryIO, options: Options, is_loose: bool = False
) -> Iterator["Member"]:
    """Every file in `content`, in order, however it is packed. Sniff each, or not, before taking the next.

    Bad content becomes rejects. Only a failure of the stream itself, or of the disk while a zip is
    spooled, is raised. The result does not depend on how the stream cuts its reads. If it `is_loose`,
    `name` is no part of its members' names.
    """
    name = file_names.storable_name(name)
    return streams.restoring_errors(_Walk(options, name if is_loose else None).source(name, content))


def sniff_source(name: str, stream: BinaryIO, options: Options) -> Iterator[Sniffed]:
    """The same files, sniffed. `sniff.settle` takes them from here."""
    for member in members_of(name, stream, options):
        yield from member.sniff()


def read_source(name: str, stream: BinaryIO, options: Options) -> Iterator[InputFile]:
    """The same files, settled among themselves."""
    return settle(sniff_source(name, stream, options), options)


def is_container(start: bytes) -> bool:
    return kind_of(start[:SIGNATURE_BYTES]) in CONTAINERS


@dataclass(slots=True, eq=False)
class Member:
    """A file that is unpacked, and not yet sniffed. A workbook is one, with a file for each sheet.

    `content` is None if it cannot be had. A `Stream` or a `SeekableFile` lasts only until the walk goes on,
    so whoever needs it for longer puts a copy in its place.
    """

    name: str
    content: "bytes | Stream | SeekableFile | HashedFile | Spool | None"
    options: Options
    read: Callable[["Member", Any], Iterator[Sniffed]]  # sniffs bytes, a `Stream` or a `SeekableFile`
    archive: str = ""  # the innermost one that holds it
    seeks: bool = False  # it is read from its end
    is_packed: bool = False  # it is a whole archive after all

    @classmethod
    def refused(cls, name: str, error: BrokenInput, options: Options) -> "Member":
        return cls.of(Sniffed.refused(name, error, options))

    @classmethod
    def of(cls, file: Sniffed) -> "Member":
        return cls(file.name, None, file.options, lambda *_: iter((file,)))

    def sniff(self) -> Iterator[Sniffed]:
        if isinstance(self.content, bytes | HashedFile | None):
            return self.read(self, self.content)
        if isinstance(self.content, Spool):
            return self.sniff_instead(self.content.open(), self.content.error)
        return streams.restoring_errors(self.read(self, self.content))

    def sniff_instead(self, file: BinaryIO, error: BrokenInput | None = None) -> Iterator[Sniffed]:
        """Sniff other content, which may end in a break, as if it were this file's."""
        if isinstance(self.content, HashedFile):
            return sniff_source(self.name, file, self.options)
        ending = raising(BrokenInput(error.code, error.reason)) if error else ()
        pieces = chain(iter(lambda: streams.read_fully(file, streams.BLOCK_BYTES), b""), ending)
        return streams.restoring_errors(self.read(self, SeekableFile(file) if self.seeks else Stream(pieces)))


class _Walk:
    def __init__(self, options: Options, carrier: str | None) -> None:
        self.options = options
        self.carrier = carrier  # the archive that lends its members no name
        self.allowance = limits.Allowance()
        self.archive = ""  # the one whose member is being opened

    def source(self, name: str, file: bytes | BinaryIO) -> Iterator[Member]:
        start = file if isinstance(file, bytes) else streams.read_fully(file, _FIRST_READ_BYTES)
        if isinstance(file, bytes) or len(start) < _FIRST_READ_BYTES:
            self.allowance.packed = len(start)
            yield from self.open(name, start, 0)
        elif (
            (kind := kind_of(start)) in ("zip", "parquet")
            and hasattr(file, "seekable")
            and streams.outside(file.seekable)
        ):
            seekable = SeekableFile(file)
            self.allowance.packed = seekable.size
            try:
                yield from self.zip(name, seekable, 1) if kind == "zip" else self.parquet(name, seekable)
            except BrokenInput as error:
                yield from self.report(name, error)
        else:
            yield from self.open(name, Stream(streams.file_pieces(file, start, self.allowance)), 0)

    def open(self, name: str, content: bytes | Stream, depth: int) -> Iterator[Member]:
        try:
            kind = kind_of(content if isinstance(content, bytes) else content.peek(SIGNATURE_BYTES))
            if kind in CONTAINERS or kind == "parquet":
                stream = Stream(iter((content,))) if isinstance(content, bytes) else content
                yield from self.container(name, kind, stream, depth + 1)
            elif file_names.is_wanted(name, self.options):
                if kind:
                    raise BrokenInput("unsupported", f"the file is {kind}")
                yield Member(name, content, self.options, _sniff_text, self.archive)
        except BrokenInput as error:
            yield from self.report(name, error)

    def report(self, name: str, error: BrokenInput) -> Iterator[Member]:
        """A break shows in every layer around it, but is one reject."""
        if not error.reported:
            yield Member.refused(name, error, self.options)

    def container(self, name: str, kind: str, stream: Stream, depth: int) -> Iterator[Member]:
        if depth > limits.MAX_NESTING:
            raise BrokenInput("too_deep", f"archives are nested more than {limits.MAX_NESTING} deep")
        if kind in COMPRESSIONS:
            yield from self.open(name, Stream(compression.unpack(kind, stream, self.allowance)), depth)
        elif kind == "tar":
            yield from self.tar(name, stream, depth)
        else:
            with streams.temporary_file() as spool:  # a zip or Parquet is read from its end
                for block in stream.blocks():
                    streams.outside(spool.write, block)
                file = SeekableFile(spool)
                yield from self.zip(name, file, depth) if kind == "zip" else self.parquet(name, file)

    def parquet(self, name: str, file: SeekableFile) -> Iterator[Member]:
        if file_names.is_wanted(name, self.options):
            yield Member(name, file, self.options, _sniff_parquet, seeks=True)

    def zip(self, name: str, file: SeekableFile, depth: int) -> Iterator[Member]:
        members = zips.directory(file)
        if not (first := list(islice(members, _MOST_OFFICE_PARTS))):
            raise BrokenInput("empty", "the zip holds no files")
        if workbooks.is_office_file({member.path for member in first}):
            if file_names.is_wanted(name, self.options):
                yield Member(name, file, self.options, self.workbook, self.archive, seeks=True)
            return
        open_member = zips.open_member  # a lazy module is slow to ask for each member
        for member in chain(first, members):
            if inner := self.admit(name, member.path):
                try:
                    content = open_member(file, member, self.allowance)
                except BrokenInput as error:
                    yield from self.unopened(inner, error)
                else:
                    yield from self.open(inner, content, depth)

    def tar(self, name: str, stream: Stream, depth: int) -> Iterator[Member]:
        for path, content in tars.members(stream):
            if not (inner := self.admit(name, path)):
                continue
            if isinstance(content, BrokenInput):
                yield from self.unopened(inner, content)
                continue
            yield from self.open(inner, content, depth)

    def admit(self, archive: str, path: str | None) -> str | None:
        """A member's full name, unless it is passed over."""
        if self.allowance.spent:
            raise self.allowance.spent
        self.allowance.count_member()
        self.archive = archive
        if path is None or file_names.is_clutter(path):
            return None
        name = file_names.member_name(archive, path)
        if archive == self.carrier:
            name = name.removeprefix(f"{archive}/")
        return None if self.options.exclude and file_names.is_excluded(name, self.options) else name

    def unopened(self, name: str, error: BrokenInput) -> Iterator[Member]:
        if file_names.is_wanted(name, self.options) or file_names.is_named_as_archive(name):
            yield from self.report(name, error)

    def workbook(self, book: Member, file: SeekableFile) -> Iterator[Sniffed]:
        try:
            yield from self.sheets(book, file)
        except BrokenInput as error:
            if not error.reported:
                yield Sniffed.refused(book.name, error, self.options)

    def sheets(self, book: Member, file: SeekableFile) -> Iterator[Sniffed]:
        sheets = workbooks.sheets(file, self.allowance)
        passed_over: dict[str, str] = {}
        any_read = False
        visible: set[str] = set()  # some records of the visible sheets, which come first
        for title, is_hidden, text in sheets:
            inner = book.name if len(sheets) == 1 else file_names.member_name(book.name, title)
            if file_names.is_excluded(inner, self.options):
                continue
            sheet = _text(inner, text, book, "utf-8")
            if sheet.fit.layout in ("empty", "prose"):
                passed_over[inner] = "passed over: the sheet holds no games or boards"
            elif not (is_hidden and visible):  # the data behind a summary may be hidden
                any_read = True
                visible.update(() if is_hidden or len(sheets) == 1 else _contents(sheet))
                yield sheet
            elif visible.isdisjoint(_contents(sheet)):
                reason = "the sheet is hidden, and no copy of a visible one; unhide it to have it read"
                yield Sniffed.refused(inner, BrokenInput("unsupported", reason), self.options)
            else:
                passed_over[inner] = Caution(
                    "passed over: the sheet is a hidden copy; unhide it to have it read"
                )
        if not any_read:
            raise BrokenInput("no_records", "no sheet of the workbook holds games or boards")
        for inner, note in passed_over.items():
            yield Sniffed.passed_over(inner, note, self.options)


def _contents(sheet: Sniffed) -> Iterator[str]:
    """The games and boards in a sheet's sample, wherever they stand in it."""
    return (repr(each._replace(line=0, tags=None)) for each in sheet.sample if not isinstance(each, Bad))


def _sniff_text(member: Member, content: bytes | Stream) -> Iterator[Sniffed]:
    try:
        file = _text(member.name, content, member, member.options.encoding)
    except BrokenInput as error:
        file = Sniffed.refused(member.name, error, member.options)
    yield file
    # Which file reports a break must not depend on how much of this one the caller took.
    if member.archive and file.size is None:
        file.skip_rest()


def _sniff_parquet(member: Member, file: SeekableFile) -> Iterator[Sniffed]:
    try:
        yield _with_outside_errors(sniff_parquet(file, member.options, member.name))
    except BrokenInput as error:
        yield Sniffed.refused(member.name, error, member.options)


def _text(name: str, content: bytes | Stream, member: Member, encoding: str | None) -> Sniffed:
    decoder, options = Decoder(encoding), member.options
    if isinstance(content, bytes):
        file = sniff_text(Text(decoder.whole(content), None, name), options)
    else:
        file = _with_outside_errors(sniff_blocks(decoder.blocks(content.blocks()), options, name))
    file.archive = member.archive
    if decoder.encoding and not decoder.encoding.startswith("utf") and not options.encoding:
        note = Caution(f"read as {decoder.encoding}; if names look wrong, give --encoding")
        file.fit = file.fit._replace(notes=(*file.fit.notes, note))
    return file


def _with_outside_errors(file: Sniffed) -> Sniffed:
    file.rest = streams.restoring_errors(file.rest)
    return file
