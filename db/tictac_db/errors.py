"""What can go wrong with the database or with what was asked of it."""

from tictac.errors import TictacError


class DatabaseUnavailable(TictacError):
    """The database cannot be reached or cannot work just now. Trying again later may succeed."""


class DatabaseFull(DatabaseUnavailable):
    """The database's disk takes no more."""


class DatabaseRefused(TictacError):
    """The database cannot be used as it is, and waiting will not help. It was left as it was."""

    def __init__(self, problem: str, remedy: str | None = None) -> None:
        super().__init__(f"{problem}; {remedy}" if remedy else problem)
        self.problem, self.remedy = problem, remedy


class AccessDenied(DatabaseRefused):
    """This user or role lacks the right to do that to the database."""


class NotFound(TictacError, LookupError):
    """No such job or record is stored."""


class ResultsChanged(TictacError):
    """Records were taken out during a listing, as when a job is deleted or a file replaced. Ask again."""


class JobNotReady(TictacError):
    """The job has games that are not judged yet."""


class KeyInUse(TictacError):
    """Input with the same idempotency key is still arriving."""


class JobTakenAway(TictacError):
    """The job was cancelled, deleted or adopted by another producer while its input was being stored."""
