"""A selection of games as conditions on the tallies, the counts that each chunk keeps."""

from typing import Any

from sqlalchemy import ColumnElement, false, literal, or_, select

from tictac.query.filters import Selection
from tictac.rules import Verdict
from tictac_db.schema import DIMENSIONS, blocks, chunks, tallies

IN_EVERY_TALLY = {"job", "size", "verdict"}
OF_CHUNK = (tallies.c.job == chunks.c.job) & (tallies.c.chunk == chunks.c.number)

_COUNTS = [tallies.c[verdict.lower()] for verdict in Verdict]


def matching(dimension: str, selection: Selection) -> list[ColumnElement[bool]]:
    """Conditions for the tallies of one dimension that count a match, as far as that dimension can tell."""
    columns = {dimension: tallies.c.value, "size": tallies.c.size}
    tested = [each for each in selection.conditions if each.column in columns]
    return [
        tallies.c.dimension == DIMENSIONS.index(dimension),
        *(each.test(columns[each.column], each.value) for each in tested),
        or_(false(), *(_COUNTS[code] > 0 for code in _verdicts(selection))),
    ]


def counts(selection: Selection) -> list[ColumnElement[Any]]:
    """A tally's count for each verdict, 0 for those that the selection rules out, and then their moves."""
    wanted = _verdicts(selection)
    moves = sum((tallies.c[f"{_COUNTS[code].name}_moves"] for code in wanted), literal(0))
    return [*(count if code in wanted else literal(0) for code, count in enumerate(_COUNTS)), moves]


def chunk_conditions(selection: Selection) -> list[ColumnElement[bool]]:
    """Conditions on `chunks` that hold where the tallies do not rule a match out."""
    tested = {each.column for each in selection.conditions}
    dimensions = tested.intersection(DIMENSIONS) or ({"size"} if "verdict" in tested else set())
    conditions: list[ColumnElement[bool]] = [
        select(tallies.c.value).where(OF_CHUNK, *matching(dimension, selection)).correlate(chunks).exists()
        for dimension in sorted(dimensions)
    ]
    return [*conditions, _holds_claims()] if "disputed" in tested else conditions


def _holds_claims() -> ColumnElement[bool]:
    """Whether any game of a chunk claims a result. Most large inputs have none, and need not be decoded."""
    games = blocks["verdicts"]
    has_claims = (games.c.claimed > 0) | games.c.claimed_offsets.is_not(None)
    of_chunk = games.c.job == chunks.c.job, games.c.chunk == chunks.c.number
    return select(games.c.job).where(*of_chunk, has_claims).correlate(chunks).exists()


def _verdicts(selection: Selection) -> list[int]:
    tested = [each for each in selection.conditions if each.column == "verdict"]
    return [code for code in range(len(Verdict)) if all(each.test(code, each.value) for each in tested)]
