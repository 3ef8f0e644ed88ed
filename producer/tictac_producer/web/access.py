"""Who is calling, and the role that each route needs."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

from fastapi import Request

from tictac_producer import Job, Role
from tictac_producer.web.problems import Refusal

Endpoint = TypeVar("Endpoint", bound=Callable[..., Any])

CALLER = "tictac.caller"  # a key of the scope, which the guard fills in


@dataclass(frozen=True)
class Caller:
    """Only the holder of a stored token has a name and a digest."""

    role: Role
    name: str | None = None
    digest: bytes | None = None

    @property
    def is_admin(self) -> bool:
        return self.role is Role.ADMIN

    def require(self, role: Role) -> None:
        if not self.role.includes(role):
            raise _forbidden(role, f"this needs the role {role}, and {self.name} has the role {self.role}")

    def require_own(self, job: Job) -> None:
        """Refuse a change to another's job, unless the caller is an admin."""
        if not self.is_admin and job.owner != self.name:
            whose = f"belongs to {job.owner}" if job.owner else "has no owner"
            raise _forbidden(Role.ADMIN, f"job {job.job} {whose}, so changing it needs the role admin")


def _forbidden(role: Role, message: str) -> Refusal:
    return Refusal(403, "forbidden", "Authorization", message, role=role)


def needs(role: Role | None) -> Callable[[Endpoint], Endpoint]:
    """Declare the least role that may call a route. None is for those that the guard lets strangers reach."""

    def declare(endpoint: Endpoint) -> Endpoint:
        endpoint.role = role  # type: ignore[attr-defined]
        return endpoint

    return declare


def role_of(endpoint: Callable[..., Any]) -> Role | None:
    """A route that declares nothing is for admins."""
    return getattr(endpoint, "role", Role.ADMIN)


def caller_of(request: Request) -> Caller:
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
