import sqlite3
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import inspect

from tictac_db import indexes, schema
from tictac_db.bootstrap import open_database
from tictac_db.migrations import upgrade
from tictac_producer import Client, DatabaseRefused


def test_migrations_build_the_tables_of_the_schema(database_url):
    """A new database gets them from `schema` itself, and an older one from the migrations."""
    with closing(open_database(database_url)) as database, database.engine.begin() as connection:
        upgrade.run_migrations(connection, "0001")
    with closing(open_database(database_url)) as database, database.read() as connection:
        context = MigrationContext.configure(connection, opts={"version_table": schema.VERSION_TABLE})
        assert compare_metadata(context, indexes.metadata) == []
        built = inspect(connection)
        for table in schema.metadata.tables.values():
            assert {column["name"] for column in built.get_columns(table.name)} == set(table.columns.keys())
            assert (
                built.get_pk_constraint(table.name)["constrained_columns"] == table.primary_key.columns.keys()
            )


def test_the_known_revision_is_the_last_migration():
    assert ScriptDirectory(str(upgrade.SCRIPTS)).get_current_head() == schema.REVISION


def test_several_first_uses_at_once_migrate_once(deploy, database_url):
    site = deploy(database_url)
    processes = [site.start("migrate") for _ in range(4)]
    assert [process.wait() for process in processes] == [0] * 4, [process.log() for process in processes]
    assert site.sql("SELECT * FROM tictac_version") == [(schema.REVISION,)]


def test_threads_may_create_different_databases_at_once(tmp_path):
    together = threading.Barrier(8)

    def create(number):
        with Client(f"sqlite:///{tmp_path / str(number)}.db") as client:
            together.wait()
            return client.migrate(), client.totals().jobs

    with ThreadPoolExecutor(together.parties) as threads:
        created = list(threads.map(create, range(together.parties)))
    assert created == [((None, schema.REVISION), 0)] * together.parties


def test_sqlite_is_in_wal_mode(laptop):
    laptop.client.migrate()
    assert laptop.sql("PRAGMA journal_mode") == [("wal",)]


def test_a_newer_database_is_refused_and_untouched(deploy, database_url):
    site = deploy(database_url)
    site.client.migrate()
    site.sql("UPDATE tictac_version SET version_num = '0999'")
    with Client(database_url) as client, pytest.raises(DatabaseRefused, match="newer tictac"):
        client.submit_records([{"size": 3, "moves": [1]}])
    assert site.sql("SELECT version_num, (SELECT count(*) FROM tictac_jobs) FROM tictac_version") == [
        ("0999", 0)
    ]


def test_clashing_tables_are_refused_and_untouched(deploy, database_url):
    site = deploy(database_url)
    site.sql("CREATE TABLE moves (dance text)")
    with pytest.raises(DatabaseRefused, match=r"not tictac's \(moves\)"):
        site.client.migrate()
    with closing(open_database(database_url)) as database, database.engine.connect() as connection:
        assert inspect(connection).get_table_names() == ["moves"]


def test_a_refused_sqlite_file_keeps_every_byte(tmp_path):
    theirs, notes = tmp_path / "theirs.db", tmp_path / "notes.db"
    with closing(sqlite3.connect(theirs)) as connection:
        connection.execute("CREATE TABLE Verdicts (court text)")
    notes.write_text("not a database\n" * 100)
    for file in (theirs, notes):
        before = file.read_bytes()
        with Client(f"sqlite:///{file}") as client, pytest.raises(DatabaseRefused):
            client.migrate()
        assert file.read_bytes() == before


def test_other_tables_can_share_the_database(deploy, database_url):
    site = deploy(database_url)
    site.sql("CREATE TABLE jobs AS SELECT 'baker' AS trade")
    site.sql("CREATE TABLE alembic_version AS SELECT 'abc' AS version_num")
    assert site.client.submit_records([{"size": 3, "moves": [1]}]).verdicts == 1
    assert site.sql("SELECT * FROM jobs, alembic_version") == [("baker", "abc")]


def test_a_user_s_own_table_of_jobs_stays(deploy, database_url):
    site = deploy(database_url)
    site.sql("CREATE TABLE jobs AS SELECT 7 AS mine")
    assert site.client.submit_records([{"size": 3, "moves": [1, 4, 2, 5, 3]}]).verdicts == 1
    assert site.sql("SELECT * FROM jobs") == [(7,)]
