"""Baseline: `plain_judge.py FILE` judges with line counters, checks nothing and stores nothing."""

import json
import sys
from collections import Counter


def verdict(text):
    size, *moves = map(int, text.split())
    counters = [0] * (2 * size + 2)
    step = 1
    for move in moves:
        row, col = divmod(move - 1, size)
        counters[row] += step
        counters[size + col] += step
        if row == col:
            counters[-1] += step
        if row + col == size - 1:
            counters[-2] += step
        if step * size in (counters[row], counters[size + col], counters[-1], counters[-2]):
            return "altair" if step == 1 else "ezio"
        step = -step
    return "stale"


if __name__ == "__main__":
    with open(sys.argv[1]) as archive:
        print(json.dumps(Counter(map(verdict, archive))))
