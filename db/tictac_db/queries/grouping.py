"""Counting by group over the blocks themselves."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from sqlalchemy import ColumnElement

from tictac.analysis import participants
from tictac.query.filters import Selection
from tictac.records import column_of
from tictac.records.batches import Batch, Numbers, Texts, distinct_keys
from tictac.rules import Grade, Verdict
from tictac_db.queries.scan import Source, scan

Counted = tuple[tuple[Any, ...], Sequence[int]]  # a group's stored values, and its counts


def count_verdicts(
    source: Source, selection: Selection, by: Sequence[str], only: Sequence[ColumnElement[bool]] = ()
) -> Iterator[Counted]:
    """Yield each group's count of each verdict, and then its moves, a batch at a time."""
    named = [each for name in by for each in (participants.NAMES if name == "player" else [name])]
    for batch in scan(source, selection, _columns([*named, "verdict", "length"]), only=only):
        for games in _for_each_player(batch) if "player" in by else [batch]:
            yield from _count(games, by, games["verdict"], len(Verdict), games["length"])


def count_mistakes(source: Source, selection: Selection, by: Sequence[str]) -> Iterator[Counted]:
    """Yield each group's count of each sort of mistake, in the order of the fields of `MistakeStatsRow`."""
    for batch in scan(source, selection, _columns([*by, "kind", "outcome_before", "outcome_after"])):
        swings = 5 - batch["outcome_before"] - batch["outcome_after"]
        yield from _count(batch, by, np.where(batch["kind"], 2 + batch["kind"], swings), 5)


def count_grades(source: Source, selection: Selection, by: Sequence[str]) -> Iterator[Counted]:
    """Yield each group's count of boards without a grade, and then of each grade."""
    for batch in scan(source, selection, _columns([*by, "grade"])):
        yield from _count(batch, by, batch["grade"], 1 + len(Grade))


def count_reviews(source: Source, selection: Selection) -> Iterator[Counted]:
    """Yield each player's reviewed games without an accuracy, those with one, and the sum of these."""
    accuracies = "altair_accuracy", "ezio_accuracy"
    for batch in scan(source, selection, [*participants.NAMES, *accuracies]):
        for name, stored in zip(participants.NAMES, map(batch.__getitem__, accuracies), strict=True):
            yield from _count(batch, [name], stored > 0, 2, np.maximum(stored - 1, 0))


def _columns(fields: Sequence[str]) -> list[str]:
    return list(map(column_of, fields))


def _for_each_player(games: Batch) -> Iterator[Batch]:
    """The games as Altair's, then as Ezio's where that is someone else."""
    altair, ezio = participants.players_of(games)
    yield Batch(games, player=altair)
    if (others := altair.codes != ezio.codes).any():
        yield Batch(games, player=ezio).where(others)


def _count(
    batch: Batch, by: Sequence[str], kind: Numbers, kinds: int, summed: Any = None
) -> Iterator[Counted]:
    columns = _columns(by)
    groups, examples = _group_rows(batch, columns)
    counts = np.bincount(groups * kinds + kind, minlength=len(examples) * kinds).reshape(-1, kinds)
    if summed is not None:
        counts = np.column_stack([counts, np.bincount(groups, summed).astype(np.int64)])
    order = np.argsort(examples)  # as they come in the input
    values = zip(*(batch[name][examples[order]].tolist() for name in columns), strict=True)
    return zip(values, counts[order].tolist(), strict=True)


def _group_rows(batch: Batch, columns: Sequence[str]) -> tuple[Numbers, Numbers]:
    """Number the distinct combinations of values. Return each row's number, and each number's first row."""
    groups: Numbers = np.zeros(batch.count, np.int64)
    count = 1
    for name in columns:
        column = batch[name]
        codes = column.distinct().codes if isinstance(column, Texts) else column - column.min()
        limit = int(codes.max()) + 1
        distinct, groups = distinct_keys(np.multiply(groups, limit, dtype=np.int64) + codes, count * limit)
        count = len(distinct)
    examples = np.empty(count, np.intp)
    examples[groups[::-1]] = np.arange(batch.count)[::-1]
    return groups, examples
