"""Making, listing and revoking tokens."""

from ipaddress import ip_address
from typing import Annotated

from anyio import to_thread
from fastapi import APIRouter, Path, Request, Response
from pydantic import BaseModel, Field

from tictac_producer import Role, TokenRecord
from tictac_producer.web.access import needs
from tictac_producer.web.problems import Refusal
from tictac_producer.web.requests.bodies import documented_json, read_model
from tictac_producer.web.requests.fields import NO_QUERY, Closed, one_of
from tictac_producer.web.responses import Listed
from tictac_producer.web.service import Service, Shared

router = APIRouter(prefix="/api/tokens", tags=["Tokens"], dependencies=NO_QUERY)


class Wanted(Closed):
    name: str = Field(description="Its holder, who will own the jobs submitted with it.", examples=["ann"])
    role: Annotated[str, one_of(Role)] = Field(description="What it may do.")
    replace: bool = Field(False, description="Take over from this name's token, jobs included.")


class Created(BaseModel):
    token: str = Field(description="It cannot be shown again.")


@router.get("")
@needs(Role.ADMIN)
def tokens(service: Shared) -> Listed[TokenRecord]:
    """The tokens' names and roles. The oldest comes first, and revoked ones are included."""
    return Listed[TokenRecord](records=service.client.tokens())


@router.post("", status_code=201, openapi_extra=documented_json(Wanted))
@needs(Role.ADMIN)
async def create_token(request: Request, response: Response, service: Shared) -> Created:
    """Make a token. From the first on, the server admits nobody without one."""
    check_first_token(request, service)
    wanted = await read_model(request, Wanted)
    response.headers["Cache-Control"] = "no-store"
    return Created(token=await to_thread.run_sync(lambda: service.client.create_token(**dict(wanted))))


@router.delete("/{name}", status_code=204, response_class=Response)
@needs(Role.ADMIN)
def revoke_token(name: Annotated[str, Path(description="Its holder.")], service: Shared) -> None:
    """End a token at once, with its sessions in the page. Its jobs stay."""
    service.client.revoke_token(name)


def check_first_token(request: Request, service: Service) -> None:
    """Refuse to make an open server's first token for another machine, which could lock the operator out."""
    if not (service.credentials.guarded or _is_local(request)):
        raise Refusal(403, "first_token", None, "the first token must be made on the server's own machine")


def _is_local(request: Request) -> bool:
    try:
        return ip_address(request.client.host if request.client else "").is_loopback
    except ValueError:  # a proxy may name its client in any way
        return False
