"""The `tictac` command, with its computing made slow or faulty as `rig.json` in the current folder says.

sleep: seconds added to a chunk of games, or of a review.
raise_on, die_on, hang_on: a record whose chunk does so.
freeze_in_copy: the first process to write a chunk's rows stops its whole worker in a further COPY.
deaf: a worker never finds a chunk.
spawn: a Celery worker's processes are spawned, as on macOS, and so are not rigged.
"""

import json
import os
import signal
import time
from pathlib import Path

from tictac.formats.entries import ENTRIES
from tictac_db.queue import leases
from tictac_db.results import reviews
from tictac_producer.cli import main
from tictac_worker import computing

real_compute, real_finish = computing.compute, leases.finish
real_store_review = reviews.store


def rig():
    try:
        return json.loads(Path("rig.json").read_text())
    except FileNotFoundError:
        return {}


def compute(parts, *rest):
    def holds(fault):
        return any(0 <= rig().get(fault, -1) - segment.first < len(segment.lines) for _, segment in parts)

    started = time.monotonic()
    has_games = any(segment.dialect != ENTRIES for _, segment in parts)
    while has_games and (left := started + rig().get("sleep", 0) - time.monotonic()) > 0:
        time.sleep(min(left, 0.25))
    if holds("raise_on"):
        raise RuntimeError("rigged to fail")
    if holds("die_on"):
        os.kill(os.getpid(), signal.SIGKILL)
    if holds("hang_on"):
        time.sleep(3600)
    return real_compute(parts, *rest)


def store_review(*arguments):
    time.sleep(rig().get("sleep", 0))
    real_store_review(*arguments)


def finish(connection, *rest, **named):
    if rig().get("freeze_in_copy") and not Path("frozen").exists():
        with connection.connection.driver_connection.cursor().copy("COPY tictac_game_blocks FROM STDIN"):
            Path("frozen").write_text(str(os.getpgrp()))
            os.killpg(0, signal.SIGSTOP)
    real_finish(connection, *rest, **named)


if __name__ == "__main__":
    computing.compute, leases.finish, reviews.store = compute, finish, store_review
    if rig().get("spawn"):
        import billiard

        billiard.set_start_method("spawn")
    if rig().get("deaf"):
        leases.claim_next = lambda *_: None
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a shell has its background jobs ignore it
    main()
