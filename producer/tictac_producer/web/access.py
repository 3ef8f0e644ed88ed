"""Who is calling, and the role that each route needs."""

from collections.abc import Callable
from typing import Any, TypeVar

from fastapi import Request

from tictac_producer import Caller, Role
from tictac_producer.errors import RoleNeeded
from tictac_producer.web.problems import Refusal

Endpoint = TypeVar("Endpoint", bound=Callable[..., Any])

CALLER = "tictac.caller"  # a key of the scope, which the guard fills in


def needs(role: Role | None) -> Callable[[Endpoint], Endpoint]:
    """Declare the least role that may call a route. None is for those that the guard lets strangers reach."""

    def declare(endpoint: Endpoint) -> Endpoint:
        endpoint.role = role  # type: ignore[attr-defined]
        return endpoint

    return declare


def role_of(endpoint: Callable[..., Any]) -> Role | None:
    """The role that a route needs. One that declares none is for admins."""
    return getattr(endpoint, "role", Role.ADMIN)


async def authorise(request: Request) -> None:
    """A dependency of every route, which holds the caller to what the route declares with `needs`."""
    if role := role_of(request.scope["route"].endpoint):
        caller = caller_of(request)
        if not caller.role.includes(role):
            raise RoleNeeded(
                f"this needs the role {role}, and {caller.name} has the role {caller.role}", role
            )


def caller_of(request: Request) -> Caller:
    """Whom the guard has let in. Raises Refusal for a stranger."""
    caller: Caller | None = request.scope.get(CALLER)
    if caller is None:
        raise unauthorized()
    return caller


def unauthorized(has_token: bool = False) -> Refusal:
    advice = "set TICTAC_API_TOKEN, or send `Authorization: Bearer TOKEN`"
    if has_token:
        advice = "this one is mistyped or revoked, so ask an admin for a new one"
    message = f"this server needs a valid token: {advice}"
    return Refusal(401, "unauthorized", "Authorization", message)
