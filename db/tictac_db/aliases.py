"""Players' other names. Queries count an old name as the new one, and the stored games stay as they are."""

from sqlalchemy import Connection, delete, insert, select, update

from tictac.errors import InvalidOption, quoted
from tictac_db.connection.database import Database
from tictac_db.errors import NotFound
from tictac_db.models import AliasRecord
from tictac_db.schema import aliases
from tictac_db.sql.texts import storable

MAX_NAME = 500


def read(source: Connection | Database) -> dict[str, str]:
    """The new name for each old one."""
    return dict(source.execute(select(aliases)).all())


def listed(database: Database) -> list[AliasRecord]:
    return [AliasRecord(*each) for each in sorted(read(database).items())]


def add(database: Database, old: str, new: str) -> AliasRecord:
    """Count `old` as `new` or, if that is an alias itself, as what it stands for. Raises InvalidOption."""
    for option, name in (("old", old), ("new", new)):
        if not isinstance(name, str) or not name.strip() or len(name) > MAX_NAME or storable(name) != name:
            raise InvalidOption(option, f"must be a name of up to {MAX_NAME} characters, not {quoted(name)}")
    with database.write(exclusive=True) as connection:
        if (final := read(connection).get(new, new)) == old:
            raise InvalidOption("new", f"must be another player than {quoted(old)}, and no alias of that one")
        connection.execute(delete(aliases).where(aliases.c.old == old))
        connection.execute(update(aliases).where(aliases.c.new == old).values(new=final))
        connection.execute(insert(aliases).values(old=old, new=final))
    return AliasRecord(old, final)


def remove(database: Database, old: str) -> None:
    """Raises NotFound."""
    if not database.change(delete(aliases).where(aliases.c.old == storable(old))):
        raise NotFound(f"there is no alias {quoted(old)}")
