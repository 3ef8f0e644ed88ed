"""The standings of a selection of games, with the mistakes of those that were reviewed."""

from collections import Counter
from dataclasses import replace

from sqlalchemy import Connection

from tictac.analysis import standings
from tictac.analysis.matching import is_played_by
from tictac.query.filters import Selection
from tictac.records import MISTAKES, REVIEWS
from tictac.records.summaries import PairRecord, PlayerRecord, Summary
from tictac_db.queries import grouping
from tictac_db.queries.scan import scan


def players(connection: Connection, selection: Selection) -> Summary[PlayerRecord]:
    selection = replace(selection, per_pairing=True)
    reviewed: Counter[str] = Counter()
    mistakes: Counter[str] = Counter()
    for totals, counted in (
        (reviewed, grouping.count_reviews(connection, replace(selection, kind=REVIEWS))),
        (mistakes, grouping.count_mistakes(connection, replace(selection, kind=MISTAKES), ["player"])),
    ):
        for (name,), counts in counted:
            totals[name] += sum(counts)
    rates = {name: round(mistakes[name] / games, 3) for name, games in reviewed.items()}
    found = _tournament(connection, selection).players(rates)
    if found and (name := _focus(selection)):
        found.notices.append(f"these ratings rest on the games of {name} alone")
    return found


def pairs(connection: Connection, selection: Selection) -> Summary[PairRecord]:
    return _tournament(connection, replace(selection, per_pairing=True)).pairs(_focus(selection))


def _focus(selection: Selection) -> str | None:
    """The name given with `--player`, or else with `--opponent`."""
    return next((each.value for each in selection.conditions if each.test is is_played_by), None)


def _tournament(connection: Connection, selection: Selection) -> standings.Tournament:
    return standings.Tournament(scan(connection, selection, standings.COLUMNS))
