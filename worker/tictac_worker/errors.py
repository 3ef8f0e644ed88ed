"""What can go wrong with the broker, and with a task."""

from tictac.errors import TictacError

# What Redis or OpenSSL says, and the remedy.
_REMEDIES = {
    "maxmemory": "Free some of Redis's memory, or raise its maxmemory.",
    "read only replica": "Name the primary in TICTAC_BROKER_URL, or use Sentinel.",
    "username-password": "Correct the login, as in redis://USER:PASSWORD@HOST or redis://:PASSWORD@HOST.",
    "certificate": "Use the host name that it certifies, and name a private authority in ?ssl_ca_certs=FILE.",
}


class Hopeless(TictacError):
    """No further attempt, and no other chunk of the job, would fare better. A task fails its job with it."""


class BrokerUnavailable(TictacError):
    """Redis cannot be reached, or takes no messages just now."""

    @property
    def remedy(self) -> str:
        found = (remedy for sign, remedy in _REMEDIES.items() if sign in str(self).lower())
        return next(found, "Start Redis, or correct TICTAC_BROKER_URL.")
