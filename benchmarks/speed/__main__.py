"""Every speed figure beside its baseline: python -m benchmarks.speed [PART ...] [--chart FILE]"""

import argparse

from benchmarks.bench import Bench
from benchmarks.figures import draw_chart, report
from benchmarks.speed import cluster, embedded, growth, starting

PARTS = {
    "start": starting.commands,
    "solve": starting.solving,
    "embedded": embedded.judging,
    "zip": embedded.many_files,
    "review": embedded.reviewing,
    "cluster": cluster.judging,
    "export": growth.exporting,
    "growth": growth.growing,
}

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("parts", nargs="*", metavar="PART", help=f"of {', '.join(PARTS)}; by default all")
parser.add_argument("--chart", metavar="FILE")
arguments = parser.parse_args()
with Bench() as bench:
    figures = report(figure for part in arguments.parts or PARTS for figure in PARTS[part](bench))
if arguments.chart:
    draw_chart(figures, arguments.chart)
