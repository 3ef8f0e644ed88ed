"""The routes of remote clients: one for each operation of the database backend.

A request is one message, with the arguments. The answer is a stream of messages: whatever the operation tells
on its way, and then its result or its error. `tictac_producer.backends.remote.wire` has their form.
"""

import logging
from collections.abc import Callable
from contextlib import suppress
from contextvars import ContextVar
from typing import Any

from anyio import (
    BrokenResourceError,
    create_memory_object_stream,
    create_task_group,
    from_thread,
    move_on_after,
    to_thread,
)
from anyio.abc import ObjectSendStream
from fastapi import APIRouter, Request, Response
from starlette.types import Receive, Scope, Send

from tictac import TictacError, __version__
from tictac_producer.backends.database.backend import OPERATIONS
from tictac_producer.backends.database.base import Operation
from tictac_producer.backends.remote import wire
from tictac_producer.backends.remote.handler import answer
from tictac_producer.web.access import needs
from tictac_producer.web.problems import Refusal
from tictac_producer.web.requests.bodies import MAX_BODY_BYTES, read_body
from tictac_producer.web.requests.streams import body_pieces
from tictac_producer.web.routes.tokens import check_first_token
from tictac_producer.web.service import Service, Shared

router = APIRouter(prefix=wire.PATH, include_in_schema=False)

HEARTBEAT_SECONDS = 10
MAX_JSON_BYTES, MAX_INPUT_JSON_BYTES = 2**21, 2**24  # of a call's arguments, once unpacked
MAX_INPUT_BYTES = 2**26 + MAX_INPUT_JSON_BYTES  # of a call that brings the largest chunk

log = logging.getLogger("tictac")

_current_tell: ContextVar[Callable[..., None] | None] = ContextVar("tell", default=None)


def _tell_the_caller(record: logging.LogRecord) -> bool:
    """Pass an operation's warnings on to its caller, who would see them if it ran on its own machine."""
    if (tell := _current_tell.get()) and record.levelno == logging.WARNING:
        tell("warning", record.getMessage())
    return True


log.addFilter(_tell_the_caller)


class _Call(Response):
    """The answer to one call. The operation runs in a thread, at most a message ahead of the caller."""

    def __init__(self, operation: Operation, request: Request, service: Service) -> None:
        super().__init__(headers={wire.VERSION_HEADER: __version__}, media_type=wire.MEDIA_TYPE)
        del self.headers["content-length"]
        self._operation, self._request, self._service = operation, request, service
        self._is_gone: Callable[[], bool] = bool

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await send({"type": "http.response.start", "status": 200, "headers": self.raw_headers})
        self._outbox: ObjectSendStream[bytes]
        self._outbox, messages = create_memory_object_stream[bytes](1)
        async with create_task_group() as tasks:
            tasks.start_soon(self._work)
            with messages:
                while True:
                    message = _HEARTBEAT
                    with move_on_after(HEARTBEAT_SECONDS):
                        message = await anext(messages, b"")
                    await send({"type": "http.response.body", "body": message, "more_body": bool(message)})
                    if not message:
                        break

    async def _work(self) -> None:
        async with self._outbox:
            with suppress(BrokenResourceError):  # the answer has been broken off
                try:
                    await self._take_turn()
                except Exception as error:
                    await self._outbox.send(wire.pack(_failure(error)))

    async def _take_turn(self) -> None:
        """Run the operation, among the uploads if it brings much input, or the queries if it is heavy."""
        request, service = self._request, self._service
        length = request.headers.get("content-length", "")
        if self._operation.takes_input and not (length.isdigit() and int(length) <= MAX_BODY_BYTES):
            pieces = body_pieces(request, MAX_INPUT_BYTES)
            await service.upload(request, lambda: self._answer(b"".join(pieces)))
        elif self._operation.is_heavy:
            async with service.watched_turn(request, service.queries) as gone:
                self._is_gone = gone.done
                await to_thread.run_sync(self._answer, await read_body(request))
        else:
            await to_thread.run_sync(self._answer, await read_body(request))

    def _answer(self, body: bytes) -> None:
        _current_tell.set(self._tell)  # the thread has its own copy of the context
        try:
            most = MAX_INPUT_JSON_BYTES if self._operation.takes_input else MAX_JSON_BYTES
            arguments, then, *_ = wire.unpack(body, most)
            arguments, then = dict(arguments), list(then)
        except (ValueError, TypeError) as fault:
            raise Refusal(400, "bad_call", "body", f"the server cannot take this call: {fault}") from None
        backend = self._service.acting_for(self._request)._local
        answer(backend, self._operation, arguments, then, self._tell, self._check)

    def _tell(self, *message: Any) -> None:
        self._check()
        from_thread.run(self._outbox.send, wire.pack(list(message)))

    def _check(self) -> None:
        if self._is_gone():
            raise BrokenResourceError


_HEARTBEAT = wire.pack(["alive"])


def _failure(error: Exception) -> list[Any]:
    match error:
        case BrokenResourceError():
            raise error
        case Refusal():
            return ["refusal", error.status, str(error)]
        case TictacError():
            return ["error", error]
    log.error("a call failed", exc_info=error)
    return ["error", TictacError("the server failed; its log says why")]


def _add_route(operation: Operation) -> None:
    async def call(request: Request, service: Shared) -> Response:
        if (theirs := request.headers.get(wire.PROTOCOL_HEADER, "")) != str(wire.PROTOCOL):
            which = "the server" if theirs.isdecimal() and int(theirs[:9]) > wire.PROTOCOL else "this tictac"
            message = f"the server, tictac {__version__}, speaks another protocol: upgrade {which}"
            raise Refusal(426, "other_protocol", wire.PROTOCOL_HEADER, message)
        if operation.name == "create_token":
            check_first_token(request, service)
        return _Call(operation, request, service)

    router.post(f"/{operation.name}", name=f"call_{operation.name}")(needs(operation.role)(call))


for _operation in OPERATIONS.values():
    _add_route(_operation)
