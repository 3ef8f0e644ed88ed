"""Responses that several routes give: whole lists, downloads, and notices in a header."""

import json
import logging
from collections.abc import Iterator
from typing import Any, Generic, TypeVar

from anyio import CancelScope, to_thread
from fastapi import Response
from fastapi.responses import StreamingResponse
from pydantic import BaseModel, Field
from starlette.types import Receive, Scope, Send

from tictac.errors import TictacError
from tictac_producer.output.export import WRITERS, Export
from tictac_producer.web.requests.filters import DOWNLOADS, Query

AnyRecord = TypeVar("AnyRecord")

IS_HEAD = "tictac.head"  # a key of the scope, set where the guard passes HEAD off as GET
DOCUMENTED: dict[int | str, dict[str, Any]] = {200: {"content": {each.media_type: {} for each in DOWNLOADS}}}

log = logging.getLogger("tictac")


class Listed(BaseModel, Generic[AnyRecord]):
    """A list that is short enough to come whole."""

    records: list[AnyRecord] = Field(description="All that there are.")


def download(name: str, records: Any, query: Query, notices: list[str]) -> Response:
    """A query's records as a file, in the format that it asks for."""
    writer = WRITERS[query.format]
    if len(jobs := query.arguments().get("job", ())) == 1:
        name = f"job-{jobs[0]}-{name}"
    headers = {"Content-Disposition": f'attachment; filename="{name}{writer.suffix}"'}
    return _Download(writer.write(Export.of(records)), headers | notices_header(notices), writer.media_type)


def notices_header(notices: list[str]) -> dict[str, str]:
    """The header that brings the notices of a response whose body has no place for them."""
    text = json.dumps([each[:500] for each in notices]).replace("\x7f", "\\u007f")
    return {"Tictac-Notices": text} if notices else {}


class _Download(StreamingResponse):
    """A streamed file, which closes its writer as soon as the caller is gone, and writes nothing for HEAD."""

    def __init__(self, parts: Iterator[bytes], headers: dict[str, str], media_type: str) -> None:
        self._parts = (part for part in parts)
        super().__init__(self._parts, headers=headers, media_type=media_type)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope.get(IS_HEAD):
            self._parts.close()
        try:
            await super().__call__(scope, receive, send)
        except TictacError as error:
            # The status is sent already. A body that is left unfinished tells the caller of the failure.
            log.warning("a download was broken off: %s", error)
        finally:
            with CancelScope(shield=True):
                await to_thread.run_sync(self._parts.close)
