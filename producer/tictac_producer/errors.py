"""The producer's own errors."""

from tictac.errors import TictacError
from tictac_db.errors import DatabaseUnavailable
from tictac_db.models import Job, Role


class InputError(TictacError):
    """A path is missing, cannot be read, or holds no file."""


class Unaccepted(InputError):
    """A submission ran to its end, but some of its input is refused. `job` holds what was stored."""

    def __init__(self, message: str, job: Job) -> None:
        super().__init__(message)
        self.job = job


class InputChanged(Unaccepted):
    """A file differs from its stored copy, and so is not stored. The other files are."""


class InputForbidden(InputChanged):
    """A file is not stored, as that would change another owner's job. The other files are."""


class NothingUsable(Unaccepted):
    """An upload holds no game or board."""


class JobFailed(TictacError):
    """A job whose answers were waited for ended without them."""


class ServerUnavailable(DatabaseUnavailable):
    """The service cannot be reached, is busy, or broke its answer off. Trying again may succeed."""


class ServerRefused(TictacError):
    """The service turns the token or its role down, or is not the one that it claims to be."""


class RoleNeeded(ServerRefused):
    """The caller's role is too low for this. `role` is the least that would do."""

    def __init__(self, message: str, role: Role) -> None:
        super().__init__(message)
        self.role = role


class VersionsDiffer(ServerRefused):
    """The client or the service is too old for this. The message says which to upgrade."""
