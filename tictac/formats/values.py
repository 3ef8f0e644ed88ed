"""Records that come as Python values or as one piece of text, not in a file."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import chain
from typing import Any

from tictac.errors import InvalidRecord
from tictac.formats.batching import segments_of
from tictac.formats.drafts import Conventions, Draft, take_sample
from tictac.formats.json import loose
from tictac.formats.json.fields import board_draft, draft_of
from tictac.formats.limits import MAX_JSON_DEPTH, MAX_RECORD_BYTES
from tictac.formats.lines import too_long
from tictac.formats.records import Bad
from tictac.options import Options
from tictac.segments import BoardState, Segment


def state_of(value: object, options: Options) -> BoardState:
    value = _as_json(value)
    draft = board_draft(0, value if isinstance(value, dict) else {"board": value})
    return Conventions([draft], options).state(draft)


def segments_of_values(values: Iterable[object], options: Options) -> Iterator[Segment]:
    sample, rest = take_sample(_draft(line, value, options) for line, value in enumerate(values, 1))
    conventions = Conventions(sample, options)
    yield from segments_of(map(conventions.apply, chain(sample, rest)), conventions.text_base)


def _draft(line: int, value: object, options: Options) -> Draft:
    try:
        return draft_of(line, _as_json(value), {})
    except InvalidRecord as error:
        return Bad(line, error.code, error.reason)


def _as_json(value: object) -> Any:
    if isinstance(value, bytes):
        value = value.decode(errors="replace")
    if not isinstance(value, str):
        return _plain(value, 0)
    if len(value) > MAX_RECORD_BYTES:
        raise InvalidRecord(*too_long(0).fault)
    text = value.removeprefix("\ufeff")
    if len(bare := text.strip()) > 1 and bare[0] == bare[-1] == "'":  # cmd.exe leaves these in
        text = bare[1:-1]
    is_json = text.lstrip().startswith(("{", "/*")) or (
        text.lstrip().startswith(("//", "# ")) and "[" in text
    )
    return loose.loads(text) if is_json else text


def _plain(value: Any, depth: int) -> Any:
    """Tuples and NumPy arrays as lists, and any mapping as a dict."""
    if depth > MAX_JSON_DEPTH:
        raise loose.too_deep()
    if isinstance(value, int) and value.bit_length() > 1000:
        raise InvalidRecord("not_a_number", "a number has hundreds of digits")
    if value is None or isinstance(value, int | float | str):
        return value
    if isinstance(value, list | tuple | range):
        return [_plain(item, depth + 1) for item in value]
    if isinstance(value, Mapping):
        return {str(key): _plain(item, depth + 1) for key, item in value.items()}
    return _plain(value.tolist(), depth + 1) if hasattr(value, "tolist") else str(value)
