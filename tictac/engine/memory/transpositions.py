"""The transposition table. A full bucket gives up its shallowest entry, so deep results stay."""

from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray

from tictac.engine.memory.structs import address_of, aligned_bytes, layout, pointer_to, prefetch
from tictac.runtime.jit import internal

MAX_BITS = 22  # 64 MB
UPPER, LOWER, EXACT = 1, 2, 3  # what an entry's value is; an exact one is both bounds
FOREVER = 30_000  # the depth of a result that no deeper search could change

_BUCKET = 4  # entries, which fill one cache line


class TableEntry:
    key: int
    value: Annotated[int, np.int16]
    depth: Annotated[int, np.int16]
    cell: Annotated[int, np.int16]
    bound: Annotated[int, np.int8]  # 0 while unused
    age: Annotated[int, np.int8]


class Table:
    start: int  # the address of the first bucket
    mask: int  # the number of buckets, less one
    age: int  # entries of another age are replaced first


_entry_at = pointer_to(TableEntry)
_ENTRY_BYTES = layout(TableEntry).itemsize
_BUCKET_BYTES = _BUCKET * _ENTRY_BYTES


def attach(table: Any, blanks: int, nodes: int) -> NDArray[np.uint8]:
    """Give a Table no more room than a search could use. The caller keeps the returned memory alive."""
    bits = max(min(blanks + 2, nodes.bit_length() - 2, MAX_BITS), 8)
    memory = aligned_bytes(_ENTRY_BYTES << bits)
    table["start"] = address_of(memory)
    table["mask"] = (1 << bits) // _BUCKET - 1
    return memory


@internal
def expect(table: Table, key: int) -> None:
    """Start to fetch a key's bucket from memory, so that `probe` will not have to wait for it."""
    prefetch(table.start + (key & table.mask) * _BUCKET_BYTES)


@internal
def probe(table: Table, key: int) -> TableEntry:
    """The entry that has this key, or else the one that it would replace."""
    bucket = table.start + (key & table.mask) * _BUCKET_BYTES
    victim, lowest = bucket, 4 * FOREVER
    for address in range(bucket, bucket + _BUCKET_BYTES, _ENTRY_BYTES):
        entry = _entry_at(address)
        if entry.key == key:
            return entry
        worth = entry.depth + FOREVER * (entry.bound != 0) + FOREVER * (entry.age == table.age)
        if worth < lowest:
            victim, lowest = address, worth
    return _entry_at(victim)


@internal
def store(table: Table, key: int, value: int, depth: int, bound: int, cell: int) -> None:
    entry = probe(table, key)
    entry.key, entry.value, entry.depth = key, value, depth
    entry.bound, entry.cell, entry.age = bound, cell, table.age


@internal
def bound_of(value: int, alpha: int, beta: int) -> int:
    return UPPER if value <= alpha else LOWER if value >= beta else EXACT


@internal
def cuts_off(entry: TableEntry, alpha: int, beta: int) -> bool:
    """Whether the entry's value, if it is deep enough, answers a search with this window."""
    needed = bound_of(entry.value, alpha, beta)
    return entry.bound & needed == needed
