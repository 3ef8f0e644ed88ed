"""Refusing an `--output` that would overwrite a command's input, or a database."""

import os
import sys
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tictac.errors import InvalidOption
from tictac.options import Options
from tictac.runtime.lazy import lazy

if TYPE_CHECKING:
    from tictac_producer.files import sources
else:
    sources = lazy("tictac_producer.files.sources")

_BESIDE_SQLITE = ("-wal", "-shm", "-journal")


def refuse_overwriting(given: Mapping[str, Any]) -> None:
    """Check a command's argument `output` against its `paths`, `board`, `openings` and `client`."""
    if (output := given.get("output")) is None or output == Path("-"):
        return
    if _is_database(output, given["client"].sqlite_file if "client" in given else None):
        raise InvalidOption("output", f"would overwrite the database {output}")
    for name, path in _inputs(given) if output.is_file() else ():
        if _is_same_file(path, output):
            raise InvalidOption("output", f"would overwrite the input {name}; name another file")


def _is_database(output: Path, own: Path | None) -> bool:
    """Whether it is part of any SQLite database, or of the command's `own`, which may not exist yet."""
    file = Path(os.path.realpath(output))
    for suffix in _BESIDE_SQLITE:
        file = Path(str(file).removesuffix(suffix))
    if file.is_file() and os.access(file, os.R_OK):
        with file.open("rb") as existing:
            if existing.read(16) == b"SQLite format 3\0":
                return True
    return own is not None and os.path.realpath(own) == str(file)


def _inputs(given: Mapping[str, Any]) -> Iterator[tuple[str, str | int]]:
    """The name, and the path or descriptor, of each file that the command will read."""
    paths = (given["paths"] or ["-"]) if "paths" in given else [given["board"]] if "board" in given else []
    paths = [str(given["openings"])] if given.get("openings") else paths
    options = Options(include=given.get("include") or (), exclude=given.get("exclude") or ())
    for path in paths:
        yield ("on stdin", sys.stdin.fileno()) if path == "-" else (path, path)
    if "paths" in given and any(map(os.path.isdir, paths)):
        for source in sources.find_sources(paths):
            if source.path and source.is_wanted(options):
                yield source.name, source.path


def _is_same_file(path: str | int, output: Path) -> bool:
    try:
        return os.path.samefile(path, output)  # noqa: PTH121, as pathlib takes no descriptor
    except (OSError, ValueError):
        return False
