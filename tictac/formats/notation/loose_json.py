"""JSON with comments, trailing commas, single quotes, bare keys and Python's words.

A JSON5 parser would refuse `None`, `True` and tuples, so such text is respelled for the strict one.
"""

import json
import re
from contextlib import suppress
from typing import Any

from tictac.errors import InvalidRecord
from tictac.formats.text import MAX_DEPTH

STRING = r""""(?>[^"\\\n]|\\.)*+"|'(?>[^'\\\n]|\\.)*+'"""
COMMENT = r"(?://|#).*|/\*(?s:.*?)(?:\*/|\Z)"
GAP = rf"(?>\s++|{COMMENT})*+"

_decoder = json.JSONDecoder(strict=False)

_LOOSE = re.compile(
    rf"(?P<string>{STRING})|(?P<unclosed>[\"'].*)|(?P<comment>{COMMENT})|(?P<comma>,(?={GAP}[\]}})]))"
    rf"|(?P<word>(?<![\w.])[^\W\d]\w*+)(?P<colon>(?=\s*+:))?|(?P<other>[()\xa0])"
)
_WORDS = {"none": "null", "null": "null", "true": "true", "false": "false", "nan": "NaN"}
_OTHERS = {"(": "[", ")": "]", "\xa0": " "}


def loads(text: str) -> Any:
    """Decode strict or loose JSON. Raises InvalidRecord."""
    try:
        try:
            value = _decoder.decode(text)
        except ValueError:
            value = _decoder.decode(_LOOSE.sub(_strictly, text))
    except RecursionError:
        raise too_deep() from None
    except json.JSONDecodeError as error:
        found = repr(rest) if (rest := error.doc[error.pos : error.pos + 20].strip()) else "the end"
        problem = error.msg[0].lower() + error.msg[1:].removesuffix(" at")
        raise InvalidRecord("bad_json", f"the JSON is malformed: {problem} at {found}") from None
    except ValueError:
        raise InvalidRecord("bad_json", "the JSON holds a number of thousands of digits") from None
    if _is_too_deep(value, text):
        raise too_deep()
    return value


def strict_prefix(text: str) -> tuple[Any, int] | None:
    """The array or object in strict JSON that `text` starts with, and its length."""
    with suppress(ValueError, RecursionError):
        value, length = _decoder.raw_decode(text)
        if text[0] in "[{" and not _is_too_deep(value, text[:length]):
            return value, length
    return None


def _is_too_deep(value: object, text: str) -> bool:
    level: list[Any] = [value] if text.count("[") + text.count("{") > MAX_DEPTH else []
    for _ in range(MAX_DEPTH):
        if not (level := [item for item in level if isinstance(item, list | dict)]):
            return False
        level = [inner for item in level for inner in (item.values() if isinstance(item, dict) else item)]
    return any(isinstance(item, list | dict) for item in level)


def too_deep() -> InvalidRecord:
    return InvalidRecord("too_deep", f"the JSON is nested more than {MAX_DEPTH} deep")


def _strictly(found: re.Match[str]) -> str:
    if string := found["string"]:
        inner = string[1:-1].replace("\\'", "'").replace('\\"', '"').replace('"', '\\"')
        return string if string[0] == '"' else f'"{inner}"'
    if word := found["word"]:
        bare = found["colon"] is not None or word in ("X", "O", "x", "o", "_")
        return f'"{word}"' if bare else _WORDS.get(word.lower(), word)
    return found["unclosed"] or _OTHERS.get(found[0], " ")
