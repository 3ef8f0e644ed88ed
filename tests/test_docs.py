"""The manual is true: its examples run, it names every command and option, and its links lead somewhere."""

import doctest
import re
import shlex
import shutil
from pathlib import Path

import pytest
import typer

from tictac_producer import (
    Client,
    GameRecord,
    Job,
    MistakeRecord,
    MoveRecord,
    OpeningRecord,
    PairRecord,
    PlayerRecord,
    PositionRecord,
    RejectRecord,
)
from tictac_producer.cli.app import app

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, languages):
    return re.findall(rf"^```({languages})\n(.*?)^```", (ROOT / page).read_text(), re.MULTILINE | re.DOTALL)


@pytest.mark.parametrize("page", ["README.md", "docs/usage.md", "docs/tutorial.md"])
def test_examples_print_what_is_shown(page, laptop, new_interpreters, monkeypatch):
    for folder in ("examples", "docs"):
        shutil.copytree(ROOT / folder, laptop.folder / folder)
    for _, text in blocks(page, "py|toml"):  # a file names itself in its first line
        if named := re.match(r"# (\S+\.(py|toml))\n", text):
            laptop.write(named[1], text)
    monkeypatch.chdir(laptop.folder)
    examples = blocks(page, "console|pycon")
    assert examples
    for language, text in examples:
        if language == "pycon":
            session = doctest.DocTestParser().get_doctest(text, {}, page, page, 0)
            assert doctest.DocTestRunner().run(session).failed == 0
        for example in re.split(r"^\$ tictac ", text, flags=re.MULTILINE)[1:]:
            command, _, shown = example.partition("\n")
            assert laptop.run(*shlex.split(command)).stdout.rstrip() == shown.rstrip()


def test_the_sql_example_runs_on_both_databases(deploy, database_url):
    site = deploy(database_url)
    site.client.submit(ROOT / "examples/tournament.csv")
    [(_, query)] = blocks("docs/records.md", "sql")
    expected = {row.value: row.altair for row in site.client.stats(by="tag:altair") if row.altair}
    assert dict(site.sql(query)) == expected != {}


def test_every_command_option_method_and_field_is_documented():
    manual = "".join(page.read_text() for page in PAGES)
    names = [
        f"client.{name}("
        for name in dir(Client)
        if name[0] != "_" and name not in ("acting_for", "close", "embedded", "sessions", "sqlite_file")
    ]
    for name, command in typer.main.get_command(app).commands.items():
        names += [
            f"`tictac {name}",
            *(each.opts[0] for each in command.params if each.opts[0].startswith("--")),
        ]
    for record in (
        Job,
        GameRecord,
        MoveRecord,
        MistakeRecord,
        RejectRecord,
        PlayerRecord,
        PairRecord,
        OpeningRecord,
        PositionRecord,
    ):
        names += [f"`{field}`" for field in record.field_names()]
    assert [name for name in names if name not in manual] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []
