"""Baseline: `executemany.py FILE ROWS` puts ready-made rows into a table like tictac's."""

import sqlite3
import sys

database = sqlite3.connect(sys.argv[1])
database.execute("PRAGMA journal_mode = WAL")
database.execute(
    "CREATE TABLE verdicts (job INT, file INT, record INT, line INT, size INT, k INT, verdict INT,"
    " decided_at INT, length INT, opening INT, tags TEXT, PRIMARY KEY (job, file, record)) WITHOUT ROWID"
)
with database:
    rows = ((1, 1, game, game, 3, 3, 1, 6, 9, 3) for game in range(int(sys.argv[2])))
    database.executemany("INSERT INTO verdicts VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, NULL)", rows)
database.close()
