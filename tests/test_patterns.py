"""The source's patterns match alike on every Python, and take linear time on the worst of texts."""

import ast
import importlib
import re
from contextlib import suppress
from pathlib import Path
from re import _constants, _parser

import pytest

from tests.tictac.formats.support import read
from tictac import InvalidOption
from tictac.analysis.first_moves import Opening
from tictac.formats.notation import boards, line_parts
from tictac.options import Options
from tictac.query.conditions import parse_range, tag_condition
from tictac_producer.files.unpacking import file_names

ROOT = Path(__file__).parents[1]
PACKAGES = ("tictac", "db/tictac_db", "worker/tictac_worker", "producer/tictac_producer")
SAFE_TO_REPEAT = {"LITERAL", "NOT_LITERAL", "ANY", "IN", "ATOMIC_GROUP"}


def repeats_a_plain_group(node):
    """Whether a parsed pattern repeats possessively what is neither one character nor an atomic group."""
    if not isinstance(node, tuple | list | _parser.SubPattern):
        return False
    if len(node) == 2 and node[0] is _constants.POSSESSIVE_REPEAT:
        repeated = node[1][2]
        if len(repeated) != 1 or str(repeated[0][0]) not in SAFE_TO_REPEAT:
            return True
    return any(map(repeats_a_plain_group, node))


def patterns_in(path, package):
    """A module's compiled patterns, and each string that may be one, with `x` for what is filled in."""
    source = path.read_text(encoding="utf-8")
    if not re.search(r"[*+?}]\+", source):
        return
    tree = ast.parse(source)
    for node in ast.walk(tree):
        if isinstance(node, ast.JoinedStr):
            yield "".join(part.value if isinstance(part, ast.Constant) else "x" for part in node.values)
        elif isinstance(node, ast.Constant) and isinstance(node.value, str | bytes):
            yield node.value
    if any(isinstance(node, ast.Import) and node.names[0].name == "re" for node in tree.body):
        name = ".".join(path.relative_to(package.parent).with_suffix("").parts).removesuffix(".__init__")
        values = vars(importlib.import_module(name)).values()
        yield from (value.pattern for value in values if isinstance(value, re.Pattern))


@pytest.mark.parametrize(
    ("pattern", "is_unsafe"),
    [("(?:ab)*+", True), ("x|(?=(a|bc){2,}+)", True), ("(?>(?:ab)?+)", True), ("(?>ab)*+[)]++", False)],
)
def test_the_check_tells_groups_apart(pattern, is_unsafe):
    assert repeats_a_plain_group(_parser.parse(pattern)) == is_unsafe


@pytest.mark.filterwarnings("ignore::FutureWarning")  # about strings that are no patterns
@pytest.mark.parametrize("package", PACKAGES)
def test_only_characters_and_atomic_groups_are_repeated_possessively(package):
    """Python 3.11.2, which Debian 12 has, loses its place in the text when any other group fails."""
    unsafe, paths = [], list((ROOT / package).rglob("*.py"))
    for path in paths:
        for pattern in patterns_in(path, ROOT / package):
            with suppress(re.error):
                if re.search(r"[*+?}]\+", str(pattern)) and repeats_a_plain_group(_parser.parse(pattern)):
                    unsafe.append((path.name, pattern))
    assert paths
    assert unsafe == []


# At this length, a pattern that takes quadratic time runs into the tests' time-out.
LONG = 900_000
GAME = (3, [1, 4, 2, 5, 3])


@pytest.mark.parametrize(
    ("text", "repeated"),
    [
        ('{"size": 3, "moves": "1 4 2 5 3", "a@": 1}\n', "a["),
        ('{"size": 3, "moves": "1 4 2 5 3", "result": "@"}\n', "by"),
        ('{"size": 3, "moves": "1 4 2 5 3", "result": "@"}\n', "won"),
        ('{"size": 3, "moves": "1 4 2 5 3"}\n@\n', "[/*"),
    ],
)
def test_a_long_run_in_a_file_costs_no_game(text, repeated):
    records = read(text.replace("@", repeated * (LONG // len(repeated)) + "z"))
    assert records[0].game == GAME


def test_long_runs_of_punctuation_in_a_line():
    assert not boards._GRID_LINE.fullmatch("─" * LONG + "z")
    assert line_parts._LAST_TOKEN.search(" -." * (LONG // 3) + " z")[1] == "z"


@pytest.mark.parametrize("start", ["", "1", "1..", "2026-03-02"])
def test_a_long_run_of_spaces_in_a_filter_is_refused(start):
    text = start + " " * LONG + "z"
    with pytest.raises(InvalidOption):
        parse_range("moves", text, 0, 9)
    with pytest.raises(InvalidOption):
        tag_condition(f"day>={text}")
    with pytest.raises(InvalidOption):
        Opening.parse("through", text, False)


@pytest.mark.parametrize("text", ["İ5", "ı5", "ſ5", "\u212a5", "h٥", "²"])
def test_a_position_takes_only_ascii(text):
    with pytest.raises(InvalidOption, match="must be different moves"):
        Opening.parse("through", text, False)


def test_a_glob_with_many_stars():
    options = Options(include=("*a" * 100 + "b", "*[a]" * 100 + "/b"))
    assert not file_names.is_wanted("a" * 1000, options)
