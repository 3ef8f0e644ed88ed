"""The operations that a submission is made of. A remote client calls the same ones through the service.

Each is safe to repeat. None trusts its caller further than that could harm only its own jobs.
"""

from contextlib import suppress
from typing import TYPE_CHECKING, Any

from tictac.chunks import codec
from tictac.chunks.segments import Part
from tictac.engine.cost import DEFAULT_NODES
from tictac.options import Options
from tictac.runtime.lazy import lazy
from tictac_db.ledger import archives, idempotency, reading, recording, replacement
from tictac_db.ledger.entries import Families, Found, Holder, Place, Survey
from tictac_db.ledger.postings import Archive, Heading, Intake, NewChunk, News, Posting, Terms
from tictac_db.queue import inputs
from tictac_producer.backends.database.base import operation
from tictac_producer.backends.database.jobs import JobOperations
from tictac_producer.errors import InputError

if TYPE_CHECKING:
    from tictac.formats import batching
    from tictac_db.results import storing
    from tictac_producer.submit import checking
    from tictac_producer.submit.ledger import runs
    from tictac_worker import estimates
else:
    batching = lazy("tictac.formats.batching")
    checking = lazy("tictac_producer.submit.checking")
    estimates = lazy("tictac_worker.estimates")
    runs = lazy("tictac_producer.submit.ledger.runs")
    storing = lazy("tictac_db.results.storing")

WORTH_JUDGING_HERE = 256 << 10  # bytes; writing less costs next to nothing


class IntakeOperations(JobOperations):
    @operation("submit")
    def submission_terms(self, *, versions: list[int], options: dict[str, Any]) -> Terms:
        """What a submission with these options has to keep to. The database is not touched."""
        checking.require_versions(versions)
        limits = self._limits(checking.options_of(options))
        return Terms(self.submitter(), limits, self.settings.chunk_records, self.settings.lease_seconds)

    @operation("submit")
    def begin_submission(self) -> None:
        self.database.prepare()
        self.dispatcher.check_broker()

    @operation("submit")
    def survey_ledger(self, *, own: int) -> Survey:
        with self.database.read() as connection:
            return reading.survey(connection, own)

    @operation("submit")
    def find_entries(
        self, *, machine: str, origins: list[bytes], marks: list[int], digests: list[bytes]
    ) -> Found:
        if self.caller:
            checking.check_fields([machine, marks])
        with self.database.read() as connection:
            return reading.find(connection, self.submitter(), machine, origins, marks, digests)

    @operation("submit")
    def find_families(self, *, roots: list[Place]) -> Families:
        with self.database.read() as connection:
            return reading.families(connection, roots)

    @operation("submit")
    def find_file_names(self, *, holder: int, entries: list[int]) -> list[str] | None:
        with self.database.read() as connection:
            return reading.file_names(connection, holder, entries)

    @operation("submit", heavy=True)
    def stored_plays(self, *, holder: int, chunk: int) -> dict[int, list[int]]:
        """What is played in each file of a chunk, going by its results or else by its waiting input."""
        with self.database.read() as connection:
            if payload := inputs.waiting_payload(connection, holder, chunk):
                return runs.plays_in(codec.unpack(payload))
            games = storing.read_results(connection, "verdicts", holder, chunk, ["file", "moves"])
            boards = storing.read_results(connection, "moves", holder, chunk, ["file", "tiles"])
        return runs.plays_of(games, boards)

    @operation("submit")
    def post(
        self, *, heading: Heading, intake: Intake | None, posting: Posting
    ) -> tuple[bool, Intake | None]:
        if self.caller:
            checking.check_posting(heading, posting)
        checked = checking.options_of(heading.options)
        options = checked.given() | self._limits(checked)
        return recording.record(
            self.database, self.submitter(), heading._replace(options=options), intake, posting
        )

    @operation("submit")
    def append_chunk(
        self, *, into: int, token: str, chunk: NewChunk, payload: bytes, news: News, share_read: float | None
    ) -> None:
        """Check and store a chunk that was packed elsewhere."""
        reached = inputs.InputWriter(self.database, into, token).reached()
        if chunk.number > reached.chunks:
            if (most := self.max_upload_bytes) and reached.received_bytes + len(payload) > most:
                problem = f"job {into} is over this server's limit of {most:,} bytes of compressed input"
                raise InputError(f"{problem}; delete it, and submit less at a time")
            options = checking.options_of(reached.options)
            checking.check_news(news, reached, share_read)
            parts = checking.checked_parts(
                payload, chunk, news, reached, options, self.settings.chunk_records
            )
            judged = self.judged_here(into, chunk, parts, options) if self.dispatcher.works_on_all else None
            self.store_chunk(into, token, chunk, judged or payload, news, share_read, len(payload))

    @operation("submit")
    def pause_input(self, *, into: int, token: str, news: News, whole: int, is_complete: bool) -> None:
        writer = inputs.InputWriter(self.database, into, token)
        if self.caller:
            reached = writer.reached()
            if reached.is_complete or (news.files and reached.files >= news.files[-1][0]):
                return  # a repeat
            checking.check_news(news, reached)
        writer.pause(news, whole, is_complete=is_complete)

    @operation("submit")
    def withdraw_file(self, *, into: int, token: str, entry: int) -> None:
        inputs.InputWriter(self.database, into, token).withdraw(entry)

    @operation("submit")
    def renew_input(self, *, token: str) -> None:
        inputs.renew(self.database, token)

    @operation("submit")
    def abandon_input(self, *, token: str, cause: str) -> None:
        inputs.abandon(self.database, token, cause)

    @operation("submit")
    def end_submission(self, *, unread: dict[int, list[int]]) -> None:
        """`unread` has the interrupted jobs that held any of the files. See `recording.complete_others`."""
        if unread:
            recording.complete_others(self.database, self.submitter(), unread)
        replacement.carry_out(self.database)

    @operation("submit")
    def recall_archive(
        self, *, machine: str, origin: bytes, digest: bytes
    ) -> tuple[Archive, list[Holder]] | None:
        return archives.recall(self.database, self.submitter().at(machine), origin, digest)

    @operation("submit")
    def note_archives(self, *, machine: str, stored: list[Archive]) -> None:
        if stored:
            archives.note(self.database, self.submitter().at(machine), stored)

    @operation("submit")
    def find_keyed_job(self, *, key: str) -> tuple[int, bytes | None] | None:
        checking.check_key(key)
        return idempotency.find_stored(self.database, self.submitter().name, key)

    @operation("submit")
    def note_keyed_input(self, *, key: str, digest: bytes) -> None:
        idempotency.note_digest(self.database, self.submitter().name, key, digest)

    def judged_here(
        self, job: int, chunk: NewChunk, parts: list[Part], options: Options
    ) -> "storing.ChunkRows | None":
        """A large chunk's results, if it needs no search. SQLite's one writer then writes each game once.

        With PostgreSQL, other machines may have workers. Keys and tags are left to the worker's task.
        """
        is_plain = self.database.sqlite_file and not (options.key or options.tag)
        is_large = sum(len(segment.text) for _, segment in parts) >= WORTH_JUDGING_HERE
        if is_plain and is_large and all(estimates.is_light(segment, options) for _, segment in parts):
            with suppress(Exception):  # then the queue tries it again, and reports the cause
                games, boards, rejects = batching.read_batches(parts)
                if not boards.count:
                    return storing.ChunkRows(job, chunk.number, {"verdicts": games, "rejects": rejects})
        return None

    def store_chunk(
        self,
        job: int,
        token: str,
        chunk: NewChunk,
        content: "bytes | storing.ChunkRows",
        news: News,
        share_read: float | None,
        received: int = 0,
    ) -> None:
        writer = inputs.InputWriter(self.database, job, token, received)
        if isinstance(content, bytes):
            writer.append(chunk, content, news, share_read)
            self.dispatcher.notify(chunk.queue)
        else:
            writer.append_done(chunk, content, news, share_read)

    def _limits(self, options: Options) -> dict[str, int]:
        """The options that the service's limit on searches imposes."""
        if not self.max_nodes:
            return {}
        limits = {"max_nodes": min(options.max_nodes or self.max_nodes, self.max_nodes)}
        budget = self.budget(options.nodes)
        return limits | ({"nodes": budget} if budget < DEFAULT_NODES else {})
