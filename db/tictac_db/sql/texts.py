"""Making text safe to store."""

import re

_UNSTORABLE = re.compile("[\0\ud800-\udfff]")


def storable(text: str) -> str:
    """PostgreSQL takes no NUL, and UTF-8 has no lone surrogates."""
    return text if text.isprintable() else _UNSTORABLE.sub("\ufffd", text)
