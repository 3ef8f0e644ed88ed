"""Loading and caching, each seen from a fresh process."""

import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import tictac
from tictac.engine import warm_up

pytestmark = pytest.mark.slow

CALLEE = """
from tictac.runtime.jit import internal
from tictac.engine.search.constants import STEP

@internal
def climb(steps):
    return 0 if steps == 0 else STEP + climb(steps - 1)
"""
CALLER = """
from tictac.runtime.jit import compiled
from tictac.engine.search.callee import climb

@compiled
def kernel():
    return climb(3)
"""
CALL = "from tictac.engine.search.caller import kernel; print(kernel())"
NOTICE = "tictac: compiling the engine; this happens only once\n"


def run(code, folder=None, **environment):
    inherited = {name: value for name, value in os.environ.items() if name != "NUMBA_CACHE_DIR" or not folder}
    command = [sys.executable, "-B", "-c", code]
    done = subprocess.run(command, cwd=folder, env=inherited | environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout.strip(), done.stderr


@pytest.fixture
def install(tmp_path):
    """A small package with the real `jit`, and a kernel that is quick to compile."""
    engine = tmp_path / "tictac" / "engine" / "search"
    engine.mkdir(parents=True)
    (runtime := tmp_path / "tictac" / "runtime").mkdir()
    for name in ("jit.py", "lazy.py"):
        shutil.copy(Path(tictac.__file__).with_name("runtime") / name, runtime)
    for package in engine.parents[:2]:
        (package / "__init__.py").touch()
    for name, text in {"__init__": "", "constants": "STEP = 1", "callee": CALLEE, "caller": CALLER}.items():
        (engine / f"{name}.py").write_text(text)
    return tmp_path


def test_the_cache_serves_until_anything_imported_changes(install):
    assert run(CALL, install) == ("3", NOTICE)
    assert run(CALL, install) == ("3", "")
    (install / "tictac" / "engine" / "search" / "constants.py").write_text("STEP = 2")
    assert run(CALL, install) == ("6", NOTICE)


def test_of_processes_that_start_together_only_one_compiles(install):
    load = "from tictac.runtime.jit import load_together; load_together([kernel]); print"
    with ThreadPoolExecutor(3) as pool:
        runs = pool.map(lambda _: run(CALL.replace("print", load), install), range(3))
    assert sorted(runs) == [("3", ""), ("3", ""), ("3", NOTICE)]


def test_an_install_that_cannot_be_written_to_is_cached_elsewhere(install):
    # A file in the folder's place stops even root, which permissions would not.
    (blocker := install / "tictac" / "engine" / "search" / "__pycache__").touch()
    environment = {"HOME": str(blocker), "XDG_CACHE_HOME": str(blocker), "TMPDIR": str(install)}
    assert run(CALL, install, **environment) == ("3", NOTICE)
    assert run(CALL, install, **environment) == ("3", "")


def test_after_warming_up_every_search_runs_from_the_cache():
    warm_up()
    code = """
from tests.tictac.engine.test_review import mistakes
from tictac import best_move

print(best_move([[0] * 6] * 6, k=4).outcome, best_move([[0] * 9] * 9, k=5, nodes=5000).outcome)
print(best_move([[0] * 4] * 4, rules="score", nodes=5000).status)
found = mistakes([(4, 3, [1, 16, 2, 15, 9]), (5, 3, [1, 25, 2, 24, 11])])
print([better for _, move, _, better, *_ in found if move == 5])
"""
    assert run(code) == ("win None\nmove\n[3, 3]", "")


def test_3x3_and_the_plain_strategies_load_neither_numpy_nor_numba():
    code = """
import sys, tictac, tictac.engine.cost
tictac.best_move([[0] * 3] * 3)
tictac.best_move([[0] * 9] * 9, strategy="windows")
print({"numpy", "numba"} & set(sys.modules))
"""
    assert run(code) == ("set()", "")
