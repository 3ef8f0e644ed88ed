"""What the web benchmarks share: a server of their own on loopback, and archives."""

import os
import re
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import httpx
import psutil

from tictac.generating import random_archive

SERVE = ("tictac_producer", "serve", "--port", "0")


@contextmanager
def serving(folder, module=SERVE):
    """A client of a new server on the SQLite file in `folder`, with `process` and `start_seconds` beside."""
    log = Path(folder, "server.log")
    environment = {name: value for name, value in os.environ.items() if not name.startswith("TICTAC_")}
    environment["TICTAC_DATABASE_URL"] = f"sqlite:///{folder}/tictac.db"
    started = time.perf_counter()
    with log.open("wb") as output:
        process = psutil.Popen([sys.executable, "-m", *module], env=environment, stderr=output)
    try:
        while not (announced := re.search(r"http://[0-9.:]+\s", log.read_text())):
            assert process.poll() is None, log.read_text()
            time.sleep(0.01)
        with httpx.Client(base_url=announced[0].strip(), timeout=600, trust_env=False) as server:
            server.get("/healthz").raise_for_status()
            server.process, server.start_seconds = process, time.perf_counter() - started
            yield server
    finally:
        process.terminate()
        process.wait(60)


def wait_until_idle(server):
    """A new server loads the engine in the background."""
    while server.process.cpu_percent(0.5) > 5:
        pass


def peak_bytes(server):
    """The kernel's own high-water mark since the server started, so no spike can hide between samples."""
    status = Path(f"/proc/{server.process.pid}/status").read_text()
    return int(re.search(r"VmHWM:\s*(\d+) kB", status)[1]) * 1024


def games(count, size, distinct):
    """Blocks of `count` random games in all. They repeat after `distinct`, which saves making them."""
    block = b"".join(random_archive(distinct, size, seed=size))
    return [block] * (count // distinct)


def ended(server, job):
    while (found := server.get(f"/api/jobs/{job}").json())["state"] in ("receiving", "queued", "running"):
        time.sleep(0.2)
    return found
