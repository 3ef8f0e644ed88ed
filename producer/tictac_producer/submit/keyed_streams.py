"""A stream that is sent with an idempotency key, and so may be the repeat of an earlier one."""

import hashlib
import json
from io import BufferedReader, RawIOBase
from typing import Any, BinaryIO

from tictac.errors import InvalidOption, quoted
from tictac.options import Options
from tictac_db.connection.database import Database
from tictac_db.ledger import idempotency

MAX_KEY_LENGTH = 255


class KeyedStream(RawIOBase):
    """Hashes what is read of a stream, together with its options."""

    def __init__(self, database: Database, key: str, stream: BinaryIO, options: Options) -> None:
        if not (isinstance(key, str) and 0 < len(key) <= MAX_KEY_LENGTH and key.isprintable()):
            problem = f"must be 1 to {MAX_KEY_LENGTH} printable characters, not {quoted(key)}"
            raise InvalidOption("idempotency_key", problem)
        self._database, self._key, self._stream = database, key, stream
        self._hash = hashlib.sha256(json.dumps(options.given(), sort_keys=True).encode())
        self.reader: BinaryIO = BufferedReader(self)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self._stream.read(len(buffer))
        self._hash.update(data)
        buffer[: len(data)] = data
        return len(data)

    def stored_job(self) -> int | None:
        """The job that holds this stream already. Raises InvalidOption if the key was used for another."""
        if not (stored := idempotency.find_stored(self._database, self._key)):
            return None
        if stored[1] not in (None, self._digest()):
            raise InvalidOption(
                "idempotency_key", f"belongs to job {stored[0]}, whose input or options differ"
            )
        return stored[0]

    def note_stored(self) -> None:
        idempotency.note_digest(self._database, self._key, self._digest())

    def _digest(self) -> bytes:
        while self.reader.read(1 << 20):
            pass
        return self._hash.digest()
