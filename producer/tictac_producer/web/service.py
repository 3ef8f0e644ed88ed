"""What the routes share: the client, the policy, and threads for slow work."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Annotated, TypeVar

from anyio import CapacityLimiter, from_thread, to_thread
from fastapi import Depends, Request

from tictac.engine.cost import DEFAULT_NODES
from tictac.engine.stopping import Stop, Stopped
from tictac.errors import InvalidOption
from tictac.rules import MIN_SIZE
from tictac_producer import Client
from tictac_producer.web.credentials import Credentials
from tictac_producer.web.policy import Policy
from tictac_producer.web.problems import Refusal

Result = TypeVar("Result")

# More than there are cores, so that a short search shares a core with a long one instead of queueing.
SEARCHES_AT_ONCE = 16
UPLOADS_AT_ONCE = 8


@dataclass
class Service:
    """Searches and uploads have threads of their own, so that neither can starve the queries."""

    client: Client
    policy: Policy
    searches: CapacityLimiter = field(default_factory=lambda: CapacityLimiter(SEARCHES_AT_ONCE))
    uploads: CapacityLimiter = field(default_factory=lambda: CapacityLimiter(UPLOADS_AT_ONCE))

    @property
    def credentials(self) -> Credentials | None:
        """None if the server has no token."""
        return Credentials(self.policy.token, self.client) if self.policy.token else None

    def budget(self, asked: int | None = None) -> int | None:
        """The nodes that a search may visit, or None for the engine's default."""
        most = self.policy.max_nodes
        if asked is not None and asked > most:
            raise InvalidOption("nodes", f"must be at most {most} on this server, not {asked}")
        return asked or (most if most < DEFAULT_NODES else None)

    async def search(self, request: Request, board: object, think: Callable[[Stop], Result]) -> Result:
        """Think until there is a result or the caller has gone. The request's body must have been read."""
        stop = Stop()
        # A 3×3 board is answered sooner than a thread can be woken.
        if isinstance(board, list) and len(board) <= MIN_SIZE:
            return think(stop)
        watcher = asyncio.create_task(_stop_when_gone(request, stop))
        try:
            return await to_thread.run_sync(think, stop, limiter=self.searches)
        except Stopped:
            raise _abandoned() from None
        finally:
            watcher.cancel()
            stop.set()


def _abandoned() -> Refusal:
    return Refusal(400, "abandoned", "body", "the connection closed before the answer")


async def _stop_when_gone(request: Request, stop: Stop) -> None:
    while (await request.receive())["type"] != "http.disconnect":
        pass
    stop.set()


async def watch_caller(request: Request) -> Callable[[int], None]:
    """A query's `on_progress`, which ends it once its caller has gone. It works in AnyIO's threads."""

    def check(_: int) -> None:
        if from_thread.run(request.is_disconnected):
            raise _abandoned()

    return check


async def service_of(request: Request) -> Service:
    service: Service = request.app.state.service
    return service


Shared = Annotated[Service, Depends(service_of)]
Watch = Annotated[Callable[[int], None], Depends(watch_caller)]
