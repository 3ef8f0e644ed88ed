"""Databases that the release itself has written open whole, and their unfinished jobs go on."""

import json
import signal
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing

import psycopg
import pytest

from tests.support.deployment import Deployment, signal_group
from tests.support.naive import archive_text, naive_judge, random_games
from tests.support.release import ReleaseDeployment
from tests.support.servers import eventually

VIEWS = ("verdicts", "moves", "mistakes", "rejects")
SETTINGS = {"CHUNK_RECORDS": 20, "LEASE_SECONDS": 2}
GAMES = random_games(100, seed=1, sizes=(3,))
MIXED = [
    *({"size": n, "moves": moves, "id": f"é{index}", "n": ""} for index, (n, moves) in enumerate(GAMES[:30])),
    {"size": 3, "moves": [5, 5]},
    {"board": [[0, 0, 3], [0, 3, 0], [0, 0, 5]], "note": 'a "b"'},
    {"board": [[0, 0], [0]]},
    [[3, 3, 3], [5, 5, 0], [0, 0, 0]],
    {"size": 4, "k": 3, "moves": [1, 5, 2]},
]
DIE_MIDWAY = """
import itertools, os
from tictac_db.results.storing import ChunkRows
from tictac_producer import Client

insert, calls = ChunkRows.insert, itertools.count()

def insert_then_die(*arguments):
    insert(*arguments)
    if next(calls) == 2:
        os.kill(os.getpid(), 9)

ChunkRows.insert = insert_then_die
Client().migrate()
"""


@pytest.fixture
def old(releases, database_url, tmp_path):
    with closing(ReleaseDeployment(releases("0001"), tmp_path, database_url, **SETTINGS)) as site:
        yield site


@pytest.fixture
def new(database_url, tmp_path):
    with closing(Deployment(tmp_path, database_url, **SETTINGS)) as site:
        yield site


def view_rows(site, columns):
    def parsed(value):
        return json.loads(value) if isinstance(value, str) and value.startswith("{") else value

    return {
        view: [
            list(map(parsed, row))
            for row in site.sql(f"SELECT {', '.join(columns[view])} FROM {view} ORDER BY 1, 2, 3, 4")
        ]
        for view in VIEWS
    }


def released_part(found, like):
    """What was found, without the fields that records have gained since."""
    if isinstance(like, list) and like and isinstance(like[0], dict):
        return [
            {name: released_part(row[name], value) for name, value in old.items()}
            for row, old in zip(found, like, strict=True)
        ]
    return found


def verdicts_of(site, file):
    return [(row.game, row.verdict, row.moves) for row in site.client.games(file=file)]


def truth(games):
    return [(number, naive_judge(*game)[0], game[1]) for number, game in enumerate(games, 1)]


def test_every_released_field_survives_an_upgrade_that_is_killed(old, new):
    old.write("runs/a.txt", archive_text(GAMES) + "3 1 1\n\n3 x\n")
    old.write("runs/empty.txt", "")
    for number in range(30):
        old.write(f"runs/small/{number:02}.txt", archive_text(GAMES[number : number + 2]))
    old.write("mixed.jsonl", "".join(f"{json.dumps(record)}\n" for record in MIXED))
    old.run("submit", "runs")
    old.run("submit", "mixed.jsonl", "--review", "--nodes", 50)
    commands = [*VIEWS, "jobs", "stats --by opening", "stats --by tag:id", "show --game 3", "show --game 32"]
    before = {command: old.records(*command.split()) for command in commands}
    assert all(before.values())
    columns = {view: list(before[view][0]) for view in VIEWS}
    rows = view_rows(old, columns)
    old.sql("CREATE VIEW my_wins AS SELECT game FROM verdicts WHERE verdict = 'Ezio'")
    wins = sorted(old.sql("SELECT * FROM my_wins"))

    for _ in range(2):
        assert new.start_script(DIE_MIDWAY).wait() == -9
        assert view_rows(new, columns) == rows
    assert "upgrading the database: 80 of " in new.run("migrate").stderr

    assert view_rows(new, columns) == rows
    assert sorted(new.sql("SELECT * FROM my_wins")) == wins
    for command, expected in before.items():
        found = new.records(*command.split())
        assert [list(row.items())[: len(expected[0])] for row in found if command in VIEWS] == [
            list(row.items()) for row in expected if command in VIEWS
        ], "new fields follow the released ones"
        assert released_part(found, expected) == expected, command
    assert verdicts_of(new, "runs/a.txt") == truth(GAMES)
    assert new.sql("SELECT count(*) FROM tictac_inputs") == [(0,)]
    assert "newer tictac" in old.run("verdicts", status=1).stderr

    longer = archive_text(GAMES[:5])
    new.write("runs/small/00.txt", longer)
    # The release's reader may have numbered its records otherwise, so the file is stored anew.
    assert "runs/small/00.txt: this reading replaces the one" in new.run("submit", "runs").stderr
    assert verdicts_of(new, "runs/small/00.txt") == truth(GAMES[:5])


def test_results_that_no_longer_match_their_input_are_worked_out_anew(old, new):
    old.run("submit", old.write("a.txt", archive_text(GAMES) + "3 1 1\n"))
    old.sql("DELETE FROM tictac_rejects")
    assert "`tictac wait 1` works them out anew" in new.run("migrate").stderr
    assert (new.client.wait(1).rejects, verdicts_of(new, "a.txt")) == (1, truth(GAMES))


def test_unfinished_jobs_go_on_and_an_old_worker_stores_nothing(old, new):
    names = ["queued.txt", "cancelled.txt", "parked.txt", "half.txt"]
    for name in names:
        old.write(name, archive_text(GAMES))
        old.run("submit", name, "--detach")
    old.run("cancel", 2)
    old.rig(raise_on=30)
    assert old.start("wait", 3).wait() == 1
    # As a producer leaves it that dies after two chunks.
    for table, column in (("inputs", "chunk"), ("chunks", "number")):
        old.sql(f"DELETE FROM tictac_{table} WHERE job = 4 AND {column} > 2")
    old.sql("UPDATE tictac_jobs SET input_complete = false, chunks = 2, lease_until = 0 WHERE id = 4")
    old.rig(sleep=3600)
    [worker] = old.start_workers()
    eventually(lambda: old.sql("SELECT job FROM tictac_chunks WHERE state = 'running'"))

    assert [job.state for job in new.client.jobs()] == ["queued", "cancelled", "failed", "failed"]
    old.rig()
    eventually(lambda: "token" in worker.log(), "the old worker to fail")
    assert [job.verdicts for job in new.client.jobs()] == [0, 0, 80, 0]
    new.run("wait", 1)
    new.run("retry", 2)
    new.run("retry", 3)
    assert new.records("submit", "half.txt")[0]["job"] in (4, 5)
    signal_group(worker, signal.SIGKILL)
    for name in names:
        assert verdicts_of(new, name) == truth(GAMES), name
    assert new.sql("SELECT count(*) FROM verdicts") == [(4 * len(GAMES),)]


def test_stored_and_queued_games_get_the_names_and_claims_in_their_tags(old, new):
    table = "black,white,first,size,moves,winner\nash,birch,X,3,1 4 2 5 3,ash\nash,birch,O,3,1 4,ash\n"
    for name, arguments in (("done.csv", ()), ("queued.csv", ("--detach",))):
        old.write(name, table)
        old.run("submit", name, *arguments)
    new.run("wait", 2)
    expected = [("ash", "birch", "Altair"), ("birch", "ash", "Ezio")] * 2
    assert new.sql("SELECT altair_name, ezio_name, claimed FROM verdicts ORDER BY job, game") == expected
    assert {game.tags["black"] for game in new.client.verdicts()} == {"ash"}


def test_a_file_half_received_by_an_older_reader_is_read_anew(old, new):
    """The release passed over the rows of a player called Mean, so its numbers are not today's."""
    rows = [
        f"{'ash' if at % 7 else 'Mean'},{size},{' '.join(map(str, moves))}\n"
        for at, (size, moves) in enumerate(GAMES)
    ]
    old.write("half.csv", "by,size,moves\n" + "".join(rows))
    old.run("submit", "half.csv", "--detach")
    for table, column in (("inputs", "chunk"), ("chunks", "number")):
        old.sql(f"DELETE FROM tictac_{table} WHERE {column} > 2")
    old.sql("UPDATE tictac_jobs SET input_complete = false, chunks = 2, lease_until = 0")
    new.run("submit", "half.csv")
    assert verdicts_of(new, "half.csv") == truth(GAMES)
    assert "failed" not in [job.state for job in new.client.jobs()]


def test_endings_and_movers_are_filled_in_as_a_new_submission_has_them(releases, new, database_url, tmp_path):
    names = ["ash", "Zoë", "sh", ""]
    rows = [
        f"{size},{' '.join(map(str, moves[: 4 + index % 20]))},{names[index % 4]},{names[index % 3]}\n"
        for index, (size, moves) in enumerate(random_games(400, seed=2, sizes=(3, 4)))
    ]
    double_three = {"size": 15, "variant": "renju", "moves": [111, 1, 112, 3, 83, 5, 98, 7, 113]}
    with closing(ReleaseDeployment(releases("0002"), tmp_path, database_url)) as old:
        old.write("league.csv", "size,moves,altair,ezio\n" + "".join(rows))
        old.run("submit", "league.csv", "--review")
        old.run("submit", old.write("foul.json", json.dumps(double_three)))
    client = new.client
    again = client.submit(new.folder / "league.csv", review=True, again=True)

    def fields(records, *wanted):
        return [tuple(getattr(each, name) for name in ("game", *wanted)) for each in records]

    for ask, wanted in [
        (client.verdicts, ["termination"]),
        (client.mistakes, ["move", "player", "size", "kind", "better", "outcome_before", "outcome_after"]),
    ]:
        assert fields(ask(1), *wanted) == fields(ask(again), *wanted)
    assert {row.termination for row in client.verdicts(1)} == {"line", "full", None}
    assert {row.player for row in client.mistakes(1)} == {"ash", "Zoë", "sh", None}
    assert fields(client.verdicts(2), "termination") == [(1, "forbidden")]
    assert client.status(1).created_at <= client.status(1).finished_at < client.status(2).finished_at


def test_a_migration_outlasts_transactions_that_take_the_tables_in_another_order(releases, postgres, deploy):
    """Workers of the old version may still be running, and their deadlocks with it must not end it."""
    new = deploy(url := postgres.new_database())
    with closing(ReleaseDeployment(releases("0002"), new.folder, url)) as old:
        old.run("submit", old.write("games.txt", archive_text(GAMES)))
    tables = [name for (name,) in new.sql("SELECT tablename FROM pg_tables WHERE tablename ^@ 'tictac_'")]
    waiting = "SELECT 1 FROM pg_locks WHERE NOT granted AND pg_backend_pid() = ANY(pg_blocking_pids(pid))"

    with ThreadPoolExecutor() as pool, ExitStack() as stack:
        workers = [stack.enter_context(psycopg.connect(url)) for _ in tables]
        for worker, table in zip(workers, tables, strict=True):
            worker.execute(f"SET deadlock_timeout = '1h'; SELECT FROM {table}")  # so the migration gives way
        migration = pool.submit(new.client.migrate)
        for _ in range(3):
            in_its_way = eventually(lambda: [each for each in workers if each.execute(waiting).fetchone()])[0]
            in_its_way.execute("SELECT FROM tictac_jobs; SELECT FROM tictac_chunks; COMMIT")
    migration.result()
    assert verdicts_of(new, "games.txt") == truth(GAMES)
