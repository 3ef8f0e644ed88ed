"""The worker package's own errors."""

from tictac.errors import TictacError


class BrokerUnavailable(TictacError):
    """The broker cannot be reached. No work is lost by that: workers replace the messages."""
