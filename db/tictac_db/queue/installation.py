"""What belongs to an installation as a whole."""

from sqlalchemy import select

from tictac_db.connection.database import Database
from tictac_db.schema import inputs, installation
from tictac_db.sql.bulk import insert_rows

TRIAL_BYTES = 4 << 20  # as much as a chunk


def identifier(database: Database) -> str:
    """A random word, drawn with the schema, that tells this installation from others on one Redis."""
    return str(database.execute(select(installation.c.id)).scalar_one())


def try_storing(database: Database) -> None:
    """Write as much as a chunk and take it back, raising whatever `submit` would."""
    with database.write(exclusive=True) as connection:
        database.allow_for_upload(connection)
        insert_rows(connection, inputs, [(0, 0, bytes(TRIAL_BYTES))])
        connection.execute(inputs.delete().where(inputs.c.job == 0))
