"""File names: which are passed over, and how any name becomes storable."""

import re
from fnmatch import fnmatchcase

from tictac.options import Options

_MAX_NAME_LENGTH = 2000
CLUTTER = frozenset(
    {
        *("__macosx", ".ds_store", ".appledouble", ".spotlight-v100", ".trashes", ".fseventsd", ".localized"),
        *("icon\r", "thumbs.db", "ehthumbs.db", "desktop.ini", "$recycle.bin", "system volume information"),
        *(".git", ".gitignore", ".gitattributes", ".gitkeep", ".keep", ".hg", ".svn", ".directory"),
        *("__pycache__", ".ipynb_checkpoints", "@eadir"),
    }
)
CLUTTER_PREFIXES = ("._", "~$", ".~lock.", ".tictac-")
_PACKED_SUFFIX = re.compile(r"\.(?:gz|bz2|xz|zst)$")


def is_clutter(name: str) -> bool:
    """Whether a path is, or lies in, something that a system or a tool left beside the user's files."""
    parts = name.lower().replace("\\", "/").rstrip("/").split("/")
    return parts[-1].startswith(CLUTTER_PREFIXES) or not CLUTTER.isdisjoint(parts)


def storable_name(name: str) -> str:
    """`name` with NULs and undecodable bytes spelled out, and an absurd length cut."""
    if len(name) > _MAX_NAME_LENGTH:
        name = f"{name[: _MAX_NAME_LENGTH // 2]}…{name[-_MAX_NAME_LENGTH // 2 + 1 :]}"
    if not name.isascii():
        try:
            name = name.encode(errors="surrogateescape").decode(errors="backslashreplace")
        except UnicodeEncodeError:
            name = name.encode(errors="backslashreplace").decode()
    return name.replace("\0", "\\x00")


def member_name(archive: str, path: str) -> str:
    return storable_name(f"{archive}/{path.removeprefix('./').lstrip('/')}")


def is_named_as_archive(name: str) -> bool:
    """For a member whose content cannot be seen."""
    return _PACKED_SUFFIX.sub("", name.lower()).endswith((".zip", ".tar", ".tgz"))


def is_excluded(name: str, options: Options) -> bool:
    return any(_matches(name, pattern) for pattern in options.exclude)


def is_wanted(name: str, options: Options) -> bool:
    """Whether `--include` and `--exclude` let a file through that is no archive."""
    if options.exclude and is_excluded(name, options):
        return False
    return not options.include or any(_matches(name, pattern) for pattern in options.include)


def _matches(name: str, pattern: str) -> bool:
    name, pattern = name.lower(), pattern.lower().removeprefix("./")
    *folders, file = name.split("/")
    if "/" in pattern:
        pattern = pattern.strip("/")
        return fnmatchcase(f"/{name}/", f"*/{pattern}/*") or f"/{pattern}/" in f"/{name}/"
    if pattern in (file, *folders):
        return True
    # `a*` means files, not all of `archive.zip`; only a pattern with an extension names what holds them.
    holders = folders if re.search(r"\.\w+$", pattern) else []
    return any(fnmatchcase(part, pattern) for part in (file, _PACKED_SUFFIX.sub("", file), *holders))
