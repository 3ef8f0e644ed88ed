"""Conditions on records, and how ranges, comparisons and positions are written."""

import operator
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, date, datetime
from typing import Any

from tictac.errors import InvalidOption, quoted
from tictac.options import check_range
from tictac.records import TAG_PREFIX
from tictac.records.summaries import to_number

_RANGE = re.compile(r"\s*+([0-9]{0,9})\s*+(\.\.|-)?\s*+([0-9]{0,9})\s*+")
_TAG = re.compile(r"([^=]*?)([<>!]?=)(.*)|([^<>]*)([<>])(.*)", re.DOTALL)
_DATE = re.compile(r"([0-9]{4})[-./]([0-9]{2})[-./]([0-9]{2})(.*)", re.DOTALL)
_COMPARISONS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


@dataclass(frozen=True)
class Condition:
    """One test that records must pass, as `test(column, value)`, on a batch's column or one in SQL."""

    column: str
    test: Callable[[Any, Any], Any]
    value: Any  # as the column holds it
    wording: str  # as it is typed on the command line
    reads: tuple[str, ...] = ()  # set for a test of a whole batch, whose `column` is only a name

    @property
    def columns(self) -> tuple[str, ...]:
        return self.reads or (self.column,)

    def holds(self, batch: Any) -> Any:
        """Which rows of a batch meet it."""
        if self.reads:
            return self.test(batch, self.value)
        column = batch[self.column]
        return (
            column.test(self.test, self.value) if hasattr(column, "test") else self.test(column, self.value)
        )


def is_within(column: Any, bounds: tuple[int, int]) -> Any:
    return (column >= bounds[0]) & (column <= bounds[1])


def parse_range(option: str, value: object, lowest: int, highest: int) -> tuple[int, int]:
    """Both ends, included, of `7`, `5..9`, `5..` or `..9`, or of a pair in which None leaves an end open."""
    ends: Any = value
    if isinstance(value, str):
        if (
            not (found := _RANGE.fullmatch(value))
            or not (found[1] or found[3])
            or (found[3] and not found[2])
        ):
            raise InvalidOption(option, f"must be N, LOW..HIGH, LOW.. or ..HIGH, not {quoted(value)}")
        ends = [int(end) if end else None for end in (found[1], found[3] if found[2] else found[1])]
    elif isinstance(value, range) and value.step == 1:
        ends = value.start, value.stop - 1
    elif not isinstance(value, tuple | list) or len(value) != 2:
        ends = value, value
    for end in ends:
        check_range(option, end, 0, 10**9)
    if None not in ends and ends[0] > ends[1]:
        raise InvalidOption(option, f"must not end before it starts, as {quoted(value)} does")
    return min(max(ends[0] or 0, lowest), highest + 1), highest if ends[1] is None else min(ends[1], highest)


def tag_condition(text: str) -> Condition:
    """Parse NAME=VALUE, NAME!=VALUE, or a comparison such as NAME>=BOUND with a number or a date."""
    if not (found := _TAG.fullmatch(text)):
        raise InvalidOption(
            "tag", f"must be NAME=VALUE, or a comparison such as elo>=1500, not {quoted(text)}"
        )
    name, sign, value = found.groups()[:3] if found[2] else found.groups()[3:]
    if sign == "=":
        return Condition(TAG_PREFIX + name, operator.eq, value, f"--tag {text}")
    if sign == "!=":  # which holds without the tag, too
        column = TAG_PREFIX + name.strip()
        return Condition("tags", _lacks, (column, value.strip()), f"--tag {text}", (column,))
    is_a_day = len(value.strip()) == len("2026-03-02")  # so that the tags' times of day do not count
    for read in (to_number, _to_day if is_a_day else _to_time):
        if (bound := read(value)) is not None:
            return Condition(TAG_PREFIX + name.strip(), _compares, (read, sign, bound), f"--tag {text}")
    raise InvalidOption(
        "tag", f"compares only with a number or a date such as 2026-03-02, not {quoted(value)}"
    )


def parse_time(option: str, value: object) -> datetime:
    """A time with its zone, from a date, a time, or either as text. One without a zone is local."""
    with suppress(ValueError, OverflowError, OSError):
        if isinstance(value, str | date):
            return datetime.fromisoformat(str(value).strip()).astimezone(UTC)
    raise InvalidOption(option, f"must be a time such as 2026-03-02T18:00Z, or a date, not {quoted(value)}")


def _lacks(batch: Any, tag: tuple[str, str]) -> Any:
    return ~batch[tag[0]].equals(tag[1])


def _compares(text: str, comparison: tuple[Callable[[str], Any], str, Any]) -> bool:
    read, sign, bound = comparison
    return (value := read(text)) is not None and _COMPARISONS[sign](value, bound)


def _to_day(text: str) -> date | None:
    """The day as it is written, whatever its time zone."""
    return (time := _to_time(text)) and time.date()


def _to_time(text: str) -> datetime | None:
    """A time without a zone counts as UTC."""
    with suppress(ValueError):
        if found := _DATE.fullmatch(text.strip()):
            time = datetime.fromisoformat("{}-{}-{}{}".format(*found.groups()))
            return time.replace(tzinfo=time.tzinfo or UTC)
    return None
