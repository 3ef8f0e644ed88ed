"""The producer's own errors."""

from tictac.errors import TictacError


class InputError(TictacError):
    """A path is missing, cannot be read, or holds no file."""


class JobFailed(TictacError):
    """A job whose answers were waited for ended without them."""
