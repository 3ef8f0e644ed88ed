"""The result of a query: stream it, page through it, count it, or take it as a table."""

from abc import abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from tictac.records import Record, fields_of
from tictac.records.summaries import PositionRecord, Summary, Tabular
from tictac.runtime.lazy import lazy

if TYPE_CHECKING:
    import pyarrow

    from tictac.records import arrow, frames
    from tictac.records.frames import Frame
else:
    arrow = lazy("tictac.records.arrow")
    frames = lazy("tictac.records.frames")

AnyRecord = TypeVar("AnyRecord", bound=Record)


@dataclass
class Page(Generic[AnyRecord]):
    records: list[AnyRecord]
    next: str | None  # pass it as `after` for the following page; None on the last
    file_numbers: list[int] = field(default_factory=list)  # they tell apart files that share a name


class RecordStream(Tabular, Generic[AnyRecord]):
    """Records that are read only when asked for, and then a batch at a time."""

    record_type: Any
    counted: int | None = None  # what `count` gives, where reading the records has shown it

    @abstractmethod
    def frames(self) -> Iterator["Frame"]:
        """The records as columns."""

    @abstractmethod
    def count(self) -> int:
        """How many records match, whatever the limit."""

    @abstractmethod
    def warnings(self) -> list[str]:
        """What a user should know before trusting the records: that they span two copies of a file."""

    @abstractmethod
    def explain_empty(self) -> list[str]:
        """For a listing without records: which filter matched nothing, or what its jobs lack."""

    def __iter__(self) -> Iterator[AnyRecord]:
        for batch in self.batches():
            yield from batch

    def batches(self) -> Iterator[list[AnyRecord]]:
        """The records, some thousands at a time."""
        for frame in self.frames():
            yield from frames.to_records(self.record_type, frame)

    def to_arrow(self) -> "pyarrow.Table":
        return arrow.to_table(
            {name: each.annotation for name, each in fields_of(self.record_type).items()}, self.frames()
        )


class Listing(RecordStream[AnyRecord]):
    """Stored records, in the order of the input unless sorted."""

    @abstractmethod
    def page(self, size: int, after: str | None = None) -> Page[AnyRecord]:
        """Up to `size` records from where an earlier page ended. Every page costs the same."""


Positions = RecordStream[PositionRecord]


class Records(Iterator[AnyRecord], Tabular):
    """An iterator over records, of which those that are left can also be had as a table."""

    def __init__(self, records: Iterator[AnyRecord], record_type: type[AnyRecord]) -> None:
        self._records, self.record_type = records, record_type

    def __next__(self) -> AnyRecord:
        return next(self._records)

    def to_arrow(self) -> "pyarrow.Table":
        return Summary.of(self, self.record_type).to_arrow()
