"""The report."""

from typing import Annotated

from fastapi import APIRouter, Query, Response
from fastapi.responses import HTMLResponse

from tictac_producer.web.requests import filters
from tictac_producer.web.service import Shared, Watch

router = APIRouter(prefix="/api", tags=["Results"], dependencies=filters.NO_REPEATS)


@router.get("/report", responses={200: {"content": {"text/html": {}}}})
def report(query: Annotated[filters.ReportQuery, Query()], service: Shared, watch: Watch) -> Response:
    """One page of HTML about the selected games, as a download."""
    headers = {"Content-Disposition": 'attachment; filename="report.html"'}
    return HTMLResponse(service.client.report(**query.arguments(), on_progress=watch), headers=headers)
