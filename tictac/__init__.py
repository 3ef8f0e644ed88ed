"""The rules of n×n noughts and crosses: the judge, the engine and the record formats."""

from tictac.errors import InvalidOption, InvalidRecord, TictacError
from tictac.judging.single import Judgement, judge
from tictac.rules import Verdict
from tictac.version import __version__

__all__ = ["InvalidOption", "InvalidRecord", "Judgement", "TictacError", "Verdict", "__version__", "judge"]
