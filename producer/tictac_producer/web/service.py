"""What the routes share: the client, the policy, the credentials, and turns at heavy work."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from typing import Annotated, TypeVar

from anyio import to_thread
from fastapi import Depends, Request

from tictac.engine.stopping import Stop, Stopped
from tictac.rules import MIN_SIZE
from tictac_producer import Client
from tictac_producer.web.access import caller_of
from tictac_producer.web.credentials import Credentials
from tictac_producer.web.policy import Policy
from tictac_producer.web.problems import Refusal
from tictac_producer.web.requests.bodies import read_body
from tictac_producer.web.turns import Turns

Result = TypeVar("Result")

# More than there are cores, so that short work shares a core with long work instead of queueing.
SEARCHES = UPLOADS = 16
LIGHT_THREADS = 32  # for the requests that need no turn


class Service:
    """One server's state. Queries, searches and uploads have separate turns, so none starves another."""

    def __init__(self, client: Client, policy: Policy) -> None:
        self.client, self.policy = client, policy
        self.credentials = Credentials(client, policy.token)
        self.queries = Turns("queries", policy.max_queries)
        self._searches = Turns("searches", SEARCHES)
        self._uploads = Turns("uploads", UPLOADS)
        self.turns = [self.queries, self._searches, self._uploads]
        self.threads = LIGHT_THREADS + sum(each.places for each in self.turns)

    def acting_for(self, request: Request) -> Client:
        """A client with the caller's rights, and the server's limits."""
        return self.client.acting_for(caller_of(request), self.policy.max_nodes, self.policy.max_upload_bytes)

    async def search(self, request: Request, board: object, think: Callable[[Stop], Result]) -> Result:
        """Call `think` in a thread, in the caller's turn. Its `Stop` is set if the caller hangs up."""
        stop = Stop()
        # A 3×3 board is answered sooner than a thread can be woken.
        if isinstance(board, list) and len(board) <= MIN_SIZE:
            return think(stop)
        async with self.watched_turn(request, self._searches) as gone:
            gone.add_done_callback(lambda _: stop.set())
            try:
                return await to_thread.run_sync(think, stop)
            except Stopped:
                raise _abandoned() from None

    async def upload(self, request: Request, receive: Callable[[], Result]) -> Result:
        """Call `receive` in a thread, in the caller's turn. Until then, the body stays in the socket."""
        async with self._turn(request, self._uploads):
            return await to_thread.run_sync(receive)

    @asynccontextmanager
    async def watched_turn(self, request: Request, turns: Turns) -> AsyncIterator[asyncio.Task[None]]:
        """Read a small body, and wait for a turn. Gives a task that ends when the caller hangs up."""
        await read_body(request)
        gone = asyncio.create_task(_until_gone(request))
        try:
            async with self._turn(request, turns, gone):
                yield gone
        finally:
            gone.cancel()

    @asynccontextmanager
    async def _turn(self, request: Request, turns: Turns, *ends: asyncio.Task[None]) -> AsyncIterator[None]:
        with turns.queued(name_in_queues(request)) as turn:
            if not turn.done():
                await asyncio.wait([turn, *ends], return_when=asyncio.FIRST_COMPLETED)
                if any(each.done() for each in ends):
                    raise _abandoned()
                await self.credentials.confirm(caller_of(request))
            yield


def name_in_queues(request: Request) -> str:
    """What `Turns` knows a caller by: its token's name or else, with a space as no name has, its address."""
    return caller_of(request).name or f"at {request.client and request.client.host}"


def _abandoned() -> Refusal:
    return Refusal(400, "abandoned", "body", "the connection closed before the answer")


async def _until_gone(request: Request) -> None:
    while (await request.receive())["type"] != "http.disconnect":
        pass


async def service_of(request: Request) -> Service:
    service: Service = request.app.state.service
    return service


async def _acting(request: Request) -> Client:
    return (await service_of(request)).acting_for(request)


async def _query_turn(request: Request) -> AsyncIterator[Callable[[int], None]]:
    service = await service_of(request)
    async with service.watched_turn(request, service.queries) as gone:

        def check(_: int) -> None:
            if gone.done():
                raise _abandoned()

        yield check


# A route takes these as parameters.
Shared = Annotated[Service, Depends(service_of)]
Acting = Annotated[Client, Depends(_acting)]  # every route that changes a job goes through it
# A query's `on_progress`, which ends it once its caller has gone. A route that takes it waits for a turn
# among the queries, and keeps that until its whole answer is sent.
Watch = Annotated[Callable[[int], None], Depends(_query_turn)]
