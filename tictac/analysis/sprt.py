"""The sequential probability ratio test, which says when enough games are played to tell two leads apart."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

from tictac.errors import InvalidOption, quoted

ERROR_RATE = 0.05  # of either kind
BOUND = math.log((1 - ERROR_RATE) / ERROR_RATE)
MAX_ELO = 1000

_EMPTY_COUNT = 0.001  # so that every result stays possible


@dataclass(frozen=True)
class Sprt:
    """A test of H0, that a player leads by `elo0`, against H1, that it leads by `elo1`. In logistic Elo."""

    elo0: float
    elo1: float

    @classmethod
    def parse(cls, given: Any) -> Self:
        """From `ELO0,ELO1`, or from two numbers. Raises InvalidOption."""
        try:
            low, high = map(float, given.split(",") if isinstance(given, str) else given)
        except (TypeError, ValueError):
            low = high = math.nan
        if not -MAX_ELO <= low < high <= MAX_ELO:
            problem = f"must be two leads within ±{MAX_ELO} Elo, the lower first, such as 0,10"
            raise InvalidOption("sprt", f"{problem}, not {quoted(given)}")
        return cls(low, high)

    def __str__(self) -> str:
        return f"{self.elo0:g},{self.elo1:g}"

    def llr(self, pentanomial: Sequence[int]) -> float:
        """The generalised log-likelihood ratio, given how many pairs of games scored 0, ½, 1, 1½ and 2."""
        counts = [count or _EMPTY_COUNT for count in pentanomial]
        return _log_likelihood(counts, _score(self.elo1)) - _log_likelihood(counts, _score(self.elo0))

    def normal_llr(self, score: Any, variance: Any) -> Any:
        """The ratio where not all games are paired, from their mean score and the variance of that mean."""
        low, high = _score(self.elo0), _score(self.elo1)
        return (high - low) * (2 * score - low - high) / (2 * variance)

    @staticmethod
    def decision(llr: float) -> str | None:
        """The hypothesis that the ratio accepts, or None while it lies between the bounds."""
        return "H1" if llr >= BOUND else "H0" if llr <= -BOUND else None


def _score(elo: float) -> float:
    return 1 / (1 + math.pow(10, -elo / 400))


def _log_likelihood(counts: Sequence[float], mean: float) -> float:
    """Of the counts, under the likeliest distribution with this mean, less a term that is the same for all.

    That distribution divides each frequency by 1 + tilt × (score - mean), with the tilt that fits.
    """
    terms = [(count, index / (len(counts) - 1) - mean) for index, count in enumerate(counts)]
    low, high = -1 / (1 - mean), 1 / mean
    for _ in range(48):
        tilt = (low + high) / 2
        is_too_low = sum(count * gap / (1 + tilt * gap) for count, gap in terms) > 0
        low, high = (tilt, high) if is_too_low else (low, tilt)
    return -sum(count * math.log1p(tilt * gap) for count, gap in terms)
