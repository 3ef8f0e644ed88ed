"""Remembering whole archives, so that one which has not changed need not be unpacked.

It is only a short cut. An archive is known for as long as the jobs that hold its files have lost none.
"""

from collections.abc import Sequence

from sqlalchemy import bindparam, delete, select, update

from tictac_db.connection.database import Database
from tictac_db.ledger.entries import Holder
from tictac_db.ledger.postings import Archive
from tictac_db.ledger.reading import find_holders
from tictac_db.schema import archives, jobs, replacements
from tictac_db.sql.bulk import insert_rows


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
        theirs = jobs.c.id.in_([row.job for row in rows])
        holders = find_holders(connection, theirs & jobs.c.input_complete & ~jobs.c.cancelled)
    held = [(row.job, row.files_removed) for row in rows]
    if set(held) != {(job, each.files_removed) for job, each in holders.items()}:
        return None
    with database.write(redoable=True) as connection:
        for job in sorted(holders):
            connection.execute(update(jobs).where(jobs.c.id == job).values(skips=jobs.c.skips + 1))
    return Archive(origin, digest, rows[0].first_name, rows[0].files, held), list(holders.values())


def note(database: Database, site: str, stored: Sequence[Archive]) -> None:
    """Each takes the place of the one that came from its origin before."""
    rows = {
        (each.origin, job): (
            each.origin,
            site,
            job,
            each.digest,
            len(each.held),
            each.files,
            removed,
            each.first_name,
        )
        for each in stored
        for job, removed in each.held
    }
    with database.write(exclusive=True, redoable=True) as connection:
        former = delete(archives).where(
            archives.c.origin == bindparam("its_origin"), archives.c.machine == site
        )
        connection.execute(former, [{"its_origin": each.origin} for each in stored])
        insert_rows(connection, archives, archives.columns.keys(), list(rows.values()))
