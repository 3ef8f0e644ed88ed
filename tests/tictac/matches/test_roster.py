"""The file of bots, and what makes one build differ from another."""

import gc
import shutil
import time
from concurrent.futures import ThreadPoolExecutor
from importlib.machinery import EXTENSION_SUFFIXES

import pytest

from tictac.matches import roster

COMPILED = f"compiled{EXTENSION_SUFFIXES[0]}"
FILES = {
    "bots.toml": '[mine]\npython = "mine:play"\nfiles = ["*.bin"]\n'
    '[module]\ncommand = ["python", "-m", "runner"]\n'
    '[rival]\ncommand = ["./rival", "book.sh", "log.txt"]',
    "mine.py": "import os, helper, compiled",
    COMPILED: "",
    "deep/inner.so": "",
    "runner/__main__.py": "",
    "helper.py": "def f():\n    from deep.er import g",
    "deep/er.py": "",
    "weights.bin": "1",
    "other.py": "",
    "rival": "",
    "book.sh": "",
    "log.txt": "",
}


@pytest.fixture
def folder(tmp_path, monkeypatch):
    for name, text in FILES.items():
        (path := tmp_path / "here" / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
    monkeypatch.chdir(tmp_path / "here")
    return tmp_path / "here"


@pytest.mark.parametrize(
    ("name", "changed"),
    [
        *((name, ["mine"]) for name in ("mine.py", "helper.py", "deep/er.py", "weights.bin")),
        *((name, ["mine"]) for name in (COMPILED, "deep/inner.so")),
        ("runner/__main__.py", ["module"]),
        *((name, ["rival"]) for name in ("rival", "book.sh")),
        *((name, []) for name in ("other.py", "log.txt", "bots.toml")),
    ],
)
def test_a_build_is_its_own_files(folder, name, changed):
    before = roster.builds()
    (folder / name).write_text(FILES[name] + "\n# edited")
    assert [bot for bot, digest in roster.builds().items() if digest != before[bot]] == changed


def test_a_build_is_its_options_too_but_not_its_place(folder, monkeypatch):
    before = roster.builds()
    monkeypatch.setenv("TICTAC_BOTS", str(shutil.copytree(folder, folder.with_name("there")) / "bots.toml"))
    assert roster.builds() == before
    roster.bots_file().write_text(FILES["bots.toml"] + "\noptions = {depth = 2}")
    assert roster.builds()["rival"] != before["rival"]


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        ("[a]\npython = mine:play", "(at line 2, column 10)"),
        ("a = 1", "'a' must be a table with either python or command"),
        ('[a]\npython = "a:b"\ncommand = ["c"]', "either python or command"),
        ('[a]\npython = "mine.py"', 'a function, as in "mybot:play"'),
        ('[a]\ncommand = "./rival"', "a list, as in"),
        ("[a]\ncommand = []", "a list, as in"),
        ('[a]\ncommand = ["c"]\nrestrat = true', "has the key 'restrat'"),
        ('[a]\ncommand = ["c"]\noptions = {day = 2026-01-01}', "a table of numbers and texts"),
        ('[search]\npython = "a:b"', "needs another name"),
        ('["a:b"]\npython = "a:b"', "needs another name"),
    ],
)
def test_a_bad_file_is_explained_and_leaves_the_built_in_bots(folder, text, fault):
    (folder / "bots.toml").write_text(text)
    assert roster.fault().startswith("bots.toml: ")
    assert fault in roster.fault()
    assert list(roster.builds()) == ["random", "classic", "search"]


def test_threads_take_a_digest_at_once(folder):
    """In Python 3.11 a parse fails if a collection of garbage lets another thread begin one."""

    def let_others_run(*_):
        time.sleep(0.001)

    def builds_at(depth):
        return builds_at(depth - 1) if depth else roster.builds()

    (folder / "mine.py").write_text("x = [f(1) + 2]\n" * 1000)
    gc.callbacks.append(let_others_run)
    try:
        with ThreadPoolExecutor(4) as pool:
            found = list(pool.map(builds_at, range(4)))
    finally:
        gc.callbacks.remove(let_others_run)
    assert found == [roster.builds()] * 4


def test_only_a_file_that_was_named_must_exist(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert roster.fault() is None
    monkeypatch.setenv("TICTAC_BOTS", "absent.toml")
    assert roster.fault() == "cannot read absent.toml: No such file or directory"
