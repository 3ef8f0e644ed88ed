"""Structs, pointers, vectors and bit operations for compiled code.

A struct is declared as a class, and is really a NumPy record. Numba passes that as one bare pointer,
whatever arrays it holds.
"""

import ctypes
from collections.abc import Callable
from functools import cache
from typing import Annotated, Any, Protocol, TypeVar, cast, get_args, get_origin

import numba
import numpy as np
from llvmlite import ir
from numba.core import cgutils
from numba.extending import intrinsic
from numpy.typing import NDArray

CACHE_LINE = 64  # bytes

Struct = TypeVar("Struct")
VectorSum = Callable[[int, int, tuple[int, ...], tuple[int, ...]], None]


class Ints(Protocol):
    """An array of integers. As a field it is `Annotated[Ints, dtype, shape]`."""

    def __getitem__(self, index: int | tuple[int, ...], /) -> int: ...
    def __setitem__(self, index: int | tuple[int, ...], value: int, /) -> None: ...
    def __len__(self) -> int: ...


@cache
def layout(struct: type) -> np.dtype[Any]:
    """The record type of a class whose fields are `int`, annotated with a dtype, or structs themselves.

    A field that could fill a cache line starts on one, so that no row of it straddles two needlessly.
    """
    fields, end = {}, 0
    for name, annotation in struct.__annotations__.items():
        kind = np.dtype(_field(annotation))
        start = end + -end % (CACHE_LINE if kind.itemsize >= CACHE_LINE else kind.alignment)
        fields[name], end = (kind, start), start + kind.itemsize
    record: np.dtype[Any] = np.dtype(cast(Any, fields), align=True)
    return record


def _field(kind: Any) -> Any:
    if get_origin(kind) is Annotated:
        _, dtype, *shape = get_args(kind)
        return dtype, tuple(shape)
    return np.int64 if kind is int else layout(kind)


def allocate(struct: type, scratch: int = 0) -> Any:
    """A struct of zeros, but for `scratch` bytes at its end. Python reads its fields by subscript."""
    kind = layout(struct)
    memory = aligned_bytes(kind.itemsize, np.empty if scratch else np.zeros)
    memory[: -scratch or 0] = 0
    return np.ndarray(1, kind, memory)[0]


def aligned_bytes(count: int, new: Callable[..., Any] = np.zeros) -> NDArray[np.uint8]:
    """Memory that starts on a cache line."""
    memory = new(count + CACHE_LINE, np.uint8)
    # Through a memoryview, or NumPy would make the whole of that memory the `base` of every view.
    return np.frombuffer(memory.data, np.uint8, count, -address_of(memory) % CACHE_LINE)


def address_of(memory: NDArray[Any] | np.void) -> int:
    """Where an array or an allocated struct lies. The caller must keep it alive while that is in use."""
    array: Any = memory if isinstance(memory, np.ndarray) else memory.base
    return ctypes.addressof(ctypes.c_char.from_buffer(array.base if array.dtype.names else array))


def words_of(struct: np.void) -> memoryview:
    """An allocated struct as 64-bit words, which Python reads much sooner than fields."""
    array: Any = struct.base
    return memoryview(array.base).cast("q")


def word_of(struct: type, *path: str) -> int:
    """Where among those words a field starts. A path leads through the structs within."""
    kind, offset = layout(struct), 0
    for name in path:
        kind, start = cast(Any, kind.fields)[name]
        offset += start
    return offset // 8


def pointer_to(struct: type[Struct]) -> Callable[[int], Struct]:
    """A function by which compiled code reaches the struct at an address."""
    record = numba.from_dtype(layout(cast(type, struct)))

    def typed(_context: Any, _address: Any) -> Any:
        def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
            return builder.inttoptr(arguments[0], context.get_value_type(record))

        return record(numba.int64), generate

    return cast(Callable[[int], Struct], intrinsic(typed))


def _bit_operation(emit: Callable[[Any, Any, Any], Any]) -> Callable[[int], int]:
    def typed(_context: Any, _bits: Any) -> Any:
        def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
            return emit(builder, arguments[0], context.get_constant(numba.boolean, False))

        return numba.int64(numba.int64), generate

    return cast(Callable[[int], int], intrinsic(typed))


popcount = _bit_operation(lambda builder, bits, _: builder.ctpop(bits))
lowest_bit = _bit_operation(lambda builder, bits, zero_is_undefined: builder.cttz(bits, zero_is_undefined))


def _address_of_struct(_context: Any, struct: Any) -> Any:
    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return builder.ptrtoint(arguments[0], context.get_value_type(numba.int64))

    return numba.int64(struct), generate


struct_address = cast(Callable[[Any], int], intrinsic(_address_of_struct))


def _prefetch(_context: Any, _address: Any) -> Any:
    def generate(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        pointer, flag = builder.inttoptr(arguments[0], cgutils.voidptr_t), ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [pointer.type, flag, flag, flag])
        fetch = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(fetch, [pointer, flag(0), flag(3), flag(1)])  # to be read, into every cache, as data

    return numba.void(numba.int64), generate


prefetch = cast(Callable[[int], None], intrinsic(_prefetch))


def vector_sum(width: int) -> VectorSum:
    """A function of addresses that sets `target` to `source`, with the vectors `plus` and without `minus`.

    The first two have so many numbers of 32 bits, and the others of 16. Numba would add them one by one.
    """
    wide, narrow = (ir.VectorType(ir.IntType(bits), width) for bits in (32, 16))

    def typed(_context: Any, _target: Any, _source: Any, plus: Any, minus: Any) -> Any:
        def generate(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
            def load(address: Any, kind: Any) -> Any:
                return builder.load(builder.inttoptr(address, kind.as_pointer()), align=2)

            target, source, *terms = arguments
            total = load(source, wide)
            for combine, addresses in zip((builder.add, builder.sub), terms, strict=True):
                for address in cgutils.unpack_tuple(builder, addresses):
                    total = combine(total, builder.sext(load(address, narrow), wide))
            builder.store(total, builder.inttoptr(target, wide.as_pointer()), align=2)

        return numba.void(numba.int64, numba.int64, plus, minus), generate

    return cast(VectorSum, intrinsic(typed))
