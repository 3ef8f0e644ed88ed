"""A release, taken from git history and run with this environment's libraries."""

import io
import subprocess
import sys
import tarfile
import tempfile
from contextlib import suppress
from pathlib import Path

from tests.support.deployment import Deployment
from tests.support.servers import ServerMissing

RELEASES = {"0001": "7cf1f37", "0002": "7bb9b2d"}  # by the schema that each one writes
ROOT = Path(__file__).parents[2]
KEPT = ROOT / ".venv/releases"


def unpack_release(folder, release=RELEASES["0001"]):
    archive = subprocess.run(["git", "-C", ROOT, "archive", release], capture_output=True)
    if archive.returncode:
        raise ServerMissing(f"the git history of this checkout lacks release {release}")
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
        files.extraction_filter = getattr(tarfile, "data_filter", None)  # Python 3.11.2 has no filters
        files.extractall(folder)
    return Path(folder)


def kept_release(schema):
    """The source of the release that writes a schema. All runs share it, so that it compiles only once."""
    if not (source := KEPT / RELEASES[schema]).exists():
        KEPT.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=KEPT) as folder:
            draft = unpack_release(Path(folder, "draft"), RELEASES[schema])
            with suppress(OSError):  # another process was quicker
                draft.rename(source)
    return source


class ReleaseDeployment(Deployment):
    """Its commands and workers are the release's. `client` is today's, and using it upgrades."""

    def __init__(self, source, *where, **settings):
        super().__init__(*where, **settings)
        self.rigged = (sys.executable, source / "tests/support/rigged.py")
        self.environment["PYTHONPATH"] = ":".join(
            str(source / top) for top in ("", "db", "worker", "producer")
        )

    def live_workers(self):
        if not self.processes:
            self.run("migrate")
        return {name for (name,) in self.sql("SELECT name FROM tictac_workers")}
