"""The examples in docs/formats.md and in examples/."""

import importlib
import re
from pathlib import Path

import pytest

from tests.tictac.formats.support import parts_of, read, summary
from tictac.formats import readers
from tictac.formats.sniff import registry
from tictac.formats.sniff.registry import LAYOUTS

ROOT = Path(__file__).parents[3]
PAGE = (ROOT / "docs" / "formats.md").read_text(encoding="utf-8")


def examples():
    """Each example with its layout, its options and its stated results: in a table, or under a heading."""
    in_rows = re.findall(
        r"^\| `(\S+)` \| `(.*)` \| (?:with `--(\w+) (\S+)`: )?([\w ,]+) \|$", PAGE, re.MULTILINE
    )
    found = [each for each in in_rows if each[0] in LAYOUTS]
    block = r"^```\w+\n((?s:.*?))\n```\n(?:With `--(\w+) (\S+)`, g|G)ives: (.*)$"
    for layout, section in re.findall(r"^### `(\S+)`$((?s:.*?))(?=^##)", PAGE, re.MULTILINE):
        found += [(layout, *each) for each in re.findall(block, section, re.MULTILINE)]
    assert len(found) == PAGE.count("```\n") + sum(line.startswith("| `") for line in example_rows())
    for layout, text, option, value, stated in found:
        options = {option: int(value) if value.isdigit() else value} if option else {}
        text = text.replace("⏎", "\n") + "\n"
        yield pytest.param(layout, text, options, stated.split(", "), id=f"{layout}: {stated}")


def example_rows():
    return "".join(re.findall(r"^\| layout \| example.*\n((?:\|.*\n)+)", PAGE, re.MULTILINE)).splitlines()


def outcome(record):
    if not record.state:
        return record.code or record.verdict
    answer = record.answer()
    return f"sector {answer.sector}" if answer.sector else answer.status


@pytest.mark.parametrize(("layout", "text", "options", "stated"), list(examples()))
def test_example_gives_what_the_page_says(layout, text, options, stated):
    assert [outcome(record) for record in read(text, **options)] == stated
    assert [outcome(record) for record in read(text, layout=layout, **options)] == stated


def test_every_layout_has_an_example():
    assert {example.values[0] for example in examples()} >= set(LAYOUTS)


def test_every_reject_code_of_the_readers_is_listed():
    sources = [*(ROOT / "tictac" / "formats").rglob("*.py"), *ROOT.glob("producer/*/files/unpacking/*.py")]
    raising = r'(?:BrokenInput|InvalidRecord|Fault)\(\s*"(\w+)"|Bad\([\w.]+, "(\w+)"'
    codes = {"".join(found) for path in sources for found in re.findall(raising, path.read_text("utf-8"))}
    assert len(codes) > 20
    assert {code for code in codes if f"`{code}`" not in PAGE} == set()


@pytest.mark.parametrize("path", sorted((ROOT / "examples").iterdir()), ids=lambda path: path.name)
def test_example_files_hold_no_reject(path):
    records = read(path)
    assert records
    assert all(record.game or record.answer() for record in records)


@pytest.fixture
def more_readers(tmp_path):
    """A folder whose modules count as those in `readers`, once the registry is loaded again."""
    readers.__path__.append(str(tmp_path))
    yield tmp_path
    readers.__path__.remove(str(tmp_path))
    importlib.reload(registry)


def test_the_architecture_page_shows_how_to_add_a_format_in_one_file(more_readers):
    source = re.search(r"```py\n(.*?)```", (ROOT / "docs/architecture.md").read_text("utf-8"), re.DOTALL)[1]
    (more_readers / "notebook.py").write_text(source)
    importlib.reload(registry)
    text = "NOTEBOOK\nh8 i9\n\n# a remark\nh8 oops\n"
    assert summary(read(text)) == [(15, [113, 129]), "not_a_number"]
    assert [segment.text for _, segment in parts_of(text)] == [b"h8 i9\nh8 oops\n"]  # left for a worker


def test_formats_that_announce_themselves_are_tried_before_any_is_guessed():
    layouts = [each.LAYOUTS[0] for each in registry.FORMATS]
    assert layouts[:5] == ["rif", "sgf", "pgn", "jsonl", "psq"]
    assert len(set(layouts)) == len(layouts)
