"""The producer: `Client` for the queue and the queries, the command line and the HTTP service."""

from typing import TYPE_CHECKING, Any

from tictac.runtime.lazy import lazy

if TYPE_CHECKING:
    from tictac_producer.api import *  # noqa: F403


def __getattr__(name: str) -> Any:
    """The names of `api` load on first use, so that `tictac --help` does not wait for SQLAlchemy."""
    if name[0].isupper() or name == "__all__":
        return getattr(lazy("tictac_producer.api"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
