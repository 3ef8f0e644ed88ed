"""What a reader hands on. Between them, its items account for every line of a file.

A record is still as it was written: its file's `Conventions` supply what only the whole file shows.
`line` is where an item starts, and `extent` is how many lines it takes up.
"""

from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from tictac.chunks.segments import Segment
from tictac.errors import InvalidRecord


class Labels(NamedTuple):
    """What a record says of its game, or of its board. A batch has a column of each name."""

    altair_name: str | None = None
    ezio_name: str | None = None
    claimed: str | None = None  # Altair, Ezio or Stale
    termination: str | None = None
    book: int | None = None
    pair: str | None = None
    played: int | None = None  # on a board: a sector, or NO_TILE


GAME_LABELS = Labels._fields[:-1]
NO_TILE = -1  # in place of a sector, for a move that lies off its board or cannot be read


class Moves(NamedTuple):
    """A game's moves. The numbers of `pairs` and of `squares`, such as b2, are row, col, row, col…"""

    numbers: list[int]
    # Or `pairs`, `squares`, `offsets` for pairs with a minus sign, `digits` for what may be one number or
    # a move a digit, or `placed` for sectors from 1 of a format that leaves no doubt about them.
    form: str = "sectors"
    sides: tuple[str, ...] = ()  # who made the first two moves, if the record says


class Seating(NamedTuple):
    """The fields under which a record names its players. Who began is inferred for each seating."""

    x_field: str | None
    o_field: str | None
    white_first: bool  # the fields are named for colours, and White's stands first, as in chess
    is_open: bool  # nothing says which of the two began


class Game(NamedTuple):
    """A game as it was written. Its size may be missing, and its moves are not yet checked."""

    line: int
    size: int | None
    moves: Moves
    k: int | None = None
    variant: str | None = None
    tags: Mapping[str, str] | None = None
    labels: Labels | None = None
    extent: int = 1
    seating: Seating | None = None


class WrittenBoard(NamedTuple):
    """A board as it was written, still in its file's own symbols."""

    line: int
    rows: list[list[str]]  # of symbols
    given: Mapping[str, Any]  # the record's own options
    tags: Mapping[str, str] | None = None
    extent: int = 1
    played: Moves | None = None  # without numbers if what is given is no move
    history: Game | None = None  # in place of rows, the moves that lead to it


class Bad(NamedTuple):
    """A record that cannot be read, and so becomes a reject."""

    line: int
    code: str
    reason: str
    extent: int = 1


class Skip(NamedTuple):
    """Lines that hold no record."""

    what: str
    extent: int = 1


Written = Game | WrittenBoard | Bad


# Given the number of a record's first line, and its text. It may raise InvalidRecord.
ReadRecord = Callable[[int, str], Written | Skip]


class Cut(NamedTuple):
    """Records that are cut apart but not read. `text` is as a segment's: one line for each."""

    lines: Sequence[int]
    text: bytes
    reader: str  # the module in `readers` whose `record_reader` reads them
    settings: str  # for that function, as JSON
    extent: int


Item = Written | Skip | Cut

UNDECODED = "\ufdd0"  # stands for bytes that are not in the file's encoding; Unicode keeps it out of texts
UNCOMPUTED = "«formula_without_value»"  # stands for such a cell of a workbook

BLANK = Skip("blank")
COMMENT = Skip("comment or rule")
TITLE = Skip("title or header")
LEFT_OUT = Skip("left out by --only")


class BrokenInput(InvalidRecord):
    """A file cannot be read, or not any further. It ends with this as its one reject."""

    reported = False


def raising(error: Exception) -> Iterator[Any]:
    """An iterator that raises an error when it is reached, so that what came before can be used first."""
    yield from ()
    raise error


class Caution(str):
    """A note on a file that the user is shown as a warning."""


class Fit(NamedTuple):
    """What a format's `sniff` returns for a file that it recognises."""

    layout: str
    items: Iterator[Item]  # all of the file, as cuts of records and lines to skip
    notes: Sequence[str] = ()
    kind: Hashable = None  # small files are weighed together if this is equal: by default, their layout
    is_explicit: bool = False  # the format leaves no doubt about the size, or where a move lies
    is_plain: bool = False  # by itself, the file is known to need nothing inferred


class InputFile(NamedTuple):
    """One file, ready to be stored or judged. Exhaust or abandon its `segments` before taking the next."""

    name: str
    layout: str
    notes: Sequence[str]  # what was inferred or passed over
    segments: Iterator[Segment]
    lines: Mapping[str, int]  # how many went into records, and into each kind of skip; grows with `segments`


def attempt(read: Callable[..., Any], line: int, *arguments: Any, extent: int = 1) -> Any:
    """Return `read(line, *arguments)`, or a `Bad` if that raises InvalidRecord."""
    try:
        item = read(line, *arguments)
    except InvalidRecord as error:
        return Bad(line, error.code, error.reason, extent)
    return item if extent == 1 else item._replace(extent=extent)


def scrubbed(text: str) -> str:
    """The text without what databases refuse: NUL, and halves of surrogate pairs."""
    return text.replace("\0", "").encode(errors="replace").decode()


def shown(value: object) -> str:
    """A piece of the input, short and escaped, to quote in a reason."""
    text = value if isinstance(value, str) else repr(value)
    return repr(text if len(text) <= 40 else text[:40] + "…")
