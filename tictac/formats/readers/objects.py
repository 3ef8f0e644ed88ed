"""Reading JSON values, and Python values like them, as games and boards."""

from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

from tictac.formats.items import Bad, Item, Skip, Written, attempt
from tictac.formats.notation.fields import Fields, Interpreter, Plan, Row, flattened
from tictac.formats.notation.json_records import as_object
from tictac.formats.readers.move_logs import Log, read_log
from tictac.options import Options
from tictac.runtime.lazy import lazy

# The only guess that is left to a worker: no sample can show the keys of every later object.
if TYPE_CHECKING:
    from tictac.formats.inference import planning
else:
    planning = lazy("tictac.formats.inference.planning")

Plans = Sequence[tuple[Sequence[str], Plan]]  # for each set of keys that a sample has


class ObjectReader:
    """Reads values by the plan for their keys. Keys that the sample lacked get a plan of their own."""

    def __init__(self, plans: Plans, options: Options) -> None:
        self.options = options
        self.known = {tuple(keys): Interpreter(Plan(*plan), options) for keys, plan in plans}

    def read(self, line: int, value: object) -> Written | Skip:
        """Read one value as a game or a board. Raises InvalidRecord."""
        record = as_object(value)
        return self._interpreter(record).read(line, record)

    def is_wanted(self, value: object) -> bool:
        """Whether `--only` lets a value through. Raises InvalidRecord if it is no record."""
        record = as_object(value)
        return self._interpreter(record).is_wanted(flattened(record))

    def _interpreter(self, record: Fields) -> Interpreter:
        known = self.known.get(tuple(flattened(record)))
        return known or Interpreter(planning.plan_of_object(record, self.options), self.options)


def read_objects(rows: Iterable[Row | Bad | Skip], plans: Plans | Log, options: Options) -> Iterator[Item]:
    if isinstance(plans, Log):
        return read_log(rows, plans, options)
    read = ObjectReader(plans, options).read
    return (attempt(read, *row[:2], extent=row.extent) if isinstance(row, Row) else row for row in rows)
