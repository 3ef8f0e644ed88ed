"""The application: its routes, its guard, and the work that it does in the background."""

import threading
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

from fastapi import FastAPI

from tictac import __version__
from tictac.engine import warm_up
from tictac_producer import Client
from tictac_producer.web import problems
from tictac_producer.web.guard import Guard
from tictac_producer.web.head import HeadAsGet
from tictac_producer.web.policy import Policy
from tictac_producer.web.routes import (
    analysis,
    engine,
    game_clients,
    jobs,
    operations,
    page,
    results,
    uploads,
)
from tictac_producer.web.service import Service

DESCRIPTION = (
    "Judge games of n×n noughts and crosses, find best tiles, upload archives and query their results. "
    "Where the server has a token, send it as `Authorization: Bearer TOKEN`."
)


class Application(FastAPI):
    def openapi(self) -> dict[str, Any]:
        """FastAPI cannot see the token, which the guard checks, and would sum a route up by its name."""
        document = super().openapi()
        document["components"]["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}
        document["security"] = [{"token": []}] if self.state.service.policy.token else []
        for operation in (each for methods in document["paths"].values() for each in methods.values()):
            operation["summary"] = operation.get("description", "").partition(". ")[0].removesuffix(".")
        return document


def create_app(client: Client, policy: Policy) -> FastAPI:
    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        threading.Thread(target=warm_up, daemon=True).start()
        with client.working():
            yield

    app = Application(
        title="tictac",
        version=__version__,
        description=DESCRIPTION,
        lifespan=lifespan,
        responses={"4XX": {"model": problems.Problem}, 503: {"model": problems.Problem}},
        generate_unique_id_function=lambda route: route.name,
        docs_url=None,  # FastAPI's viewers load from other sites, so /docs has its own copy
        redoc_url=None,
    )
    app.state.service = Service(client, policy)
    for routes in (game_clients, engine, uploads, jobs, results, analysis, operations, page):
        app.include_router(routes.router)
    app.mount("/static", page.files)
    app.add_middleware(Guard, service=app.state.service)
    app.add_middleware(HeadAsGet)
    problems.answer_errors(app)
    return app
