"""`--format` and `--output`: where records go, and in what form."""

import os
import re
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import Any

from tictac.errors import InvalidOption
from tictac_producer.cli import atomic
from tictac_producer.cli.flags import TABLE
from tictac_producer.cli.terminal import say, unstyled, write_stdout
from tictac_producer.cli.views.tables import table
from tictac_producer.output.export import WRITERS, Export

PAGE = 20

_BY_ENDING = {each.suffix: each.name for each in WRITERS.values()} | {
    ".txt": TABLE,
    ".ndjson": "jsonl",
    "": "jsonl",
}
# Other programs would take such a file for what it is not.
_FOREIGN = re.compile(
    r"\.(png|jpe?g|gif|webp|bmp|tiff?|pdf|eps|docx?|xlsx?|ods|xml|ya?ml|pgn|arrow|feather|zip|gz|bz2|xz|zst|tar)"
)


def _check_writable(file: Path) -> None:
    folder = Path(os.path.realpath(file)).parent
    if os.access(file, os.F_OK):
        if file.is_dir():
            raise InvalidOption("output", f"must name a file, not the folder {file}")
    elif not folder.is_dir():
        raise InvalidOption("output", f"names a folder that does not exist: {folder}")
    if not os.access(file if os.access(file, os.F_OK) else folder, os.W_OK):
        raise InvalidOption("output", f"names a file that this user may not write: {file}")


class Output:
    """Where a command's results go, and in which format. A wrong choice is refused before any work."""

    def __init__(self, format: str | None, file: Path | None, command: str | None = None) -> None:
        self.file = None if file == Path("-") else file
        by_ending = _BY_ENDING.get(self.file.suffix.lower(), "jsonl") if self.file else TABLE
        self.format, self.is_format_given = format or by_ending, bool(format)
        writer = WRITERS.get(self.format)
        if self.file and _FOREIGN.fullmatch(self.file.suffix.lower()):
            endings = sorted({each.suffix for each in WRITERS.values() if each.only in (None, command)})
            problem = f"names a format that is not written, {self.file.suffix}: use {', '.join(endings)}"
            raise InvalidOption("output", problem)
        if writer and writer.only not in (None, command):
            raise InvalidOption("format", f"{self.format} is for `tictac {writer.only}` only")
        if by_ending not in (TABLE, self.format) and WRITERS[by_ending].binary:
            raise InvalidOption("format", f"{self.format} does not fit a {WRITERS[by_ending].suffix} file")
        if writer and writer.binary and not self.file:
            raise InvalidOption("format", f"{self.format} needs --output FILE")
        if self.file:
            _check_writable(self.file)
        if self.file and not format and self.file.suffix.lower() not in _BY_ENDING:
            say(f"{self.file} gets JSON Lines, not {self.file.suffix}; .csv, .json and .parquet are written")

    @property
    def for_people(self) -> bool:
        return self.format == TABLE

    def page(self, rows: int = PAGE) -> int | None:
        """How many records to give unless told: a table on stdout shows a first page, and all else all."""
        return rows if self.for_people and not self.file else None

    def records(
        self,
        records: Iterable[Any],
        record_type: Any = None,
        *,
        page: int | None = None,
        count: Callable[[], int] | None = None,
        heading: Iterable[str] = (),
        hiding: bool = True,
    ) -> bool:
        """Write the records, and return whether there were any. A plain iterable needs its `record_type`.

        The keywords shape a table. It stands below `heading`, ends after `page` records, and with `hiding`
        leaves out empty columns. If the records are only that page, `count` gives the number of all.
        """
        export = Export.of(records, record_type)
        if self.for_people:
            self.lines(chain(heading, _paged(export, self.page() if page is None else page, count, hiding)))
        else:
            self.write(WRITERS[self.format].write(export))
        return export.had_records

    def record(self, record: Any, for_people: Callable[[], Iterable[str]]) -> None:
        """Write a single record, which as JSON is an object. `for_people` gives its lines for a terminal."""
        if self.for_people:
            self.lines(for_people())
        else:
            writer = WRITERS["jsonl" if self.format == "json" else self.format]
            self.write(writer.write(Export.of([record], type(record))))

    def lines(self, lines: Iterable[str]) -> None:
        """Write text for people. A file gets it without colours."""
        if self.file:
            self.write(f"{unstyled(line)}\n".encode(errors="backslashreplace") for line in lines)
        else:
            self.write(["".join(f"{line}\n" for line in lines).encode(errors="backslashreplace")])

    def write(self, blocks: Iterable[bytes]) -> None:
        if not self.file:
            write_stdout(blocks)
            return
        with atomic.writing(self.file) as file:
            file.writelines(blocks)


def _paged(export: Export, page: int | None, count: Callable[[], int] | None, hiding: bool) -> Iterator[str]:
    """A table of the first `page` records, or of all, and a line that says how many more there are."""
    rows = export.rows()
    if page is None:
        yield from table(export.fields, rows, hiding)
        return
    shown = list(islice(rows, page))
    more = sum(1 for _ in rows)
    more = count() - page if count and len(shown) == page else more
    yield from table(export.fields, shown, hiding)
    if more > 0:
        yield f"… and {more:,} more; --format csv or jsonl gives them all"
