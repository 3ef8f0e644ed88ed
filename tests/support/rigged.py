"""The `tictac` command, with its computing made slow or faulty as `rig.json` in the current folder says.

sleep: seconds added to each chunk.      raise_on, die_on, hang_on: a record whose chunk does so.
freeze_in_copy: the first process to reach a COPY of verdicts stops its whole worker in the middle of it.
"""

import json
import os
import signal
import time
from pathlib import Path

from tictac_db import results
from tictac_producer.cli import main
from tictac_worker import computing

real_compute, real_insert = computing.compute, results.insert_numbers


def rig():
    try:
        return json.loads(Path("rig.json").read_text())
    except FileNotFoundError:
        return {}


def compute(job, parts, *rest):
    def holds(fault):
        return any(0 <= rig().get(fault, -1) - segment.first < len(segment.lines) for _, segment in parts)

    started = time.monotonic()
    while (left := started + rig().get("sleep", 0) - time.monotonic()) > 0:
        time.sleep(min(left, 0.25))
    if holds("raise_on"):
        raise RuntimeError("rigged to fail")
    if holds("die_on"):
        os.kill(os.getpid(), signal.SIGKILL)
    if holds("hang_on"):
        time.sleep(3600)
    return real_compute(job, parts, *rest)


def insert_numbers(connection, table, numbers):
    real_insert(connection, table, numbers)
    if rig().get("freeze_in_copy") and not Path("frozen").exists():
        with connection.connection.driver_connection.cursor().copy(f"COPY {table.name} FROM STDIN"):
            Path("frozen").write_text(str(os.getpgrp()))
            os.killpg(0, signal.SIGSTOP)


if __name__ == "__main__":
    computing.compute, results.insert_numbers = compute, insert_numbers
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a shell has its background jobs ignore it
    main()
