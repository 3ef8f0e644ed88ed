"""The first records of a table or of JSON, to ask what each field holds."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from itertools import chain
from typing import Any

from tictac.formats.items import BrokenInput, shown
from tictac.formats.majority import most
from tictac.formats.notation import aliases
from tictac.formats.notation.fields import FAULT, Fields, flattened
from tictac.formats.notation.tokens import is_padding
from tictac.options import Options

SAMPLE_ROWS = 300
SAMPLE_CELLS = 20_000  # fewer rows do for a wide table


class RowSample:
    """Some rows, and what their fields' names suggest. `typed` is for JSON; a table's cells are all text."""

    def __init__(self, records: Sequence[Fields], options: Options, *, typed: bool = False) -> None:
        self.rows = list(map(flattened, records))
        self.names = tuple(name for name in dict.fromkeys(chain.from_iterable(self.rows)) if name != FAULT)
        self.options, self.typed = options, typed
        self.roles = aliases.roles_of(self.names, options.column)
        self.given = dict(aliases.assignments(options.column))
        numbered: dict[str, dict[int, str]] = defaultdict(dict)
        for name in self.names:
            if found := aliases.numbered(name):
                numbered[found[0]][found[1]] = name
        # Numbered fields, such as `move1`, `move2`…, in order and by their stem
        self.series = {
            stem: [run[at] for at in sorted(run)] for stem, run in numbered.items() if len(run) > 1
        }

    def values(self, name: str) -> list[Any]:
        """A field's values that are no padding."""
        return [value for row in self.rows if not is_padding(value := row.get(name))]

    def mostly(self, name: str, test: Callable[[Any], object]) -> bool:
        values = self.values(name)
        return most(map(test, values[:: len(values) // 30 + 1]))

    def check_given_names(self) -> None:
        """Raise BrokenInput for a name in `--column` or `--only` that neither a record nor its moves have."""
        wanted = [("column", name) for _, name in aliases.assignments(self.options.column)]
        for option, name in wanted + [("only", name) for name, _ in aliases.assignments(self.options.only)]:
            lists = (value for row in self.rows for value in row.values() if isinstance(value, list))
            inner = {key for moves in lists for move in moves if isinstance(move, dict) for key in move}
            if aliases.find(name, (*self.names, *self.series, *inner)) is None:
                found = ", ".join(map(shown, self.names[:12]))
                raise BrokenInput(
                    "unknown_layout", f"--{option} names {shown(name)}, but the fields are {found}"
                )
