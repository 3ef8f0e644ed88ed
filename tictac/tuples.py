"""Named tuples that have gained fields, and still unpack as they did."""

from typing import Any, Self


class Extended:
    """Comes before a named tuple among the bases of a class whose annotations are further fields.

    Those have defaults, and are given and read by name. Copies, `_replace`, `_asdict` and `==` keep them.
    A tuple that was given none of them is compared by its items alone.
    """

    def __new__(cls, *values: Any, **named: Any) -> Self:
        further = {name: named.pop(name) for name in cls.__annotations__ if name in named}
        self = super().__new__(cls, *values, **named)
        self.__dict__.update(further)
        return self

    def _further(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in type(self).__annotations__}

    def _asdict(self) -> dict[str, Any]:
        return {**super()._asdict(), **self._further()}  # type: ignore[misc]

    def _replace(self, **changes: Any) -> Self:
        further = {name: changes.pop(name) for name in self._further() if name in changes}
        changed: Self = super()._replace(**changes)  # type: ignore[misc]
        changed.__dict__.update(vars(self) | further)
        return changed

    __replace__ = _replace

    def __eq__(self, other: object) -> bool:
        if isinstance(other, Extended) and vars(self) and vars(other) and self._further() != other._further():
            return False
        return super().__eq__(other)

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __hash__(self) -> int:
        return super().__hash__()

    def __repr__(self) -> str:
        return f"{type(self).__name__}({', '.join(f'{k}={v!r}' for k, v in self._asdict().items())})"
