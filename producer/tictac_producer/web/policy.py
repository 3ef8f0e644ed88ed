"""Who may use the service, and how much they may ask of it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from tictac.errors import InvalidOption
from tictac.options import MAX_NODES, check_range

DEFAULT_MAX_UPLOAD = "10GB"
DEFAULT_MAX_NODES = 5_000_000
DEFAULT_MAX_QUERIES = 4  # an export holds up to 200 MB

_UNITS = {"": 1, "K": 10**3, "M": 10**6, "G": 10**9, "T": 10**12}
_SIZE = re.compile(r"([0-9]{1,15}(?:\.[0-9]+)?) ?([KMGT]?)B?")
_HOST = re.compile(r"\*|[\w.-]+")
_ORIGIN = re.compile(r"\*|[a-z][a-z0-9+.-]*://[^\s/?#*]+")


def parse_bytes(text: str) -> int:
    parts = _SIZE.fullmatch(text.strip().upper())
    if not parts or not (size := round(float(parts[1]) * _UNITS[parts[2]])):
        raise InvalidOption("max_upload", f"must be a size such as 500MB or 10GB, not {text!r:.40}")
    return size


@dataclass
class Policy:
    """The settings of `tictac serve`. Raises InvalidOption for a bad one."""

    token: str | None = field(default=None, repr=False)
    hosts: Sequence[str] = ()  # names answered to without a token, besides localhost and IP addresses
    move_origins: Sequence[str] = ()  # sites whose pages may read the answers of /api/move
    public_move: bool = False
    max_upload_bytes: int = parse_bytes(DEFAULT_MAX_UPLOAD)
    max_nodes: int = DEFAULT_MAX_NODES
    max_queries: int = DEFAULT_MAX_QUERIES

    def __post_init__(self) -> None:
        check_range("max_nodes", self.max_nodes, 1, MAX_NODES)
        check_range("max_queries", self.max_queries, 1, 1000)
        if self.token and not (self.token.isascii() and self.token.isprintable()):
            raise InvalidOption("TICTAC_API_TOKEN", "must be printable ASCII, as it travels in a header")
        self.hosts = _checked("allow_host", self.hosts, _HOST, "a name with no port, such as games.example")
        self.move_origins = _checked(
            "allow_origin", self.move_origins, _ORIGIN, "an origin such as https://games.example"
        )


def _checked(option: str, given: Sequence[str], pattern: re.Pattern[str], expected: str) -> list[str]:
    tidied = [text.lower().removesuffix("/") for text in given]
    for text in tidied:
        if not pattern.fullmatch(text):
            raise InvalidOption(option, f"must be {expected}, or *, not {text!r:.60}")
    return tidied
