"""The built package works away from the checkout."""

import os
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

from tests.conftest import unavailable

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parents[1]


@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_submit_and_verdicts_work_when_installed(origin, tmp_path):
    uv = shutil.which("uv") or unavailable("uv is not installed")
    if origin == "wheel":
        subprocess.run([uv, "build", "--quiet", "--wheel", "--out-dir", tmp_path, ROOT], check=True)
        [package] = tmp_path.glob("*.whl")
    elif (ROOT / ".git").exists():
        package = f"git+{ROOT.as_uri()}"
    else:
        pytest.skip("this is not a git checkout")
    target = tmp_path / "site"
    install = [
        "pip",
        "install",
        "--quiet",
        "--no-deps",
        "--python",
        sys.executable,
        "--target",
        target,
        package,
    ]
    subprocess.run([uv, *install], check=True)

    def tictac(*arguments):
        # -S ignores the checkout's editable install, while the path still offers the dependencies.
        path = os.pathsep.join([str(target), sysconfig.get_path("purelib")])
        command = [sys.executable, "-S", target / "bin/tictac", *arguments]
        return subprocess.check_output(
            command, cwd=tmp_path, env=os.environ | {"PYTHONPATH": path}, text=True
        )

    (tmp_path / "game.txt").write_text("3\n3 1 5 7 9 4 6 8 2\n")
    tictac("submit", "game.txt")
    assert (
        tictac("verdicts", "--format", "csv").splitlines()[1]
        == "1,game.txt,1,1,3,3,Ezio,6,9,3,,freestyle,,,,,line,,"
    )
