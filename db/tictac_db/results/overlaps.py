"""How many games each job with `--key` has skipped or replaced, and which other jobs that involved."""

from collections.abc import Collection, Mapping
from enum import StrEnum
from typing import Any

from sqlalchemy import ColumnElement, Connection, delete, insert, literal, select, update

from tictac.wording import plural
from tictac_db.connection.database import Database
from tictac_db.schema import jobs, overlaps
from tictac_db.sql.expressions import sum_of

JOBS_NAMED = 5


class Fate(StrEnum):
    """What became of some of a job's games."""

    SKIPPED = "skipped"  # the other job holds the same ones
    OUTDATED = "outdated"  # it holds later versions, whether these came before or after
    REPLACED = "replaced"  # they took the place of the other job's
    BESIDE = "beside"  # the other job, of another owner, holds other versions, and both stay
    REREAD = "reread"  # no games, but a mark: this job's files are to be read again if they are submitted


LEFT_OUT = (Fate.SKIPPED, Fate.OUTDATED)
TO_REREAD = select(overlaps.c.job).where(overlaps.c.fate == Fate.REREAD)

_WORDING = {
    Fate.SKIPPED: "job {job} skipped {games}: the same key and content are stored in {others}",
    Fate.REPLACED: "job {job} replaced {games} of {others}: the same key, with other content",
    Fate.OUTDATED: "job {job} left out {games}: a later record with the same key is stored in {others}",
    Fate.BESIDE: "job {job} has {games} whose key is stored with other content in {others}, of another "
    "owner, and both count: replacing them needs that owner or the role admin",
}


def add(connection: Connection, counts: Mapping[tuple[int, Fate, int], int]) -> None:
    """Add games to the count for each job, fate and other job. The caller has locked the jobs."""
    for (job, fate, other), games in counts.items():
        row = {"job": job, "fate": fate.value, "other": other}
        more = update(overlaps).filter_by(**row).values(games=overlaps.c.games + games)
        if not connection.execute(more).rowcount:
            connection.execute(insert(overlaps).values(**row, games=games))


def total(*fates: Fate) -> ColumnElement[Any]:
    """How many games had one of these fates, for the row of `jobs` in the enclosing query."""
    its_rows = overlaps.c.job == jobs.c.id, overlaps.c.fate.in_(fates)
    return select(sum_of(overlaps.c.games)).where(*its_rows).scalar_subquery()


def notices(database: Database, job: int) -> list[str]:
    """Tell a user what a job has skipped and replaced, and which jobs hold those games."""
    rows = database.execute(select(overlaps).where(overlaps.c.job == job)).all()
    return [
        wording.format(job=job, games=plural(sum(counts.values()), "game"), others=_jobs(counts))
        for fate, wording in _WORDING.items()
        if (counts := {row.other: row.games for row in rows if row.fate == fate})
    ]


def release(connection: Connection, holder: int, besides: Collection[int] = ()) -> list[str]:
    """Note that a job is losing games. Return a notice if other jobs left out games because it held them.

    The files of those jobs no longer count as stored. Nor do those of the jobs that have overlapped since,
    so that a folder which is submitted again brings its corrections along with what they correct.
    """
    relying = select(overlaps.c.job, sum_of(overlaps.c.games)).where(
        overlaps.c.other == holder, overlaps.c.fate.in_(LEFT_OUT), overlaps.c.job.not_in([holder, *besides])
    )
    if not (counts := dict(connection.execute(relying.group_by(overlaps.c.job)).all())):
        return []
    since = overlaps.c.job >= min(counts)
    connection.execute(delete(overlaps).where(since, overlaps.c.fate == Fate.REREAD))
    marks = select(overlaps.c.job, literal(Fate.REREAD.value), literal(holder), literal(0)).where(since)
    connection.execute(insert(overlaps).from_select(overlaps.columns.keys(), marks.distinct()))
    return [
        f"{_jobs(counts)} left out {plural(sum(counts.values()), 'game')} because job {holder} held their "
        "keys; submit those files again to store the games that are now missing"
    ]


def _jobs(numbers: Collection[int]) -> str:
    named = [str(job) for job in sorted(numbers)[:JOBS_NAMED]]
    *first, last = named + [f"{len(numbers) - JOBS_NAMED:,} more"] * (len(numbers) > JOBS_NAMED)
    return f"jobs {', '.join(first)} and {last}" if first else f"job {last}"
