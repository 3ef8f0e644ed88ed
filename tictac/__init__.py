"""The rules of n×n noughts and crosses: the judge, the engine and the record formats."""

from tictac.best_tile import best_move
from tictac.engine.answer import Answer
from tictac.errors import InvalidOption, InvalidRecord, TictacError
from tictac.judging.single import Judgement, judge
from tictac.rules import Outcome, Player, Rules, Status, Strategy, Variant, Verdict
from tictac.version import __version__

__all__ = [
    "Answer",
    "InvalidOption",
    "InvalidRecord",
    "Judgement",
    "Outcome",
    "Player",
    "Rules",
    "Status",
    "Strategy",
    "TictacError",
    "Variant",
    "Verdict",
    "__version__",
    "best_move",
    "judge",
]
