"""Superseding older copies of files.

A job that is to supersede any is out of sight of the views, and of queries that do not name it. Once it is
done, one transaction removes the older copies and brings it into sight. If it never is, they stay.
"""

import logging
from collections import defaultdict
from collections.abc import Collection, Sequence

from sqlalchemy import Connection, bindparam, delete, select, update

from tictac_db.connection.database import Database
from tictac_db.ledger import editing
from tictac_db.ledger.entries import Place
from tictac_db.models import Caller
from tictac_db.queue import progress
from tictac_db.results import overlaps
from tictac_db.schema import blocks, files, jobs, replacements, sources, superseded
from tictac_db.sql.bulk import insert_rows

OUT_OF_SIGHT = select(replacements.c.job)

_READY = select(jobs.c.id).where(
    jobs.c.id.in_(OUT_OF_SIGHT), jobs.c.input_complete, jobs.c.chunks == progress.finished("chunks")
)

log = logging.getLogger("tictac")


def schedule(connection: Connection, plans: Sequence[tuple[Place, Place, bool]]) -> None:
    """Note that entries supersede others: each plan has the new one, the old, and whether they are unrelated.

    An old one that was itself waiting to supersede some hands that on.
    """
    if not plans:
        return
    noted = {tuple(row[:4]): row.unrelated for row in connection.execute(select(replacements))}
    waiting = defaultdict(list)
    for (job, source, *old), unrelated in noted.items():
        waiting[job, source].append((tuple(old), unrelated))
    rows = {
        (*new, *each): unrelated
        for new, old, is_unrelated in plans
        for each, unrelated in ((old, is_unrelated), *waiting[old])
        if each != new
    }
    fresh = [(*row, unrelated) for row, unrelated in rows.items() if row not in noted]
    insert_rows(connection, replacements, fresh)


def spare_unrelated(connection: Connection, submitter: Caller, found: Collection[Place]) -> None:
    """Call off the replacement of files that turn out to have been moved away, as rotated logs are."""
    planned = select(replacements, jobs.c.owner).where(
        replacements.c.unrelated, replacements.c.job == jobs.c.id
    )
    for job, source, old_job, old_source, _, owner in connection.execute(planned).all() if found else ():
        if (old_job, old_source) in found and submitter.may_change(owner):
            plan = {"job": job, "source": source, "old_job": old_job, "old_source": old_source}
            connection.execute(delete(replacements).filter_by(**plan))


def carry_out(database: Database) -> None:
    """Let every job that is done take the place of its older copies."""
    if not database.execute(_READY.limit(1)).first():
        return
    with database.write(exclusive=True) as connection:
        # The newest goes first: it may supersede the sources that the others were waiting with.
        for job in connection.scalars(_READY.order_by(jobs.c.id.desc())).all():
            _supersede(connection, job)
        editing.clear_duplicate_marks(connection)


def _spare_what_nothing_replaces(connection: Connection, job: int) -> None:
    """A source without any game or board, as after a wrong option, must not cost the older copy."""
    usable: set[int] = set()
    for table in (blocks["verdicts"], blocks["moves"]):
        filled = files.c.number.in_(select(table.c.file).where(table.c.job == job))
        usable.update(connection.scalars(select(files.c.source).where(files.c.job == job, filled).distinct()))
    replacing = select(replacements.c.source).where(replacements.c.job == job)
    named = select(sources.c.number, sources.c.name).where(
        sources.c.job == job, sources.c.number.in_(replacing)
    )
    for number, name in connection.execute(named).all():
        if number not in usable:
            log.warning("%s has no game or board in job %d, so its older copy stays", name, job)
            connection.execute(
                delete(replacements).where(replacements.c.job == job, replacements.c.source == number)
            )


def _remember_older_copies(connection: Connection, job: int) -> None:
    """Note the content that the job's entries supersede, and all that this had superseded in its turn."""
    rows: dict[Sequence[object], Sequence[object]] = {}
    for table, number in ((superseded, superseded.c.source), (sources, sources.c.number)):
        older = select(*table.c["mark", "sha256", "size"], replacements.c.job, replacements.c.source).where(
            replacements.c.job == job,
            replacements.c.unrelated.is_not(True),
            replacements.c.old_job == table.c.job,
            replacements.c.old_source == number,
        )
        rows |= {row[:2]: row for row in connection.execute(older) if all(row) and row.mark > 0}
    if rows:
        known = superseded.c.mark == bindparam("its_mark"), superseded.c.sha256 == bindparam("digest")
        connection.execute(delete(superseded).where(*known), [{"its_mark": m, "digest": d} for m, d in rows])
        insert_rows(connection, superseded, list(rows.values()))


def _supersede(connection: Connection, job: int) -> None:
    _spare_what_nothing_replaces(connection, job)
    _remember_older_copies(connection, job)
    old = select(sources.c.job, sources.c.number).where(
        replacements.c.job == job,
        replacements.c.old_job == sources.c.job,
        replacements.c.old_source == sources.c.number,
    )
    by_job: dict[int, set[int]] = defaultdict(set)
    for old_job, number in connection.execute(old):
        by_job[old_job].add(number)
    for old_job, numbers in by_job.items():
        editing.remove(connection, old_job, numbers)
        editing.complete_if_nothing_is_left(connection, old_job)
        for notice in overlaps.release(connection, old_job, besides=[job, *by_job]):
            log.warning("%s", notice)
        is_emptied = ~select(sources).where(sources.c.job == old_job).exists()
        connection.execute(update(jobs).where(jobs.c.id == old_job, is_emptied).values(superseded_by=job))
    connection.execute(delete(replacements).where(replacements.c.job == job))
