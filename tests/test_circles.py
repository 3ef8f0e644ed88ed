"""No module imports itself, however indirectly. Import-linter checks the layers, but cannot see `lazy`."""

import ast
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

ROOT = Path(__file__).parents[1]
PACKAGES = ("tictac", "db/tictac_db", "worker/tictac_worker", "producer/tictac_producer")


def named_in(source):
    """Every dotted name that a source imports: plainly, for type checking, or through `lazy`."""
    for node in ast.walk(ast.parse(source)):
        match node:
            case ast.Import():
                yield from (alias.name for alias in node.names)
            case ast.ImportFrom():
                yield from (f"{node.module}.{alias.name}" for alias in node.names)
            case ast.Call(func=ast.Name("lazy"), args=[ast.Constant(name)]):
                yield name


def circle_in(sources):
    """A circle among modules, given the source of each by its name. None if there is none."""
    graph = {
        module: {name if name in sources else name.rpartition(".")[0] for name in named_in(source)}
        for module, source in sources.items()
    }
    try:
        TopologicalSorter(graph).prepare()
    except CycleError as error:
        return error.args[1][::-1]
    return None


def test_a_hidden_circle_is_found():
    sources = {
        "p.a": "b = lazy('p.b')",
        "p.b": "if TYPE_CHECKING:\n from p import c",
        "p.c": "from p.a import x",
    }
    assert set(circle_in(sources)) == set(sources)
    assert circle_in(sources | {"p.c": "import os"}) is None


def test_the_four_packages_have_no_circle():
    sources = {
        ".".join(path.relative_to(top.parent).with_suffix("").parts).removesuffix(
            ".__init__"
        ): path.read_bytes()
        for top in map(ROOT.joinpath, PACKAGES)
        for path in top.rglob("*.py")
    }
    assert len(sources) > 100
    assert circle_in(sources) is None
