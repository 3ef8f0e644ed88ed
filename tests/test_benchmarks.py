"""The benchmarks seldom run, so a change to what they import would go unnoticed."""

from importlib import import_module
from pathlib import Path

ROOT = Path(__file__).parents[1]


def test_every_benchmark_imports_or_lacks_only_a_library_to_compare_with():
    paths = [path.relative_to(ROOT) for path in (ROOT / "benchmarks").rglob("[a-z]*.py")]
    missing = set()
    for path in paths:
        try:
            import_module(".".join(path.with_suffix("").parts))
        except ModuleNotFoundError as error:
            missing.add(error.name)
    assert paths
    assert missing <= {"duckdb", "pyspiel"}
