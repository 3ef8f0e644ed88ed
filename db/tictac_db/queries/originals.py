"""Finding a record as it was submitted. Results keep no copy of the moves: those stay in the chunk."""

from dataclasses import dataclass

from sqlalchemy import and_, or_, select

from tictac.chunk_format import unpack
from tictac.options import check_range
from tictac.segments import Segment, split
from tictac_db.database import Database
from tictac_db.errors import NotFound
from tictac_db.expressions import is_if_given
from tictac_db.jobs import require
from tictac_db.queries.filters import MAX_RECORD, Filters
from tictac_db.queries.kinds import AnyRecord, Kind
from tictac_db.queries.spans import with_files
from tictac_db.schema import chunks, files, inputs


@dataclass
class Original:
    job: int
    file: int
    file_name: str
    segment: Segment  # of the one record


def find_original(database: Database, filters: Filters, record: int) -> Original:
    """Where the filters leave a choice, the newest job and then its first file that has such a record."""
    check_range("game", record, 1, MAX_RECORD)
    places = (
        select(files.c.job, files.c.number, files.c.name, chunks.c.number)
        .join(
            chunks,
            and_(
                chunks.c.job == files.c.job, files.c.number.between(chunks.c.first_file, chunks.c.last_file)
            ),
        )
        .where(or_(files.c.number > chunks.c.first_file, chunks.c.first_record <= record))
        .where(or_(files.c.number < chunks.c.last_file, chunks.c.last_record >= record))
        .where(filters.on_file(), is_if_given(files.c.job, filters.job))
        .order_by(files.c.job.desc(), files.c.number, chunks.c.number)
    )
    with database.read() as connection:
        if filters.job is not None:
            require(connection, filters.job)
        opened, holders = None, {}
        for job, file, name, chunk in connection.execute(places).all():
            if opened != (job, chunk):
                payload = connection.scalar(
                    select(inputs.c.payload).where(inputs.c.job == job, inputs.c.chunk == chunk)
                )
                parts = unpack(payload) if payload else []
                opened = job, chunk
                holders = {its: part for its, part in parts if 0 <= record - part.first < len(part.lines)}
            if segment := holders.get(file):
                return Original(job, file, name, split(split(segment, record - segment.first)[1], 1)[0])
    where = "".join(
        f" in {what} {value}"
        for what, value in (("file", filters.file), ("job", filters.job))
        if value is not None
    )
    raise NotFound(f"no game or board {record} is stored{where}")


def results_for(database: Database, kind: Kind[AnyRecord], original: Original) -> list[AnyRecord]:
    table = kind.table
    place = (
        table.c.job == original.job,
        table.c.file == original.file,
        table.c.record == original.segment.first,
    )
    query = select(*kind.columns()).select_from(with_files(table)).where(*place).order_by(*table.primary_key)
    with database.read() as connection:
        return kind.to_records(connection.execute(query).all())
