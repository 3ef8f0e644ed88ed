"""The dialect: all that was found out about a file, so that its records can be read without guessing."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

from tictac.formats.sniff.conventions import Conventions


@dataclass(frozen=True)
class Dialect:
    """How to read the records of a segment.

    Queued chunks hold dialects as JSON, by the names of their fields. So a new field, here or in a reader's
    settings, needs a default, and any other change needs a new version of the chunk format.
    """

    reader: str  # a module in `tictac.formats.readers`
    settings: Mapping[str, Any] = field(default_factory=dict)  # that reader's own, such as the delimiter
    conventions: Conventions = field(default_factory=lambda: Conventions({}))
    options: Mapping[str, Any] = field(default_factory=dict)  # those that the user gave

    def to_json(self) -> str:
        return json.dumps({**vars(self), "conventions": vars(self.conventions)})

    @staticmethod
    @lru_cache(maxsize=32)
    def from_json(text: str) -> "Dialect":
        fields = json.loads(text)
        return Dialect(**{**fields, "conventions": Conventions(**fields.get("conventions", {"given": {}}))})
