"""The manual's way from nothing to a colleague's first job, run as it is written."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.conftest import unavailable
from tests.support.servers import eventually, free_port

pytestmark = pytest.mark.slow

MANUAL = Path(__file__).parents[3] / "docs/team.md"


def test_a_colleague_submits_over_tls_with_a_token(laptop):
    if not shutil.which("openssl"):
        unavailable("openssl is not on PATH")
    text = MANUAL.read_text()
    for there, here in {
        "games.example": "localhost",
        "0.0.0.0": "127.0.0.1",
        "8443": str(free_port()),
    }.items():
        text = text.replace(there, here)
    on_the_server, on_her_machine = re.findall(r"```sh\n(.*?)```", text, re.DOTALL)
    settings = {name: value for name, value in laptop.environment.items() if not name.startswith("TICTAC_")}
    laptop.environment = settings | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}

    server = laptop.start(program=["bash", "-ec", on_the_server])
    eventually(lambda: "serving on https://" in server.log() or server.poll() is not None)
    assert server.poll() is None, server.log()
    (hers := laptop.folder / "ann").mkdir()
    shutil.copy(laptop.folder / "cert.pem", hers)
    script = on_her_machine.replace("tictac_…", re.search("^tictac_.*", server.log(), re.MULTILINE)[0])
    done = subprocess.run(
        ["bash", "-ec", script], cwd=hers, env=laptop.environment, capture_output=True, text=True
    )

    assert done.returncode == 0, done.stderr
    assert [(job.owner, job.state, job.verdicts) for job in laptop.client.jobs()] == [("ann", "done", 1000)]
    assert sorted(os.listdir(hers)) == ["cert.pem", "games.txt"]
    assert "Traceback" not in server.log()
