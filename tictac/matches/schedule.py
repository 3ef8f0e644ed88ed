"""The order of a match's games, and what follows from their scores in that order.

Games come in pairs: one opening, played from each side. In a round each two bots play a pair, all from
the same opening. All is counted from 0, and depends on the settings alone, never on who plays it or when.
"""

from collections.abc import Sequence
from hashlib import blake2b
from typing import NamedTuple

from tictac.analysis.sprt import Sprt
from tictac.matches.settings import Match

UNPLAYED = 255  # in a match's scores, which otherwise hold the first bot's half points in each pair

Opening = Sequence[int]  # its sectors


class Pair(NamedTuple):
    number: int
    round: int
    bots: Sequence[str]  # the first begins the first game
    opening: Opening | None  # None if it is to be drawn from the seed


def pairs_of(match: Match, numbers: range, book: Sequence[Opening]) -> list[Pair]:
    """Some pairs of the schedule. A book's openings are played in its order, and again if they run out."""
    pairings, pairs = match.pairings, []
    for number in numbers:
        its_round, place = divmod(number, len(pairings))
        pairs.append(Pair(number, its_round, pairings[place], book[its_round % len(book)] if book else None))
    return pairs


def seed_of(*parts: int | str) -> int:
    """A seed of 32 bits that is the same on every machine."""
    return int.from_bytes(blake2b(repr(parts).encode(), digest_size=4).digest())


def settled(scores: bytes) -> int:
    """How many pairs are played before the first that is not."""
    return scores.index(UNPLAYED) if UNPLAYED in scores else len(scores)


def pentanomial(scores: bytes) -> list[int]:
    return [scores.count(half_points) for half_points in range(5)]


def deciding_length(test: Sprt, scores: bytes, undecided: int) -> int | None:
    """After how many pairs the test first decides, given that it does not within the first `undecided`."""
    counts = pentanomial(scores[:undecided])
    for number in range(undecided, settled(scores)):
        counts[scores[number]] += 1
        if test.decision(test.llr(counts)):
            return number + 1
    return None
