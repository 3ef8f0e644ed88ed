"""Lines of a log in which a label touches the moves, as in `X:5,9,3` or `moves=[5, 9, 3] winner=X`."""

import re

APART = "\x1f"  # parts the cells of a line that `apart` has cut

_RUN = re.compile(r"(?<![\w.])\d{1,3}+(?P<gap>[,;] ?|[ \t-])\d{1,3}+(?:(?P=gap)\d{1,3}+(?![.:]?\d))++")
_GLUE_BEFORE = re.compile(r"""[\w"] ?[=:(\[>][ (\[]*+$""")
_GLUE_AFTER = re.compile(r"[)\]]*+(?:[=:<]|-?[^\W\d])")
_TIME = re.compile(r"\d:\d\d(?!\d)")
_GLUE = " \t,;=:()[]-"


def is_glued(line: str) -> bool:
    if not (run := _longest_run(line)) or _TIME.match(line, run.start() - 2):
        return False
    return bool(_GLUE_BEFORE.search(line[: run.start()][-40:]) or _GLUE_AFTER.match(line, run.end()))


def apart(line: str) -> str:
    """What stands before the moves, each of them, and what stands after."""
    if not (run := _longest_run(line)):
        return line
    before, after = (part.replace('"', "").strip(_GLUE) for part in (line[: run.start()], line[run.end() :]))
    return APART.join(filter(None, [before, *run[0].split(run["gap"]), after]))


def _longest_run(line: str) -> re.Match[str] | None:
    return max(_RUN.finditer(line), key=lambda run: run[0].count(run["gap"]), default=None)
