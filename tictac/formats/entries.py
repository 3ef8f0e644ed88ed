"""Reading records one by one, in plain Python. This defines their meaning, and words every reject."""

import json
from collections.abc import Callable, Iterator, Mapping
from functools import lru_cache, partial
from typing import Any, NamedTuple

from tictac.chunks.segments import Segment
from tictac.engine.board_state import BoardState
from tictac.errors import InvalidRecord
from tictac.formats.dialect import Conventions, Dialect
from tictac.formats.items import (
    UNCOMPUTED,
    UNDECODED,
    Bad,
    Game,
    Labels,
    ReadRecord,
    Skip,
    Written,
    WrittenBoard,
    attempt,
    scrubbed,
)
from tictac.formats.plays import Play, legal_start
from tictac.judging.single import check_game, usual_k
from tictac.options import Options
from tictac.rules import Illegal, Termination, Variant, Verdict
from tictac.runtime.lazy import lazy

# The dialect of records that the producer had to read itself. Each line is an `Entry` as JSON.
ENTRIES = '{"reader": "entries"}'

_QUOTED_UNDECODED = repr(UNDECODED)[1:-1]


class Fault(NamedTuple):
    """Why a record, or a whole file, is a reject."""

    code: str
    reason: str


_NO_RECORD = Fault("no_records", "the text here is neither a game nor a board")


class Entry(NamedTuple):
    """What a record means: a legal game with its k, variant and sectors from 1, a board, or a reject."""

    content: Play | BoardState | Fault
    tags: Mapping[str, str] | None = None
    labels: Labels | None = None

    def to_json(self) -> str:
        fields = {
            **self.content._asdict(),
            "tags": self.tags,
            "labels": self.labels and {name: each for name, each in self.labels._asdict().items() if each},
        }
        return json.dumps({name: value for name, value in fields.items() if value is not None})

    @classmethod
    def from_json(cls, text: str) -> "Entry":
        fields = json.loads(text)
        tags, labels = fields.pop("tags", None), fields.pop("labels", None)
        kind: Any = Play if "moves" in fields else BoardState if "board" in fields else Fault
        return cls(kind(**fields), tags, Labels(**labels) if labels else None)


def read_entries(segment: Segment) -> Iterator[Entry]:
    """Yield the meaning of each record of a segment."""
    return map(
        entry_reader(segment.dialect), segment.lines, segment.text.decode(errors="replace").split("\n")
    )


@lru_cache(maxsize=32)
def entry_reader(dialect_json: str) -> Callable[[int, str], Entry]:
    """Return a function that reads one record of a dialect, given its line's number and its text."""
    if dialect_json == ENTRIES:
        return lambda _, text: Entry.from_json(text)
    dialect = Dialect.from_json(dialect_json)
    read = record_reader(dialect.reader, dialect.settings, Options(**dialect.options))
    return lambda line, text: entry_of(read(line, text), dialect.conventions)


def record_reader(reader: str, settings: Mapping[str, Any], options: Options) -> ReadRecord:
    """Return the named reader's function for one record, which gives a `Bad` for a bad one."""
    return partial(attempt, reader_module(reader).record_reader(settings, options))


def reader_module(reader: str) -> Any:
    """The module of this name in `readers`. No other is imported."""
    return lazy(f"tictac.formats.readers.{reader}")


def entry_of(record: Written | Skip, conventions: Conventions) -> Entry:
    """Apply a file's conventions to a record as it was written, and check that a game is legal."""
    if not isinstance(record, Skip) and (reason := _missing_text(record)):
        return Entry(Fault("unsupported", reason))
    try:
        if isinstance(record, Game):
            play, labels = _legal(record, conventions)
            return Entry(play, _storable(record.tags), labels)
        if isinstance(record, WrittenBoard):
            state = conventions.board(record)
            labels = record.played and Labels(played=conventions.played(record.played, len(state.board)))
            return Entry(state, _storable(record.tags), labels)
        return Entry(_NO_RECORD if isinstance(record, Skip) else Fault(record.code, scrubbed(record.reason)))
    except InvalidRecord as error:
        return Entry(Fault(error.code, scrubbed(error.reason)))


def _legal(game: Game, conventions: Conventions) -> tuple[Play, Labels | None]:
    """A game with its sectors from 1, and its labels. Raises InvalidRecord."""
    size, written, k, variant = conventions.game(game)
    labels, base = conventions.labels(game), conventions.base
    k = usual_k(size, variant) if k is None else k
    is_lenient = conventions.given.get("illegal") == Illegal.FORFEIT
    moves = legal_start(written, size, base) if is_lenient else written
    check_game(size, list(moves) or [base], k, base, variant)  # a forfeit may have no moves
    play = Play(size, moves if base else tuple(move + 1 for move in moves), k, variant or Variant.FREESTYLE)
    if moves != written and play.end(1)[1] == Verdict.UNFINISHED:
        winner = Verdict.ALTAIR if len(moves) % 2 else Verdict.EZIO
        labels = (labels or Labels())._replace(claimed=winner, termination=Termination.ILLEGAL)
    return play, labels


def _missing_text(record: Written) -> str | None:
    """The reason to reject a record that holds undecodable bytes or an uncomputed formula, or None.

    An uncomputed formula in a mere tag is no reason.
    """
    if isinstance(record, Bad):
        needed, tags = record.reason, ""  # a reason quotes the text that it is about
    else:
        needed = repr(record.labels) if isinstance(record, Game) and record.labels else ""
        tags = "".join([*record.tags, *record.tags.values()]) if record.tags else ""
    if UNDECODED in tags or UNDECODED in needed or _QUOTED_UNDECODED in needed:
        return "some bytes are not in the file's encoding; give the right --encoding"
    if UNCOMPUTED in needed:
        return "a formula was saved without its value; open the workbook in a spreadsheet and save it again"
    return None


def _storable(tags: Mapping[str, str] | None) -> Mapping[str, str] | None:
    if not tags or "".join([*tags, *tags.values()]).isprintable():
        return tags or None
    return {scrubbed(name): scrubbed(value) for name, value in tags.items()}
