"""The application: its routes, its guard, and the work that it does in the background."""

import threading
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, nullcontext
from typing import Any

from anyio import to_thread
from fastapi import APIRouter, Depends, FastAPI

from tictac import __version__
from tictac.engine import warm_up
from tictac_producer import Client
from tictac_producer.web import openapi, problems
from tictac_producer.web.access import authorise
from tictac_producer.web.guard import Guard
from tictac_producer.web.policy import Policy
from tictac_producer.web.routes import (
    analysis,
    calls,
    engine,
    game_clients,
    jobs,
    matches,
    monitoring,
    page,
    results,
    tokens,
    uploads,
)
from tictac_producer.web.service import Service

ROUTERS = [
    routes.router
    for routes in (
        game_clients,
        engine,
        uploads,
        jobs,
        matches,
        results,
        analysis,
        calls,
        monitoring,
        tokens,
        page,
    )
]

# All applications of a process share these routes, which take half a second to prepare.
API = APIRouter(
    dependencies=[Depends(authorise)],
    responses=openapi.RESPONSES,
    generate_unique_id_function=lambda route: route.name,
)
for router in ROUTERS:
    API.include_router(router)


class Application(FastAPI):
    def openapi(self) -> dict[str, Any]:
        if not self.openapi_schema:
            openapi.complete(super().openapi(), (route for router in ROUTERS for route in router.routes))
        return super().openapi()


def create_app(client: Client, policy: Policy) -> FastAPI:
    service = Service(client, policy)

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        to_thread.current_default_thread_limiter().total_tokens = service.threads
        threading.Thread(target=warm_up, daemon=True).start()
        with nullcontext() if client.sessions.database.is_read_only() else client.working():
            yield

    app = Application(
        title="tictac",
        version=__version__,
        description=openapi.DESCRIPTION,
        lifespan=lifespan,
        dependencies=API.dependencies,
        docs_url=None,  # FastAPI's viewers load from other sites, so /docs has its own copy
        redoc_url=None,
    )
    app.state.service = service
    app.router.routes += API.routes
    app.mount("/static", page.files)
    app.add_middleware(Guard, service=service)
    problems.answer_errors(app)
    return app
