"""Breaking off a request that was let in, as an upload, a wait or a download can last for hours."""

import logging

from anyio import CancelScope, move_on_after
from anyio.lowlevel import checkpoint
from starlette.requests import Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from tictac_producer import Role
from tictac_producer.web.access import caller_of, role_of
from tictac_producer.web.problems import Refusal
from tictac_producer.web.service import Service, name_in_queues

STALL_SECONDS = 60

log = logging.getLogger("tictac")


class Watchdog:
    """Runs one request, and breaks it off if its token is revoked, or its reader stalls while others wait."""

    def __init__(self, app: ASGIApp, service: Service) -> None:
        self._app, self._service = app, service

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        self._request, self._receive, self._send = Request(scope), receive, send
        with CancelScope() as self._running:
            await self._app(scope, self._receive_part, self._send_part)

    async def _receive_part(self) -> Message:
        message = await self._receive()
        if message.get("body"):
            await self._service.credentials.confirm(caller_of(self._request))
        return message

    async def _send_part(self, message: Message) -> None:
        is_start = message["type"] == "http.response.start"
        try:
            if (is_start or message.get("body")) and not self._may_end_its_token():
                await self._service.credentials.confirm(caller_of(self._request))
        except Refusal as refusal:
            if is_start:
                await refusal.response()(self._request.scope, self._receive, self._send)
            await self._break_off("its token was revoked")
        while True:
            with move_on_after(STALL_SECONDS):
                await self._send(message)  # which waits before it writes, so that it may be repeated
                return
            if self._service.queries.is_in_the_way(name_in_queues(self._request)):
                await self._break_off("nothing was read of it while other queries waited")

    def _may_end_its_token(self) -> bool:
        """An admin who renews its own token must still get the answer, which brings the new one."""
        route = self._request.scope.get("route")
        return route is not None and role_of(route.endpoint) is Role.ADMIN

    async def _break_off(self, reason: str) -> None:
        """If the status is sent already, a body that is left unfinished tells the caller of the failure."""
        log.warning("an answer was broken off: %s", reason)
        self._running.cancel()
        await checkpoint()
