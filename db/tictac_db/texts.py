"""Making text safe to store, and addresses safe to show."""

import re

_UNSTORABLE = re.compile("[\0\ud800-\udfff]")
_USER_PASSWORD = re.compile(r"^((?:[^:/@]*:/+)?[^:/@]*:(?!//)).*@", re.DOTALL)
_NAMED_PASSWORD = re.compile(r"(password\s*=\s*)[^&]*", re.IGNORECASE)


def storable(text: str) -> str:
    """PostgreSQL takes no NUL, and UTF-8 has no lone surrogates."""
    return text if text.isprintable() else _UNSTORABLE.sub("\ufffd", text)


def masked(url: str) -> str:
    """The address without its password, even where it is too malformed to parse."""
    return _USER_PASSWORD.sub(r"\1***@", _NAMED_PASSWORD.sub(r"\1***", url))
