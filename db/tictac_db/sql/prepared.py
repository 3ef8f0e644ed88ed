"""Statements that run for every chunk, and so are built, compiled and planned once instead of each time."""

from collections import namedtuple
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import Any

from sqlalchemy import (
    Connection,
    Delete,
    Dialect,
    FromClause,
    Insert,
    Select,
    Update,
    bindparam,
    func,
    select,
)

Change = Insert | Update | Delete
Query = Select[*tuple[Any, ...]]


class Prepared:
    """A query, or an update that returns columns of one row at most.

    An update may have further changes follow from it, all of which PostgreSQL gets in one statement.
    `then` makes them from a table that holds the returned row. They must select from that table, so that
    they do nothing if no row was updated, and none may rely on seeing what another has done.
    For an update that is not `durable`, PostgreSQL does not wait for the disk, and a crash may undo it.
    """

    def __init__(
        self,
        statement: Query | Update,
        then: Callable[[FromClause], Sequence[Change]] = lambda _: (),
        durable: bool = True,
    ) -> None:
        self._statement, self._then, self._durable = statement, then, durable
        self._for_postgresql: str | None = None

    def run(self, connection: Connection, values: Mapping[str, Any]) -> Sequence[Any]:
        """Return the rows, as named tuples. `values` are for the `bindparam`s, none named like a column."""
        if connection.dialect.name == "sqlite":
            rows = connection.execute(self._statement, values).all()
            for change in self._further_changes if rows else ():
                returned = {f"returned_{name}": value for name, value in rows[0]._asdict().items()}
                connection.execute(change, {**values, **returned})
            return rows
        self._for_postgresql = self._for_postgresql or self._compiled(connection.dialect)
        driver: Any = connection.connection.driver_connection
        found = driver.execute(self._for_postgresql, values, prepare=True, binary=True).fetchall()
        return list(map(self._row._make, found))

    @cached_property
    def _row(self) -> Any:
        return namedtuple("Row", map(str, self._statement.exported_columns.keys()))

    @cached_property
    def _further_changes(self) -> Sequence[Change]:
        """One by one, for SQLite, which allows no change inside a statement and has no round trip to save."""
        returned: list[Any] = [bindparam(f"returned_{name}").label(name) for name in self._row._fields]
        return self._then(select(*returned).subquery())

    def _compiled(self, dialect: Dialect) -> str:
        statement = self._statement
        if isinstance(statement, Update):
            updated = statement.cte("updated")
            statement = select(updated).add_cte(*(change.cte() for change in self._then(updated)))
            if not self._durable:
                statement = statement.where(func.set_config("synchronous_commit", "off", True) == "off")
        compiled = statement.compile(dialect=dialect)
        # The server keeps a plan only if it is as good as one for known values, so it must see the constants.
        return compiled.string % {
            name: f"%({name})s" if bind.required else compiled.render_literal_value(bind.value, bind.type)
            for bind, name in compiled.bind_names.items()
        }
