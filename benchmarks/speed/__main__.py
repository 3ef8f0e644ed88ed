"""Every speed figure beside its baseline: python -m benchmarks.speed [PART ...]"""

import argparse
from functools import partial

from benchmarks.bench import Bench
from benchmarks.figures import report
from benchmarks.speed import (
    analysis,
    cluster,
    embedded,
    gomoku,
    growth,
    ledger,
    many,
    overhead,
    queries,
    reading,
    remote,
    starting,
)

PARTS = {
    "start": starting.commands,
    "solve": starting.solving,
    "embedded": embedded.judging,
    "zip": embedded.many_files,
    "review": embedded.reviewing,
    "cluster": cluster.judging,
    "overhead": overhead.chunk,
    "tables": reading.tables,
    **{kind: partial(gomoku.submitting, kind=kind) for kind in gomoku.FORMATS},
    "gomoku-memory": gomoku.memory,
    "tags": queries.tags,
    "queries": queries.beside_the_release,
    "positions": analysis.positions,
    "players": analysis.players,
    "export": queries.exporting,
    "growth": growth.growing,
    "files": many.files,
    "ledger": ledger.submitting_again,
    "ledger-zip": ledger.submitting_a_zip,
    "remote-export": remote.exporting,
    "remote-submit": ledger.submitting_remotely,
    "chunks": many.chunks,
    "jobs": many.jobs,
}

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("parts", nargs="*", metavar="PART", help=f"of {', '.join(PARTS)}; by default all")
parser.add_argument("--release", action="store_true", help="store the same games with the last release too")
arguments = parser.parse_args()
with Bench(arguments.release) as bench:
    report(figure for part in arguments.parts or PARTS for figure in PARTS[part](bench))
