"""The backend that asks the HTTP service to carry out the database backend's operations."""

from collections.abc import Callable, Iterator
from copy import copy
from functools import partial
from typing import TYPE_CHECKING, Any, cast

from tictac.errors import UnknownFilter
from tictac.query.conditions import parse_time
from tictac.query.filters import FILTERS, SINCE
from tictac.records.listings import AnyRecord, Listing, Page, RecordStream
from tictac.runtime.lazy import lazy
from tictac_db.connection.retries import retrying
from tictac_db.models import Job, JobState
from tictac_producer.backends.callbacks import OnProgress
from tictac_producer.backends.polling import poll
from tictac_producer.backends.remote import wire
from tictac_producer.backends.remote.connection import Connection
from tictac_producer.keywords import reusable
from tictac_producer.questions import QUESTIONS

if TYPE_CHECKING:
    from tictac.records.frames import Frame
    from tictac_producer.backends.remote import columns
else:
    columns = lazy("tictac_producer.backends.remote.columns")


class RemoteBackend:
    """Stands in for the database backend: calling any of its operations here runs that on the server."""

    is_remote = True
    sqlite_file = None

    def __init__(self, server: str, token: str | None, allow_http: bool) -> None:
        self.connection = Connection(server, token, allow_http)

    def __getattr__(self, name: str) -> Callable[..., Any]:
        if name.startswith("_"):  # `copy` and debuggers ask for such names, which no operation has
            raise AttributeError(name)
        return partial(self._call, name)

    def close(self) -> None:
        self.connection.close()

    def wait(self, job: int, timeout: float | None, on_progress: OnProgress) -> Job:
        """Wait for the job to end. No request stays open meanwhile, so this outlasts a restart."""
        found: Job = self.status(job=job)
        if found.state in (JobState.DONE, JobState.CANCELLED):
            return found
        patient = retrying(self)
        return poll(
            partial(patient.glance, job=job), partial(patient.warn_if_unheard, job=job), timeout, on_progress
        )

    def _call(self, name: str, /, **given: Any) -> Any:
        """Call an operation. Filters that are not set are left out, as an older server may not know them."""
        parameters = QUESTIONS[name].parameters if name in QUESTIONS else FILTERS * (name == "review")
        unset = {each.name: False if each.type is bool else None for each in parameters}
        arguments = {
            key: value
            for key, value in reusable(given).items()
            if key not in unset or (value is not None and value is not unset[key])
        }
        if SINCE.name in unset and SINCE.name in arguments:  # without a zone, it is this machine's time
            arguments[SINCE.name] = parse_time(SINCE.name, arguments[SINCE.name])
        try:
            result = self.connection.result_of(name, arguments)
        except UnknownFilter as unknown:
            if unknown.option in unset:
                raise self.connection.outdated("the server", f"the server lacks {unknown.option}") from None
            raise
        if not isinstance(result, wire.Streamed):
            return result
        if result.record not in wire.CLASSES:
            raise self.connection.outdated("this tictac", f"{name} gives a new kind of record")
        stream = _RemoteListing if result.has_pages else _RemoteStream
        return stream(self.connection, name, arguments, wire.CLASSES[result.record])


class _RemoteStream(RecordStream[AnyRecord]):
    """A query's records on the server. That keeps no state, so each method sends the whole query again."""

    def __init__(self, connection: Connection, name: str, arguments: dict[str, Any], record: Any) -> None:
        self.record_type, self._connection, self._name = record, connection, name
        self._arguments = {
            key: value if callable(value) else copy(value)  # the caller may go on to change a list
            for key, value in arguments.items()
        }

    def frames(self) -> Iterator["Frame"]:
        """Raises ServerUnavailable if the answer breaks off."""
        answer = self._connection.frames_of(self._name, self._arguments, ["frames"])
        try:
            while True:
                yield columns.unpack(self.record_type, next(answer))
        except StopIteration as end:
            self.counted = end.value

    def count(self) -> int:
        return self._ask("count") if self.counted is None else self.counted

    def warnings(self) -> list[str]:
        return list(self._ask("warnings"))

    def explain_empty(self) -> list[str]:
        return list(self._ask("explain_empty"))

    def _ask(self, *then: Any) -> Any:
        return self._connection.result_of(self._name, self._arguments, then)


class _RemoteListing(_RemoteStream[AnyRecord], Listing[AnyRecord]):
    def page(self, size: int, after: str | None = None) -> Page[AnyRecord]:
        return cast(Page[AnyRecord], self._ask("page", size, after))
