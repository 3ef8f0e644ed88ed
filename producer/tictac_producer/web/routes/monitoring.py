"""For whoever runs the service: workers, queues, limits, health and metrics."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from anyio import to_thread
from fastapi import APIRouter, Response
from prometheus_client import generate_latest
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector
from pydantic import BaseModel, Field

from tictac import __version__
from tictac.formats.notation.aliases import FIELDS
from tictac.formats.sniff.registry import LAYOUTS
from tictac_producer import Client, QueueRecord, Role, WorkerRecord
from tictac_producer.web.access import needs
from tictac_producer.web.guard import HEALTH
from tictac_producer.web.requests.fields import NO_QUERY
from tictac_producer.web.responses import Listed
from tictac_producer.web.service import Shared

router = APIRouter(tags=["Operations"])


class About(BaseModel):
    version: str = Field(description="tictac's version.")
    embedded: bool = Field(description="Whether the server works off the jobs itself, with no broker.")
    max_upload_bytes: int = Field(description="The largest upload that it takes.")
    max_nodes: int = Field(description="The largest search budget that it takes.")
    layouts: list[str] = Field(description="What an upload's `layout` may be.")
    fields: list[str] = Field(description="What an upload's `column` may name.")


class Health(BaseModel):
    status: Literal["ok"] = Field(description="Always `ok`.")


@dataclass
class Metrics(Collector):
    """The gauges of `/metrics`. All but `requests` are read from the database."""

    client: Client
    requests: GaugeMetricFamily

    def collect(self) -> Iterator[GaugeMetricFamily]:
        chunks = GaugeMetricFamily("tictac_chunks", "Unfinished chunks.", labels=["queue", "state"])
        oldest = GaugeMetricFamily(
            "tictac_oldest_waiting_seconds", "Age of the oldest waiting chunk.", labels=["queue"]
        )
        workers = GaugeMetricFamily("tictac_workers", "Live workers that serve the queue.", labels=["queue"])
        for queue in self.client.queues():
            for state in ("waiting", "running", "parked"):
                chunks.add_metric([queue.queue, state], getattr(queue, state))
            oldest.add_metric([queue.queue], queue.oldest_waiting_seconds or 0)
            workers.add_metric([queue.queue], queue.workers)
        totals = self.client.totals()
        results = GaugeMetricFamily("tictac_results", "Stored records.", labels=["kind"])
        for kind in ("verdicts", "moves", "mistakes", "rejects"):
            results.add_metric([kind], getattr(totals, kind))
        failures = GaugeMetricFamily(
            "tictac_failed_attempts", "Failed tries at chunks.", totals.failed_attempts
        )
        yield from (chunks, oldest, workers, results, failures, self.requests)


@router.get("/api/workers", dependencies=NO_QUERY)
@needs(Role.READ)
def workers(service: Shared) -> Listed[WorkerRecord]:
    """The live workers, and what each is doing."""
    return Listed[WorkerRecord](records=service.client.workers())


@router.get("/api/queues", dependencies=NO_QUERY)
@needs(Role.READ)
def queues(service: Shared) -> Listed[QueueRecord]:
    """How many chunks wait in each queue, and for how long. The queues are in order of priority."""
    return Listed[QueueRecord](records=service.client.queues())


@router.get("/api/about", dependencies=NO_QUERY)
@needs(Role.READ)
async def about(service: Shared) -> About:
    """The server's version and limits."""
    return About(
        version=__version__,
        embedded=service.client.embedded,
        max_upload_bytes=service.policy.max_upload_bytes,
        max_nodes=service.policy.max_nodes,
        layouts=list(LAYOUTS),
        fields=list(FIELDS),
    )


@router.get(HEALTH)
@needs(None)
async def health(service: Shared) -> Health:
    """200 while the database answers. It never needs a token."""
    await service.credentials.refresh()  # one small query, in no thread that other requests can occupy
    return Health(status="ok")


@router.get("/metrics", response_class=Response, responses={200: {"content": {"text/plain": {}}}})
@needs(Role.READ)
async def metrics(service: Shared) -> Response:
    """Backlog, workers, results, failures and heavy requests, for Prometheus."""
    requests = GaugeMetricFamily(
        "tictac_requests", "Heavy requests at this server.", labels=["kind", "state"]
    )
    for turns in service.turns:
        requests.add_metric([turns.work, "working"], turns.working)
        requests.add_metric([turns.work, "waiting"], turns.waiting)
    text = await to_thread.run_sync(generate_latest, Metrics(service.client, requests))
    return Response(text, media_type="text/plain; version=0.0.4")
