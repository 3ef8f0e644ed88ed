"""How many records a selection has, without reading blocks where the counts can tell."""

from typing import TYPE_CHECKING

from sqlalchemy import Connection, select

from tictac.query.filters import Selection
from tictac.runtime.lazy import lazy
from tictac_db.queries.chunks import in_jobs
from tictac_db.queries.stats import stats
from tictac_db.schema import progress
from tictac_db.sql.expressions import sum_of

if TYPE_CHECKING:
    from tictac_db.queries import scan
else:
    scan = lazy("tictac_db.queries.scan")


def count(connection: Connection, selection: Selection) -> int:
    counter = selection.kind.counter
    if selection.is_everything:
        query = select(sum_of(progress.c[counter])).where(in_jobs(progress.c.job, selection))
        return int(connection.execute(query).scalar_one())
    if (
        counter == "verdicts"
        and not selection.distinct
        and not any(each.reads for each in selection.conditions)
    ):
        return sum(row.games for row in stats(connection, selection, ("size",)))
    return sum(batch.count for batch in scan.scan(connection, selection, []))
