"""A reader without write permission reads where SQLite can, and is told the true cause where it cannot."""

import os
import re
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from tests.db.test_servers import GAME, as_new_role
from tictac_db.bootstrap import open_database
from tictac_db.connection import read_only
from tictac_db.migrations import upgrade
from tictac_producer import Client, DatabaseRefused, DatabaseUnavailable


@pytest.fixture
def file(tmp_path):
    """A database with one game, which nobody has open."""
    with Client(f"sqlite:///{tmp_path}/tictac.db", "") as owner:
        owner.submit_records([GAME])
    return tmp_path / "tictac.db"


@pytest.fixture
def reader(file, monkeypatch):
    """It takes the file for protected, which no mode would make it for root."""
    monkeypatch.setattr(read_only, "is_protected", lambda file: True)
    with Client(f"sqlite:///{file}", "") as reader:
        yield reader


def rename_job(file, *statements):
    with closing(sqlite3.connect(file, isolation_level=None)) as owner:
        for statement in ("UPDATE tictac_jobs SET name = 'new'", *statements):
            owner.execute(statement)


def games_of(file):
    as_anyone = ["setpriv", "--bounding-set", "-dac_override,-dac_read_search"] if os.geteuid() == 0 else []
    command = [sys.executable, "-m", "tictac_producer", "games", "--format", "lines"]
    done = subprocess.run(
        [*as_anyone, *command, "--database", f"sqlite:///{file}"], capture_output=True, text=True
    )
    return done.stdout + done.stderr


@pytest.mark.skipif(sys.platform != "linux", reason="the lock is Linux's own")
def test_an_owner_who_comes_and_goes_does_not_disturb_a_reader(file, reader):
    with reader._database.snapshot() as connection:
        rename_job(file)
        assert connection.exec_driver_sql("SELECT name FROM tictac_jobs").scalar() == "records"
    assert reader.status(1).name == "new"


def test_a_reader_under_whom_the_file_changes_is_told_so(file, reader):
    growth = "CREATE TABLE other AS SELECT zeroblob(100000)", "PRAGMA wal_checkpoint"
    with pytest.raises(DatabaseUnavailable, match="written to while it was being read"):  # noqa: SIM117
        with reader._database.snapshot():
            rename_job(file, *growth)
    assert reader.games().count() == 1


def test_the_log_of_a_linked_database_is_read(file, tmp_path):
    (tmp_path / "link.db").symlink_to(file)
    with Client(f"sqlite:///{file}", "") as owner:
        owner.submit_records([GAME])
        file.chmod(0o444)
        assert games_of(tmp_path / "link.db") == "3 1 4 2 5 3\n" * 2


def test_a_file_that_may_not_be_read(file):
    file.chmod(0)
    assert f"this user may not read {file}" in games_of(file)


def test_a_copy_with_a_log_but_without_its_index(file, tmp_path):
    (copy := tmp_path / "copy").mkdir()
    with Client(f"sqlite:///{file}", "") as owner:
        owner.submit_records([GAME])
        for name in ("tictac.db", "tictac.db-wal"):
            shutil.copy(tmp_path / name, copy)
    copy.chmod(0o555)
    assert "needs tictac.db-shm, which is missing" in games_of(copy / "tictac.db")


def test_a_reader_is_told_that_the_owner_has_to_upgrade(database_url, request):
    with closing(open_database(database_url)) as database, database.engine.begin() as connection:
        upgrade.run_migrations(connection, "0001")
    url = f"{database_url}?mode=ro"
    if not database_url.startswith("sqlite"):
        right = "GRANT SELECT ON ALL TABLES IN SCHEMA public TO {}"
        url = as_new_role(request.getfixturevalue("postgres"), database_url, right)
    with (
        Client(url, "") as reader,
        pytest.raises(DatabaseRefused, match="have its owner run `tictac migrate`"),
    ):
        reader.games()


def test_the_grants_that_the_error_and_the_manual_name_let_a_role_query(deploy, postgres):
    site = deploy(postgres.new_database())
    site.client.submit_records([GAME], review=True)
    manual = (Path(__file__).parents[2] / "docs/operating.md").read_text()
    from_manual = re.search(r"```sql\n(.*?)```", manual, re.DOTALL)[1].replace("analyst", "{0}")
    with_a_view = deploy(as_new_role(postgres, site.database, "GRANT SELECT ON verdicts TO {}"))
    assert with_a_view.sql("SELECT verdict FROM verdicts") == [("Altair",)]
    with pytest.raises(DatabaseRefused) as refusal:
        with_a_view.client.games()
    from_error = [f"{grant} TO {{}}" for grant in re.findall("`(GRANT .*?)`", str(refusal.value))]
    site.sql("REVOKE ALL ON SCHEMA public FROM PUBLIC")
    for grants in (from_error, [from_manual]):
        analyst = deploy(as_new_role(postgres, site.database, *grants))
        for query in ("jobs", "verdicts", "mistakes", "stats", "players", "openings", "workers", "tokens"):
            assert list(getattr(analyst.client, query)()) == list(getattr(site.client, query)())
        with pytest.raises(DatabaseRefused, match="to store"):
            analyst.client.delete(1)
    site.sql("CREATE TABLE added_by_an_upgrade ()")
    assert analyst.sql("SELECT count(*) FROM added_by_an_upgrade") == [(0,)]
