"""What identifies each game or board of a job with `--key`: its key, and a digest of all that it says."""

import json
import re
from collections.abc import Collection, Iterator, Mapping
from hashlib import blake2b

import numpy as np

from tictac.errors import InvalidRecord, quoted
from tictac.formats.batching import fault_columns
from tictac.formats.entries import Fault
from tictac.formats.notation import aliases
from tictac.formats.notation.fields import flattened
from tictac.formats.notation.tokens import as_text, is_padding
from tictac.judging.batch import in_order
from tictac.records.batches import Batch
from tictac.records.frames import pieces
from tictac_db.results.blocks.layout import LAYOUTS
from tictac_db.results.keys import KEYED, Identity
from tictac_db.results.storing import Results, without

ROWS_AT_ONCE = 4096
TAGS_NAMED = 8

_NOT_CONTENT = ("record", "line", "lost_at")  # where it stands, and what a review adds
_WHOLE_FLOAT = re.compile(r"-?[0-9]++\.0")  # as pandas writes whole numbers once a column has a gap
_ROUNDED = re.compile(r"[0-9][.,][0-9]++[eE]\+[0-9]++")  # as a spreadsheet writes long numbers


def identify(results: Results, name: str, given: Collection[str] = ()) -> tuple[Results, list[Identity]]:
    """Return a chunk's results, in which records without the key `name` are rejects, and the others' keys.

    The tags that were `given` to the whole job are no part of a record's content.
    """
    identities, places, faults = [], [], []
    for counter in KEYED:
        for file, record, line, tags, content in _records(results[counter], counter, given):
            try:
                # With the name and the kind in it, no key matches one of another `--key`, nor a board a game.
                key = _digest([name.lower(), counter, key_in(tags, name)], 16)
                identities.append(Identity(file, record, key, content))
            except InvalidRecord as invalid:
                places.append((file, record, line))
                faults.append(Fault(invalid.code, invalid.reason))
    if faults:
        columns = dict(zip(("file", "record", "line"), np.array(places).T, strict=True))
        keyless = in_order([Batch(columns | fault_columns(faults))])
        results = {**without(results, keyless), "rejects": in_order([results["rejects"], keyless])}
    return results, sorted(identities)


def key_in(tags: Mapping[str, str], name: str) -> str:
    """The value of the tag `name`, or of a dotted path into a tag that holds JSON. Raises InvalidRecord."""
    fields: Mapping[str, object] = tags if name in tags or "." not in name else _with_inner_fields(tags)
    if (found := aliases.find(name, tuple(fields))) is None or is_padding(fields[found]):
        others = ", ".join([quoted(tag) for tag in tags if tag != found][:TAGS_NAMED])
        advice = f"fill it in, or give --key one of {others}" if others else "it has no other tag"
        raise InvalidRecord("no_key", f"the record has no tag {quoted(name)}, which is its key; {advice}")
    if _ROUNDED.fullmatch(key := as_text(fields[found]).strip()):
        raise InvalidRecord("no_key", f"the key {quoted(key)} may be rounded; export {quoted(name)} as text")
    return key.removesuffix(".0") if _WHOLE_FLOAT.fullmatch(key) else key


def _with_inner_fields(tags: Mapping[str, str]) -> Mapping[str, object]:
    def parsed(text: str) -> object:
        try:
            return json.loads(text) if text.startswith("{") else text
        except (ValueError, RecursionError):
            return text

    return flattened({name: parsed(text) for name, text in tags.items()})


def _records(
    batch: Batch, counter: str, given: Collection[str]
) -> Iterator[tuple[int, int, int, Mapping[str, str], int]]:
    """Each record's file, number, line and tags, and the digest of its content."""
    names = [name for name in LAYOUTS[counter].shapes if name in batch and name not in _NOT_CONTENT]
    for some in pieces(batch, ROWS_AT_ONCE):
        columns = (some[name].tolist() for name in ("file", "record", "line", *names))
        for file, record, line, *values in zip(*columns, strict=True):
            fields = dict(zip(names, values, strict=True))
            tags = fields.get("tags") or {}
            if given:
                fields["tags"] = {name: value for name, value in tags.items() if name not in given}
            # A batch may leave out a column that is null or 0 throughout, so such values must not count.
            content = _digest({name: value for name, value in fields.items() if value}, 8)
            yield file, record, line, tags, int.from_bytes(content, signed=True)


def _digest(value: object, size: int) -> bytes:
    return blake2b(json.dumps(value).encode(), digest_size=size).digest()
