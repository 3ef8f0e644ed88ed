"""The bots that this machine has, built in or named in its own file, and the digest of each one's build."""

import ast
import glob
import hashlib
import json
import os
import re
import shutil
import sys
import threading
from collections.abc import Callable, Collection, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache, lru_cache, wraps
from importlib.machinery import EXTENSION_SUFFIXES
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from tictac import engine
from tictac.errors import TictacError
from tictac.matches.settings import BOT_NAME, BUILT_IN
from tictac.runtime.lazy import lazy

if TYPE_CHECKING:
    import tomllib
else:
    tomllib = lazy("tomllib")

Result = TypeVar("Result")

DEFAULT_FILE = "bots.toml"

_CODE = (".py", ".sh", ".js", ".mjs", ".jar", ".rb", ".pl", ".lua", ".exe", ".dll")
_MODULE_ENDINGS = (".py", *EXTENSION_SUFFIXES)
_MODULE = re.compile(r"\w[\w.]*")
_FUNCTION = re.compile(f"{_MODULE.pattern}:{_MODULE.pattern}")
_parsing = threading.Lock()  # in Python 3.11, `ast.parse` may raise SystemError if two threads are in it


def _are_texts(value: object) -> bool:
    return isinstance(value, list) and all(isinstance(each, str) and each.isprintable() for each in value)


# For each key of a bot's table, what it must be, and the test of that.
_KEYS: dict[str, tuple[str, Callable[[Any], object]]] = {
    "python": ('a function, as in "mybot:play"', lambda value: _FUNCTION.fullmatch(str(value))),
    "command": ('a list, as in ["./pbrain-rival"]', lambda value: value and _are_texts(value)),
    "files": ('a list, as in ["weights/*.bin"]', _are_texts),
    "restart": ("true or false", lambda value: isinstance(value, bool)),
    "options": (
        "a table of numbers and texts",
        lambda value: (
            isinstance(value, dict) and all(isinstance(each, int | float | str) for each in value.values())
        ),
    ),
}


class BadRoster(TictacError):
    """The file of bots cannot be used."""


@dataclass(frozen=True)
class Declaration:
    """One bot of the file."""

    name: str
    folder: Path  # the file's, in which the bot runs
    python: str = ""
    command: list[str] = field(default_factory=list)
    files: list[str] = field(default_factory=list)  # globs of further files that belong to its build
    restart: bool = False  # for each game
    options: dict[str, Any] = field(default_factory=dict)  # a function's keywords, or a program's INFO

    def program(self) -> str:
        """The path of a command's program. A bare name is looked for on PATH, and then beside Python."""
        name = self.command[0]
        if os.sep in name:
            return str(self.folder / name)
        return shutil.which(name) or shutil.which(name, path=Path(sys.executable).parent) or name

    def digest(self) -> str:
        """It depends on the code and the settings, but not on where they lie."""
        if self.python:
            module, _, function = self.python.partition(":")
            code, words = self._code_of(module), [module, function]
        else:
            scripts = [self.folder / each for each in self.command[1:] if each.endswith(_CODE)]
            code, words = [], [each for each in self.command[1:] if not each.endswith(_CODE)]
            for path in (Path(self.program()), *scripts):
                code += _with_imports(path.parent, [path])
            for flag, module in pairwise(self.command):
                if flag == "-m" and _MODULE.fullmatch(module):
                    code += self._code_of(module)
        for pattern in self.files:
            names = glob.glob(pattern, root_dir=self.folder, recursive=True)  # noqa: PTH207, as it may be absolute
            code += [self.folder / name for name in sorted(names)]
        return _digest(code, words, sorted(self.options.items()), self.restart)

    def _code_of(self, module: str) -> list[Path]:
        """The files of a Python module, and of what it imports from the folder in which it is found."""
        for home in (self.folder, *map(Path, sys.path)):
            if files := _module_files(home, module):
                return _with_imports(home, files)
        return []


def bots_file() -> Path:
    return Path(os.environ.get("TICTAC_BOTS") or DEFAULT_FILE)


def declarations() -> Mapping[str, Declaration]:
    """The bots of this machine's file, as it is now. Raises BadRoster."""
    try:
        return _read(bots_file().absolute())
    except OSError as error:
        if isinstance(error, FileNotFoundError) and not os.environ.get("TICTAC_BOTS"):
            return {}
        raise BadRoster(f"cannot read {bots_file()}: {error.strerror}") from None


def builds(only: Collection[str] | None = None) -> dict[str, str]:
    """The digest of each bot that this machine has, or of some. A bad file leaves the built-in ones."""
    found = dict.fromkeys(BUILT_IN, _engine_digest())
    with suppress(BadRoster):
        found |= {
            name: each.digest() for name, each in declarations().items() if only is None or name in only
        }
    return found


def fault() -> str | None:
    """What is wrong with this machine's file, if anything."""
    try:
        declarations()
    except BadRoster as bad:
        return str(bad)
    return None


def can_play(needed: Mapping[str, str | None]) -> bool:
    return suffice(builds(needed), needed)


def suffice(had: Mapping[str, str], needed: Mapping[str, str | None]) -> bool:
    """Whether some builds include those that a match needs, where None stands for any."""
    return all(name in had and digest in (None, had[name]) for name, digest in needed.items())


def _until_changed(read: Callable[[Path], Result]) -> Callable[[Path], Result]:
    """Remember what a function makes of a file, for as long as that stays the same."""
    remembered = lru_cache(4096)(lambda path, *_: read(path))

    @wraps(read)
    def recall(path: Path) -> Result:
        status = path.stat()
        return remembered(path, status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns)

    return recall


@_until_changed
def _read(path: Path) -> dict[str, Declaration]:
    try:
        tables = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except ValueError as error:
        raise BadRoster(f"{bots_file()}: {error}") from None
    for name, table in tables.items():
        if problem := _problem(name, table):
            raise BadRoster(f"{bots_file()}: the bot {name!r:.70} {problem}")
    return {name: Declaration(name, path.parent, **table) for name, table in tables.items()}


def _problem(name: str, table: object) -> str | None:
    if name in BUILT_IN or not BOT_NAME.fullmatch(name):
        return f"needs another name: letters, digits and _.+-, and none of {', '.join(BUILT_IN)}"
    if not isinstance(table, dict) or ("python" in table) == ("command" in table):
        return "must be a table with either python or command"
    for key, value in table.items():
        if key not in _KEYS:
            return f"has the key {key!r:.40}, which is none of {', '.join(_KEYS)}"
        if not _KEYS[key][1](value):
            return f"must have as its {key} {_KEYS[key][0]}"
    return None


def _module_files(folder: Path, module: str) -> list[Path]:
    """A module's file in a folder, or all those of its package, whether they are source or compiled."""
    top = folder / module.partition(".")[0]
    with suppress(OSError):
        paths = [*map(top.with_suffix, _MODULE_ENDINGS), *sorted(top.rglob("*"))]
        return [path for path in paths if path.name.endswith(_MODULE_ENDINGS) and path.is_file()]
    return []


def _with_imports(folder: Path, paths: Iterable[Path]) -> list[Path]:
    """Some files, and whatever those of Python import from the folder, directly or not."""
    found, seen = list(paths), set[str]()
    for path in found:  # which grows
        with suppress(OSError, SyntaxError, ValueError, RecursionError):  # the bot's start will report it
            for module in sorted(_imports(path) - seen) if path.suffix == ".py" else ():
                seen.add(module)
                found += [each for each in _module_files(folder, module) if each not in found]
    return found


@_until_changed
def _imports(path: Path) -> set[str]:
    with _parsing:
        tree = ast.parse(path.read_bytes())
    names = []
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
            names.append(node.module)
    return {name.partition(".")[0] for name in names}


@_until_changed
def _content(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _digest(paths: Iterable[Path], *settings: object) -> str:
    contents = []
    for path in filter(os.path.isfile, paths):
        with suppress(OSError):
            contents.append(_content(path))
    return hashlib.sha256(json.dumps([contents, *settings]).encode()).hexdigest()[:12]


@cache
def _engine_digest() -> str:
    """Taken once, as a process goes on with the code that it has loaded."""
    folder = Path(engine.__file__).parent
    return _digest(sorted([*folder.rglob("*.py"), *folder.rglob("*.json")]))
