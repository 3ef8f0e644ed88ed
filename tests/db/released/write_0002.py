"""Has the release of schema 0002 write `0002.sql`:  python -m tests.db.released.write_0002

Jobs 1 and 2 are those of every dump. Job 3 is done and holds FILES, job 4 holds them too and is queued,
and job 5 holds judged games whose review is queued.
"""

import json
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

from tests.support.release import RELEASES, ReleaseDeployment, unpack_release

MIXED = """{"size": 3, "moves": [3, 1, 5, 7, 9, 4], "id": "a"}
{"size": 3, "moves": [5, 5]}
{"board": [[0, 0, 3], [0, 3, 0], [0, 0, 5]], "id": "b"}
"""
# Each is a game's moves, its players and its winner.
TABLE = [
    ([1, 4, 2, 5, 3], "ash", "Zoë", "ash"),
    ([3, 1, 5, 7, 9, 4], "Zoë", "ash", "ash"),
    ([5, 1], "ash", "birch", "birch"),
    ([5, 5], "ash", "birch", "ash"),
]
REPEATS = 120  # enough for the release to leave the rows to a worker
FIVE = [(1, 1), (1, 3), (2, 1), (3, 3), (3, 1), (5, 3), (4, 1), (7, 3), (5, 1)]


def csv_rows(repeats):
    rows = [f"3,{' '.join(map(str, moves))},{x},{o},{winner},spring\n" for moves, x, o, winner in TABLE]
    return "size,moves,black,white,winner,event\n" + "".join(rows) * repeats


def jsonl_rows(repeats):
    rows = [
        {"size": 3, "moves": moves, "black": x, "white": o, "winner": winner, "event": "spring"}
        for moves, x, o, winner in TABLE
    ]
    return "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows) * repeats


def psq(stones, times, *trailer):
    moves = [f"{x},{y},{time}" for (x, y), time in zip(stones, times, strict=True)]
    return "\n".join(["Piskvorky 15x15, 11:11, 0", *moves, "alder.zip", "bryony.zip", "-1", *trailer, ""])


FILES = {
    "boards.jsonl": '{"board": [[0, 0, 3], [0, 3, 0], [0, 0, 5]], "id": "b"}\n{"board": [[0, 0], [0]]}\n',
    "empty.txt": "",
    "from-zero.txt": "3 0 3 1 4 2\n3 2 0 4 6 8 3\n3 0 4 1 2 3 6\n",
    "labelled.csv": csv_rows(1),
    "plain.txt": "3 5 9 3 7 8 2 4 6 1\n3 3 1 5 7 9 4\n3 1 1\n4 1 5 2 6 3 k=3\n",
    # The release swapped the names of the first two, and gave the third none.
    "psq/0_0_1_1.psq": psq(FIVE, [0] * 3 + [31] * 6, "2,Standard1"),
    "psq/0x1-5(1).psq": psq(FIVE[:5], [0] * 3 + [31] * 2),
    "psq/0x1-9(1).psq": psq(FIVE, [0, 0, 0, 31, 0, 0, 31, 0, 31]),
    "rows.csv": csv_rows(REPEATS),
    "rows.jsonl": jsonl_rows(REPEATS),
}


def main():
    with tempfile.TemporaryDirectory() as source, tempfile.TemporaryDirectory() as folder:
        with closing(ReleaseDeployment(unpack_release(source, RELEASES["0002"]), folder)) as site:
            site.write("mixed.jsonl", MIXED)
            site.run("submit", "mixed.jsonl", "--review")
            site.run("submit", "mixed.jsonl", "--review", "--again", "--detach")
            for name, text in FILES.items():
                site.write(f"all/{name}", text)
            site.run("submit", "all", "--exclude", "rows.*")
            site.run("submit", "all", "--again", "--detach")
            site.run("submit", site.write("reviewed.txt", "3 3 1 5 7 9 4\n").name)
            site.run("review", 5, "--detach")
            site.sql("UPDATE tictac_chunks SET worker = NULL, process = NULL")  # these name the machine
            site.sql("UPDATE tictac_jobs SET process = NULL")
            site.sql("UPDATE tictac_progress SET worker = 'worker' WHERE worker <> ''")
            for view in ("verdicts", "games", "moves", "mistakes", "rejects"):
                site.sql(f"DROP VIEW {view}")  # they are long, and every upgrade makes them anew
        with closing(sqlite3.connect(Path(folder, "tictac.db"))) as connection:
            Path(__file__).with_name("0002.sql").write_text("\n".join(connection.iterdump()) + "\n")


if __name__ == "__main__":
    main()
