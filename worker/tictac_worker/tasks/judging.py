"""Judging submitted input: verdicts for its games, and best tiles for its boards."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, NamedTuple

from tictac.chunks import codec
from tictac.engine.caching import Cache
from tictac.engine.stopping import Stop
from tictac.options import Options
from tictac.runtime.lazy import lazy
from tictac_db.connection.database import Database
from tictac_db.queue.leases import Claim
from tictac_db.results import storing
from tictac_worker import computing

if TYPE_CHECKING:
    from tictac_db.results import keys
    from tictac_worker import identifying
else:
    keys = lazy("tictac_db.results.keys")
    identifying = lazy("tictac_worker.identifying")


class Keyed(NamedTuple):
    """The results of a job with `--key`. Only the transaction can tell which of them become rows."""

    name: str
    results: storing.Results
    identities: "list[keys.Identity]"


def compute(
    claim: Claim, payload: bytes, options: Options, stop: Stop, cache: Cache
) -> storing.ChunkRows | Keyed:
    computed = computing.compute(codec.unpack(payload), options, stop, cache)
    if options.key:
        return Keyed(options.key, *identifying.identify(computed, options.key, options.tags))
    return storing.ChunkRows(claim.job, claim.number, computed)


def store(database: Database, claim: Claim, computed: storing.ChunkRows | Keyed) -> Mapping[str, int]:
    if isinstance(computed, Keyed):
        return keys.store(database, claim, *computed)
    storing.store(database, claim, computed)
    return computed.counts
