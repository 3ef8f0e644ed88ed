"""The results of a job's searches, kept while it runs, so that no board or game is searched twice."""

import hashlib
import json
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from sqlalchemy import select, text

from tictac_db.connection.database import Database
from tictac_db.errors import DatabaseUnavailable
from tictac_db.queue import leases
from tictac_db.schema import searches

WORTH_SHARING = 0.005  # seconds; a quicker search costs less than storing its result

_INSERT = text(f"INSERT INTO {searches.name} VALUES (:job, :digest, :result) ON CONFLICT DO NOTHING")


class SearchCache:
    """For one chunk. Two workers that meet the same question at the same moment both search."""

    def __init__(self, database: Database, claim: leases.Claim) -> None:
        self._database, self._claim = database, claim
        self._known: dict[bytes, Any] = {}

    def __call__(self, question: str, search: Callable[[], Any]) -> Any:
        """Return what the job has found for this question, or else what `search` finds. It must suit JSON."""
        digest = hashlib.blake2b(question.encode(errors="backslashreplace"), digest_size=16).digest()
        if digest not in self._known:
            self._known[digest] = json.loads(self._stored(digest) or self._search(digest, search))
        return self._known[digest]

    def _stored(self, digest: bytes) -> str | None:
        query = select(searches.c.result).filter_by(job=self._claim.job, digest=digest)
        with suppress(DatabaseUnavailable):
            return self._database.execute(query).scalar()
        return None

    def _search(self, digest: bytes, search: Callable[[], Any]) -> str:
        started = time.thread_time()
        result = json.dumps(search(), separators=(",", ":"))
        if time.thread_time() - started > WORTH_SHARING:
            with suppress(DatabaseUnavailable), self._database.write(redoable=True) as connection:
                leases.confirm(connection, self._claim)
                connection.execute(_INSERT, {"job": self._claim.job, "digest": digest, "result": result})
        return result
