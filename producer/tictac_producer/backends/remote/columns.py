"""A frame as one Arrow record batch in IPC form, and back.

The reading end goes straight to the batch's buffers, as Arrow's own conversions would load pandas.
"""

from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from tictac.records import Field, arrow, fields_of
from tictac.records.batches import Batch, Lists, Tags, Texts
from tictac.records.frames import Frame, Nullable
from tictac_producer.backends.remote import wire

_WRITING = pa.ipc.IpcWriteOptions(compression=pa.Codec("zstd", 1), use_threads=False)
_READING = pa.ipc.IpcReadOptions(use_threads=False)
_FORM = b"form"  # in a field's metadata: the class of the column that it came from


def pack(record: Any, frame: Frame) -> bytes:
    declared = fields_of(record)
    arrays = [_array(column, declared[name]) for name, column in Batch(frame).compact().items()]
    schema = pa.schema(
        pa.field(name, array.type, metadata={_FORM: type(frame[name]).__name__})
        for name, array in zip(frame, arrays, strict=True)
    )
    with pa.ipc.new_stream(written := pa.BufferOutputStream(), schema, options=_WRITING) as writer:
        writer.write_batch(pa.record_batch(arrays, schema=schema))
    return bytes(written.getvalue())


def unpack(record: Any, packed: bytes) -> Frame:
    """A frame with the fields of this version's record. One that the batch lacks gets its default."""
    batch = pa.ipc.open_stream(packed, options=_READING).read_next_batch()
    forms = {field.name: field.metadata[_FORM].decode() for field in batch.schema}
    return {
        name: _column(batch[name], forms[name], field)
        if name in forms
        else [wire.defaults_of(record)[name]() for _ in range(batch.num_rows)]
        for name, field in fields_of(record).items()
    }


def _array(column: Any, field: Field) -> pa.Array:
    match column:
        case Texts():
            words = pa.array([None, *map(str, column.values)], pa.string())
            return pa.DictionaryArray.from_arrays(_narrow(column.codes), words, safe=False)
        case Lists():
            return pa.ListArray.from_arrays(column.offsets.astype(np.int32), _narrow(column.items))
        case Tags():
            pairs = [_array(column.names, field), _array(column.values, field)]
            named = pa.StructArray.from_arrays(pairs, ["name", "value"])
            return pa.ListArray.from_arrays(column.offsets.astype(np.int32), named)
        case Nullable():
            return pa.array(_narrow(column.values), mask=column.nulls)
        case list():
            return pa.array(column, arrow.TYPES.get(field.annotation, pa.string()))
    return pa.array(_narrow(column))


def _narrow(numbers: NDArray[Any]) -> NDArray[Any]:
    """Whole numbers in the fewest bytes that hold them, which leaves less to compress."""
    if numbers.dtype.kind == "f":
        return numbers
    largest = max(int(numbers.max(initial=0)), -int(numbers.min(initial=0)))
    return numbers.astype(np.min_scalar_type(-largest - 1))


def _column(array: pa.Array, form: str, field: Field) -> Any:
    match form:
        case "Texts":
            return Texts(_numbers(array.indices), _words(array.dictionary.to_pylist()[1:], field))
        case "Lists":
            return Lists(_numbers(array.offsets), _numbers(array.values))
        case "Tags":
            names, values = (_column(array.values.field(at), "Texts", field) for at in (0, 1))
            return Tags(_numbers(array.offsets), names, values)
        case "Nullable":
            return Nullable(_numbers(array), _nulls(array))
        case "ndarray":
            return _numbers(array)
    return _words(array.to_pylist(), field)


def _words(texts: list[Any], field: Field) -> list[Any]:
    return [wire.word_of(field.type, text) for text in texts] if field.words else texts


def _numbers(array: pa.Array) -> NDArray[Any]:
    kind = "f" if pa.types.is_floating(array.type) else "i"
    numbers = np.frombuffer(array.buffers()[1] or b"", f"{kind}{array.type.byte_width}", len(array))
    return numbers.astype(np.promote_types(numbers.dtype, np.int16), copy=False)  # as a batch has them


def _nulls(array: pa.Array) -> NDArray[np.bool_]:
    if not array.null_count:
        return np.zeros(len(array), bool)
    bits = np.frombuffer(array.buffers()[0], np.uint8)
    return np.logical_not(np.unpackbits(bits, count=len(array), bitorder="little"))
