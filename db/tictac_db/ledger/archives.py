"""Remembering whole archives, so that one which has not changed need not be unpacked.

It is only a short cut. An archive is known for as long as the jobs that hold its files have lost none.
"""

from collections.abc import Sequence

from sqlalchemy import select, update

from tictac_db.connection.database import Database
from tictac_db.ledger.entries import Holder
from tictac_db.ledger.postings import Archive
from tictac_db.ledger.reading import find_holders
from tictac_db.schema import archives, jobs, replacements
from tictac_db.sql.bulk import delete_among, insert_rows


def recall(
    database: Database, site: str, origin: bytes, digest: bytes
) -> tuple[Archive, list[Holder]] | None:
    """The archive with this digest at this origin, if all of it is still stored. It counts as skipped."""
    with database.read() as connection:
        rows = connection.execute(
            select(archives).filter_by(origin=origin, machine=site, digest=digest)
        ).all()
        if not rows or len(rows) != rows[0].jobs or connection.scalar(select(select(replacements).exists())):
            return None
        holders = find_holders(connection, [row.job for row in rows])
    held = [(row.job, row.files_removed) for row in rows]
    whole = [each for each in holders.values() if each.input_complete and not each.cancelled]
    if set(held) != {(each.job, each.files_removed) for each in whole}:
        return None
    with database.write(redoable=True) as connection:
        for job in sorted(holders):
            connection.execute(update(jobs).where(jobs.c.id == job).values(skips=jobs.c.skips + 1))
    return Archive(origin, digest, rows[0].first_name, rows[0].files, held), whole


def note(database: Database, site: str, stored: Sequence[Archive]) -> None:
    """Remember these archives, each in place of the one that came from its origin before."""
    latest = {each.origin: each for each in stored}
    rows = [
        (origin, site, job, each.digest, len(each.held), each.files, removed, each.first_name)
        for origin, each in latest.items()
        for job, removed in dict(each.held).items()
    ]
    with database.write(exclusive=True, redoable=True) as connection:
        delete_among(connection, archives.c.origin, latest, archives.c.machine == site)
        insert_rows(connection, archives, rows)
