"""A board in a form, however the client's HTTP library has spelled the array."""

import re
from math import isqrt
from typing import Any
from urllib.parse import parse_qsl

from tictac_producer.web.requests.bodies import parse_json
from tictac_producer.web.requests.multipart import FormReader

_INDEXED_TILE = re.compile(r"board\[([0-9]{1,2})\](?:\[([0-9]{0,2})\])?")


def form_fields(body: bytes, content_type: str) -> dict[str, Any]:
    if form := FormReader.of(content_type, iter([body])):
        pairs = [(part.name, form.text()) for part in form.parts()]
    else:
        pairs = parse_qsl(body.decode(errors="replace"))
    fields: dict[str, Any] = dict(pairs)
    if rows := _indexed_rows(pairs) or _repeated_rows(pairs):
        fields["board"] = rows
    return fields


def _indexed_rows(pairs: list[tuple[str, str]]) -> list[list[Any]]:
    """`board[0][]=3` as jQuery writes it, or `board[0][2]=3` as PHP and axios do."""
    rows: dict[int, dict[int, Any]] = {}
    for name, value in pairs:
        if place := _INDEXED_TILE.fullmatch(name):
            row = rows.setdefault(int(place[1]), {})
            row[int(place[2] or len(row))] = parse_json(value, "board")
    return [[tile for _, tile in sorted(row.items())] for _, row in sorted(rows.items())]


def _repeated_rows(pairs: list[tuple[str, str]]) -> list[Any]:
    """`board=` once for each row, or once for each tile."""
    texts = [value for name, value in pairs if name in ("board", "board[]")]
    if len(texts) < 2:
        return []
    values = [parse_json(text, "board") for text in texts]
    if isinstance(values[0], list):
        return values
    size = isqrt(len(values))
    return [values[start : start + size] for start in range(0, len(values), size)]
