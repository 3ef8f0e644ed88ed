"""A stream that is sent with an idempotency key, and so may be the repeat of an earlier one."""

import hashlib
import json
from io import BufferedReader, RawIOBase
from typing import TYPE_CHECKING, Any

from tictac.errors import InvalidOption
from tictac_producer.files.sources import Source
from tictac_producer.submit.checking import check_key

if TYPE_CHECKING:
    from tictac_producer.backends.database.intake import IntakeOperations


class KeyedStream(RawIOBase):
    """Takes the place of a source's stream, and hashes what is read of it together with its options."""

    def __init__(
        self, operations: "IntakeOperations", key: str, source: Source, options: dict[str, Any]
    ) -> None:
        check_key(key)
        assert source.stream
        self._operations, self._key, self._stream = operations, key, source.stream
        self._hash = hashlib.sha256(json.dumps(options, sort_keys=True).encode())
        source.stream = self._reader = BufferedReader(self)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self._stream.read(len(buffer))
        self._hash.update(data)
        buffer[: len(data)] = data
        return len(data)

    def stored_job(self) -> int | None:
        """The job that holds this stream already. Raises InvalidOption if the key was used for another."""
        if not (stored := self._operations.find_keyed_job(key=self._key)):
            return None
        if stored[1] not in (None, self._digest()):
            raise InvalidOption(
                "idempotency_key", f"belongs to job {stored[0]}, whose input or options differ"
            )
        return stored[0]

    def note_stored(self) -> None:
        self._operations.note_keyed_input(key=self._key, digest=self._digest())

    def _digest(self) -> bytes:
        while self._reader.read(1 << 20):
            pass
        return self._hash.digest()
