"""Structs for compiled code, declared as classes.

Each is really a NumPy record. Numba passes that as one bare pointer, whatever arrays it holds.
"""

from typing import Annotated, Any, Protocol, get_args, get_origin

import numpy as np


class Ints(Protocol):
    """An array of integers. As a field it is `Annotated[Ints, dtype, shape]`."""

    def __getitem__(self, index: int | tuple[int, ...], /) -> int: ...
    def __setitem__(self, index: int | tuple[int, ...], value: int, /) -> None: ...
    def __len__(self) -> int: ...


def layout(struct: type) -> np.dtype[Any]:
    """The record type of a class whose fields are `int`, annotated with a dtype, or structs themselves."""
    return np.dtype([(name, _field(kind)) for name, kind in struct.__annotations__.items()], align=True)


def _field(kind: Any) -> Any:
    if get_origin(kind) is Annotated:
        _, dtype, *shape = get_args(kind)
        return dtype, tuple(shape)
    return np.int64 if kind is int else layout(kind)
