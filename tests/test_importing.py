"""Heavy imports wait until they are needed, and so may first be needed by several threads at once."""

import ast
import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parents[1]

# The first call is held in the middle of loading NumPy, until the second has had time to run into it.
MEETING = """
import sys, threading
from concurrent.futures import ThreadPoolExecutor
import tictac
from tictac.engine import warm_up

def line(): return tictac.best_move([[0] * 4] * 4, nodes=10)
def score(): return tictac.best_move([[0] * 4] * 4, rules="score", nodes=10)

first, second = (globals()[name] for name in sys.argv[1:])
threads, late = ThreadPoolExecutor(1), []

class Holder:
    def find_spec(self, name, *_):
        if name == "numpy.version" and not late:
            late.append(threads.submit(second))
            threading.Event().wait(0.5)

sys.meta_path.insert(0, Holder())
first()
late[0].result()
"""


@pytest.mark.parametrize("calls", [("warm_up", "line"), ("warm_up", "score"), ("line", "warm_up")])
def test_two_threads_may_need_the_engine_at_once(calls):
    done = subprocess.run([sys.executable, "-c", MEETING, *calls], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def test_no_function_imports_behind_the_back_of_lazy():
    sources = [path for top in ("tictac", "db", "worker", "producer") for path in (ROOT / top).rglob("*.py")]
    assert sources
    assert [
        f"{path.relative_to(ROOT)}:{node.lineno}"
        for path in sources
        for function in ast.walk(ast.parse(path.read_text()))
        if isinstance(function, ast.FunctionDef | ast.AsyncFunctionDef)
        for node in ast.walk(function)
        if isinstance(node, ast.Import | ast.ImportFrom)
    ] == []
