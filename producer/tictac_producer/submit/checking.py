"""What is checked of a remote client's input, before workers read it and queries meet its results.

An honest client fails none of these checks, unless it is newer than the server.
"""

import re
from collections.abc import Iterable, Mapping
from functools import cache
from typing import TYPE_CHECKING, Any, cast

import zstandard

from tictac import __version__
from tictac.chunks import codec
from tictac.chunks.segments import Part, Segment
from tictac.engine.board_state import BoardState
from tictac.errors import InvalidOption, TictacError, quoted
from tictac.formats.dialect import Dialect
from tictac.formats.entries import ENTRIES, entry_reader, read_entries
from tictac.formats.items import scrubbed
from tictac.formats.notation.delimited import DELIMITERS
from tictac.formats.plays import Play
from tictac.judging.single import check_game
from tictac.options import Options
from tictac.runtime.lazy import lazy
from tictac_db.ledger.postings import Heading, NewChunk, News, Posting, Reached
from tictac_db.models import BULK, INTERACTIVE
from tictac_producer.errors import InputError, VersionsDiffer
from tictac_producer.files.sources import READER_VERSION, checked_options
from tictac_producer.submit.chunking import CHUNK_SECONDS, FEW_BOARDS
from tictac_worker.estimates import estimated_seconds

if TYPE_CHECKING:
    import pydantic
else:
    pydantic = lazy("pydantic")

# Raise the first whenever an operation in `intake` changes, or what the ledger's rules make of an answer.
VERSIONS = [3, codec.VERSION, READER_VERSION]

MAX_UNPACKED_BYTES = 64 << 20
MAX_KEY_LENGTH = 255
MAX_TEXT_LENGTH = 65_536  # of a name
MAX_COUNT = 2**40  # of bytes, lines or records

_PROCESS = re.compile(r"[1-9][0-9]{0,8} .{0,500}")
_READER = re.compile(r"[a-z][a-z_]*")


def require_versions(theirs: list[int]) -> None:
    if theirs != VERSIONS:
        which = "the server" if theirs > VERSIONS else "this tictac"
        raise VersionsDiffer(
            f"the server, tictac {__version__}, takes input in another form: upgrade {which}"
        )


def options_of(given: Mapping[str, Any]) -> Options:
    if unknown := given.keys() - Options.__dataclass_fields__:
        raise VersionsDiffer(
            f"the server, tictac {__version__}, lacks {quoted(min(unknown))}: upgrade the server"
        )
    return checked_options(given)


def check_key(key: object) -> None:
    if not (isinstance(key, str) and 0 < len(key) <= MAX_KEY_LENGTH and key.isprintable()):
        problem = f"must be 1 to {MAX_KEY_LENGTH} printable characters, not {quoted(key)}"
        raise InvalidOption("idempotency_key", problem)


def check_posting(heading: Heading, posting: Posting) -> None:
    """Other submitters will read these entries, so they must be well formed, whether true or not."""
    if heading.idempotency_key is not None:
        check_key(heading.idempotency_key)
    entries = posting.entries
    _require(len(heading.lease_token) >= 16 and _PROCESS.fullmatch(heading.process), "a lease")
    _require(posting.needs_job or not entries, "files without a job")
    _require_counts([each.size or 0 for each in entries] + [each.kept for each in entries])
    _require_counts([count for _, count in (*posting.skips, *posting.cuts)])
    check_fields([heading.machine, heading.lease_token, heading.process, heading.reader, posting])


def check_fields(value: object) -> None:
    """Every number, name and digest in a value must fit the ledger's columns."""
    match value:
        case int():
            _require(-(2**63) <= value < 2**63, "a number out of range")
        case str():
            _require(len(value) <= MAX_TEXT_LENGTH and value == scrubbed(value), "a name")
        case bytes():
            _require(len(value) <= 32, "a digest")
        case list() | tuple():
            for each in value:
                check_fields(each)


def check_news(news: News, reached: Reached, share_read: float | None = None) -> None:
    numbers = [number for number, _, _ in news.files]
    _require(not reached.is_complete, "more for a complete job")
    _require(
        numbers == list(range(reached.files + 1, reached.files + 1 + len(numbers))), "files out of order"
    )
    _require(0 <= (share_read or 0) <= 1, "a share beyond the whole")
    _require(all(0 < entry <= reached.entries for _, entry, _ in news.files), "a file without an entry")
    _require_counts([count or 0 for each in news.entries for count in (each.size, each.records)])
    check_fields(news)


def checked_parts(
    payload: bytes, chunk: NewChunk, news: News, reached: Reached, options: Options, most: int
) -> list[Part]:
    """The segments of the job's next chunk, which holds at most so many records. Raises InputError."""
    # `reached` must include every earlier chunk, or the checks and the limit on uploads would miss some.
    _require(chunk.number == reached.chunks + 1, "a chunk whose predecessor is not stored")
    try:
        # zstd gives no more than its frame declares.
        _require(
            0 <= zstandard.frame_content_size(payload[1:20]) <= MAX_UNPACKED_BYTES, "a chunk of this size"
        )
        parts = codec.unpack(payload)
        _require(0 < sum(len(segment.lines) for _, segment in parts) == chunk.records <= most, "a miscount")
        last, files = reached.last, reached.files + len(news.files)
        for file, segment in parts:
            _check_segment(segment)
            _require(
                type(file) is int and last < (file, segment.first) and 0 < file <= files, "a misplaced record"
            )
            last = file, segment.last
        for dialect in {segment.dialect for _, segment in parts} - {ENTRIES}:
            _check_dialect(dialect)
        ends = chunk.first_file, chunk.first_record, chunk.last_file, chunk.last_record
        _require(ends == (parts[0][0], parts[0][1].first, *last), "a chunk that is not as it says")
        # Jobs take turns chunk by chunk, so one that is too much work would keep the others waiting.
        seconds = sum(estimated_seconds(segment, options) for _, segment in parts)
        _require(seconds <= 2 * CHUNK_SECONDS or chunk.records == 1, "too much work for one chunk")
        _require(0 <= chunk.cost <= 2 * seconds, "a wrong cost")
        is_small = max(chunk.records, chunk.number) <= FEW_BOARDS
        _require(chunk.queue == BULK or (chunk.queue == INTERACTIVE and is_small), "the wrong queue")
    except InputError:
        raise
    except Exception as error:  # a payload can be malformed in more ways than are worth telling apart
        cause = str(error) if isinstance(error, TictacError) else type(error).__name__
        raise _refusal(f"a chunk that it cannot read ({cause:.200})") from None
    return parts


def _check_segment(segment: Segment) -> None:
    """Compiled code relies on there being one line for each record."""
    lines = segment.lines
    _require(0 < len(lines) == segment.text.count(b"\n") and segment.text.endswith(b"\n"), "a miscount")
    _require_counts([segment.first - 1, *((lines[0], lines[-1]) if isinstance(lines, range) else lines)])
    for entry in read_entries(segment) if segment.dialect == ENTRIES else ():
        # Workers check a board. They take all else as it comes, since the producer has read and checked it.
        taken = [entry.labels] if isinstance(entry.content, BoardState) else [entry.labels, entry.content]
        _require(_is_storable([entry.tags, *taken]), "text that cannot be stored")
        _adapter(dict[str, str]).validate_python(entry.tags or {}, strict=True)
        for part in filter(None, taken):
            _adapter(cast(Any, type(part))).validate_python(part)
        if isinstance(game := entry.content, Play):
            check_game(game.size, list(game.moves) or [1], game.k or 0, 1, game.variant)


def _check_dialect(text: str) -> None:
    """Its reader is looked up among tictac's own modules, so it must be a plain name."""
    dialect: Dialect = _adapter(Dialect).validate_json(text, strict=True)
    _require(_READER.fullmatch(dialect.reader), "an unknown reader")
    _require(
        dialect.conventions.base in (0, 1) and dialect.settings.get("delimiter", ",") in DELIMITERS,
        "a dialect",
    )
    Options(**dialect.conventions.given)
    entry_reader(text)


def _is_storable(value: object) -> bool:
    if isinstance(value, Mapping):
        return _is_storable([*value, *value.values()])
    if isinstance(value, str):
        return value == scrubbed(value)
    return not isinstance(value, list | tuple) or all(map(_is_storable, value))


@cache
def _adapter(kind: Any) -> "pydantic.TypeAdapter[Any]":
    return pydantic.TypeAdapter(kind)


def _require_counts(counts: Iterable[int]) -> None:
    _require(all(type(count) is int and 0 <= count <= MAX_COUNT for count in counts), "a number out of range")


def _require(holds: object, what: str) -> None:
    if not holds:
        raise _refusal(what)


def _refusal(what: str) -> InputError:
    return InputError(f"the server, tictac {__version__}, refuses {what}")
