"""What a user should know about a query's result: that it counts a file twice, or why it is empty."""

import json
from dataclasses import replace
from difflib import get_close_matches

from sqlalchemy import Connection, Text, literal, or_, select

from tictac.query.filters import Selection
from tictac.records import MISTAKES, MOVES, REVIEWS
from tictac_db.ledger.editing import is_older_copy
from tictac_db.queries.chunks import in_files, in_jobs, starts_with
from tictac_db.queries.stats import count, stats
from tictac_db.queue import progress
from tictac_db.schema import files, jobs, sources
from tictac_db.sql.texts import storable

NAMES_COMPARED = 10_000

_NOUNS = {"verdicts": "games", "moves": "boards", "mistakes": "mistakes", "rejects": "rejects"}


def about_copies(connection: Connection, selection: Selection) -> list[str]:
    """Say so if the selection spans two copies of a file."""
    if len(selection.jobs) == 1:
        return []
    other = sources.alias("other")
    pairs = select(sources.c.name, other.c.job, sources.c.job).where(
        sources.c.duplicate.is_not(None),
        is_older_copy(other, sources),
        *(in_jobs(each.c.job, selection) for each in (sources, other)),
    )
    if selection.files:
        members = (
            starts_with(literal(storable(name), Text), sources.c.name + "/") for name in selection.files
        )
        pairs = pairs.where(or_(in_files(selection.files, sources.c.name), *members))
    if not (found := connection.execute(pairs.limit(50)).all()):
        return []
    name, *both = found[0]
    others = ", as are other files" if any(row.name != name for row in found) else ""
    return [
        f"{name} is stored in both job {min(both)} and job {max(both)}{others}, and this counts both copies; "
        "--job picks one, and `submit --replace` drops the older"
    ]


def about_nothing(connection: Connection, selection: Selection) -> list[str]:
    """Say why a selection has no records."""
    noun = _NOUNS[selection.kind.counter]
    chosen = select(
        jobs.c.id, jobs.c.options, jobs.c.input_complete & (jobs.c.chunks == progress.finished("chunks"))
    )
    found = connection.execute(chosen.where(in_jobs(jobs.c.id, replace(selection, since=None)))).all()
    if not found:
        return ["nothing is stored yet; `tictac submit PATH` stores games and boards"]
    where = f"job {' or '.join(map(str, selection.jobs))}" if selection.jobs else "any job"
    unfinished = [f"job {job} is not done, so there may be more" for job, _, done in found if not done][:1]
    asked = any(json.loads(options).get("review") for _, options, _ in found)
    if selection.kind is MISTAKES and not asked and not count(connection, Selection(REVIEWS, selection.jobs)):
        which = (
            f"job {selection.jobs[0]} was never" if len(selection.jobs) == 1 else "none of the jobs was ever"
        )
        return [f"{which} reviewed; `tictac review JOB` finds mistakes", *unfinished]
    if not count(connection, Selection(selection.kind, selection.jobs)):
        return [f"there are no {noun} in {where}", *unfinished]
    if not (filters := selection.each_filter()):  # as for the openings of games without moves
        return unfinished
    if alone := [wording for wording, each in filters.items() if not count(connection, each)]:
        hint = _nearest(connection, filters[alone[0]])
        return [f"no {noun} in {where} match {', and none match '.join(alone)}{hint}", *unfinished]
    return [f"no {noun} in {where} match {' and '.join(filters)} together", *unfinished]


def _nearest(connection: Connection, unmatched: Selection) -> str:
    """For a selection of one file or player that has no records: a question that offers the nearest name."""
    if unmatched.files:
        flag, typed = "--file", unmatched.files[0].strip("*")
        query = select(files.c.name).where(in_jobs(files.c.job, unmatched)).order_by(files.c.job.desc())
        names = list(connection.scalars(query.limit(NAMES_COMPARED)))
    elif unmatched.kind is not MOVES and (
        asked := next((each for each in unmatched.conditions if each.column in ("player", "opponent")), None)
    ):
        flag, typed = f"--{asked.column}", asked.value
        rows = stats(connection, Selection(jobs=unmatched.jobs), ("player",))
        names = [row.value for row in rows if row.value][:NAMES_COMPARED]
    else:
        return ""
    folded, typed = {name.casefold(): name for name in names}, typed.strip().casefold()
    within = sorted((name for name in folded if typed in name), key=len)
    near = within or get_close_matches(typed[:100], folded, 1)
    return f"; did you mean {flag} {folded[near[0]]}?" if near else ""
