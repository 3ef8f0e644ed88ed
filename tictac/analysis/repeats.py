"""Games that repeat an earlier one, up to a rotation or a reflection."""

import numpy as np

from tictac.analysis.participants import NAMES
from tictac.analysis.positions import Hashes, game_hashes
from tictac.records.batches import Batch, Mask

_LONGEST_RUN = 1 << 22


class SeenGames:
    """Remembers games, up to symmetry, in eight bytes each. With `per_pairing`, their players too."""

    COLUMNS = ("size", "k", "variant", "length", "moves")

    def __init__(self, per_pairing: bool) -> None:
        self._names = NAMES if per_pairing else ()
        self.columns = (*self.COLUMNS, *self._names)
        self._runs: list[Hashes] = []  # each sorted

    def add(self, games: Batch) -> Mask:
        """Return which games are the first of their kind. A record without moves repeats no other."""
        hashes = game_hashes(games)
        for side in self._names:
            of_names = np.array([hash(f"{side} {name!r}") for name in (None, *games[side].values)], np.int64)
            hashes += of_names.view(np.uint64)[games[side].codes]
        hashes, firsts = np.unique(hashes, return_index=True)
        for run in self._runs:
            new = run.take(np.searchsorted(run, hashes), mode="clip") != hashes
            hashes, firsts = hashes[new], firsts[new]
        while self._runs and len(self._runs[-1]) <= min(2 * len(hashes), _LONGEST_RUN):
            hashes = np.sort(np.concatenate([self._runs.pop(), hashes]))
        self._runs += [hashes] if len(hashes) else []
        kept: Mask = games["length"] == 0
        kept[firsts] = True
        return kept
