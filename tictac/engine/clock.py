"""How long a player with a clock thinks about a move."""

from tictac.options import MAX_SECONDS

_SHARE_OF_A_TURN = 0.95
_MOVES_TO_PLAN_FOR = 20  # a move gets this share of the time that is left
_SHORTEST = 0.001


def move_seconds(turn: float, left: float, delay: float = 0.0) -> float:
    """Given the seconds allowed for this move and for all, which may be infinite.

    `delay` is how long an answer may take to reach whoever holds the clock.
    """
    seconds = min(_SHARE_OF_A_TURN * turn, left / _MOVES_TO_PLAN_FOR) - delay
    return min(max(seconds, _SHORTEST), MAX_SECONDS)
