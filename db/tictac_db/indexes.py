"""The indexes of the tables in `schema`. They stand apart because declaring them loads both SQL dialects."""

from typing import Any

from sqlalchemy import Column, Index, text

from tictac_db import schema
from tictac_db.schema import chunks, files, jobs, sightings, sources


def _partial(name: str, condition: str, *columns: Column[Any], using: str | None = None) -> Index:
    where = text(condition)
    return Index(name, *columns, sqlite_where=where, postgresql_where=where, postgresql_using=using)


Index("tictac_jobs_by_key", jobs.c.idempotency_key)
_partial("tictac_jobs_not_ended", "finished_at IS NULL", jobs.c.id)
Index("tictac_sources_by_path", sources.c.path_digest)
Index("tictac_sources_by_mark", sources.c.mark)
_partial("tictac_sources_by_early_mark", "early_mark IS NOT NULL", sources.c.early_mark)
_partial("tictac_sources_by_content", "mark IS NULL", sources.c.sha256)
_partial(
    "tictac_sources_by_name", "mark IS NULL", sources.c.name, using="hash"
)  # a B-tree takes no long name
_partial("tictac_sources_by_first", "first_job IS NOT NULL", *sources.c["first_job", "first_source"])
Index("tictac_sightings_by_source", sightings.c.job, sightings.c.source)
Index("tictac_superseded_by_source", *schema.superseded.c["job", "source"])
_partial("tictac_sources_duplicated", "duplicate IS NOT NULL", sources.c.job)
Index("tictac_files_by_source", files.c.job, files.c.source)
# With `due_at` it covers a claim. Otherwise SQLite would sooner walk the key, past every done chunk.
Index("tictac_chunks_by_state", *chunks.c["state", "queue", "job", "number", "due_at"])
Index("tictac_chunks_by_finish", chunks.c.finished_at)
Index("tictac_chunks_by_place", chunks.c.job, chunks.c.last_file, chunks.c.last_record)
_partial("tictac_chunks_that_failed", "attempts > 0", chunks.c.attempts)
Index("tictac_keys_by_job", schema.keys.c.job)

metadata = schema.metadata  # which now has them
