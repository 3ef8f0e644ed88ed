"""Two measures of agreement among records, which leave room for damaged ones."""

from collections.abc import Iterable


def most(tests: Iterable[object]) -> bool:
    """Whether more than half are true."""
    results = list(map(bool, tests))
    return 2 * sum(results) > len(results)


def nearly_all(tests: Iterable[object]) -> bool:
    """Whether nine in ten are true, which leaves room for damaged records."""
    results = list(map(bool, tests))
    return 10 * sum(results) >= 9 * len(results) > 0
