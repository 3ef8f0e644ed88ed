"""Converting chunks of input from formats 1 and 2, which nothing else reads.

Those had four kinds of segment, each a JSON array with its fields by position. Format 2 added `rows`, and the
variant and labels of `games`.
"""

import json
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import zstandard

from tictac.chunks.codec import pack
from tictac.chunks.segments import Part, Segment
from tictac.engine.board_state import BoardState
from tictac.formats.dialect import Conventions, Dialect
from tictac.formats.entries import ENTRIES, Entry, Fault, read_entries
from tictac.formats.items import Labels
from tictac.formats.notation import aliases
from tictac.formats.notation.labels import USUAL_MEANINGS, labels_of
from tictac.rules import Verdict

_BOARD_FIELDS = ("board", "player", "k", "rules", "strategy", "nodes", "seed", "variant")
_PLAN_FIELDS = ("kind", "groups", "roles", "o_begins")


def converted(payload: bytes, *, labels_from_tags: bool = False) -> bytes:
    """A chunk in today's format. Schema 0001 kept names and claims only among the tags."""
    return payload if payload[0] > 2 else pack(list(_parts(payload, labels_from_tags)))


def _parts(payload: bytes, labels_from_tags: bool) -> Iterator[Part]:
    header, _, texts = zstandard.decompress(payload[1:]).partition(b"\n")
    end = 0
    for kind, file, first, is_range, numbers, *details in json.loads(header):
        segment = Segment(first, range(*numbers) if is_range else numbers, b"", ENTRIES)
        entries: Sequence[Entry] = ()
        if kind in ("games", "rows"):
            start, end = end, end + details[0]
            segment.text = texts[start:end]
        if kind == "rows":
            segment.dialect = _dialect_of_rows(**json.loads(details[1]))
        elif kind == "games":
            entries = _games(segment, labels_from_tags, *details[1:])
        elif kind == "boards":
            states = [BoardState(**dict(zip(_BOARD_FIELDS, state, strict=False))) for state in details[0]]
            entries = list(map(Entry, states, _tags(details[1], len(states))))
        else:
            entries = [Entry(Fault(code=code, reason=reason)) for code, reason in details[0]]
        if entries:
            segment.text, segment.dialect = (
                "".join(f"{each.to_json()}\n" for each in entries).encode(),
                ENTRIES,
            )
        yield file, segment


def _games(
    segment: Segment,
    labels_from_tags: bool,
    k: int | None,
    base: int,
    tags: Sequence[str | None] | None,
    variant: str | None = None,
    labels: Sequence[Sequence[str | None] | None] | None = None,
) -> list[Entry]:
    """Give plain lines their dialect. If they have tags or labels, return entries that hold those."""
    given = {name: value for name, value in {"k": k, "variant": variant}.items() if value is not None}
    segment.dialect = Dialect("plain", conventions=Conventions(given, base=base)).to_json()
    if not (tags or labels):
        return []
    tagged = _tags(tags, len(segment.lines))
    if labels:
        said = [
            Labels(altair_name=each[0], ezio_name=each[1], claimed=each[2]) if each else None
            for each in labels
        ]
    else:
        said = [_labels_in(each) if each and labels_from_tags else None for each in tagged]
    return list(map(Entry, (entry.content for entry in read_entries(segment)), tagged, said))


def _tags(tags: Sequence[str | None] | None, count: int) -> list[dict[str, str] | None]:
    return [json.loads(each) if each else None for each in tags or [None] * count]


def _labels_in(tags: Mapping[str, str]) -> Labels | None:
    """A code for the winner is left alone, as only the whole file shows what it means."""
    labels, _ = labels_of(tags, aliases.roles_of(tuple(tags)))
    if labels and labels.claimed and labels.claimed not in tuple(Verdict):
        labels = labels._replace(claimed=USUAL_MEANINGS.get(labels.claimed))
    return labels if labels and any(labels) else None


def _dialect_of_rows(conventions: dict[str, Any], options: dict[str, Any], **settings: Any) -> str:
    settings["plan"] = _plan(settings["plan"])
    if "plans" in settings:
        settings["plans"] = [(keys, _plan(plan)) for keys, plan in settings["plans"]]
    reader = "json_values" if "plans" in settings else "table"
    return Dialect(reader, settings, Conventions(**conventions), options).to_json()


def _plan(fields: Sequence[Any]) -> dict[str, Any]:
    return dict(zip(_PLAN_FIELDS, fields, strict=True))
