"""The files that the last release stored are still known, as they were to it and better."""

import gzip
from contextlib import closing

import pytest

from tests.producer.test_ledger import GAMES, one_each, zipped
from tests.support.deployment import Deployment
from tests.support.naive import archive_text
from tests.support.release import ReleaseDeployment
from tictac_producer import InputChanged


def test_what_the_release_stored_counts_once(releases, tmp_path, database_url, monkeypatch):
    def put(name, content):
        (path := tmp_path / "runs" / name).parent.mkdir(exist_ok=True)
        with path.open("ab") as file:
            file.write(content if isinstance(content, bytes) else archive_text(content).encode())
        return path

    def packed(games):
        return gzip.compress(archive_text(games).encode())

    def assert_holds(*spans):
        assert sorted(row.moves for row in client.games()) == sorted(
            moves for each in spans for _, moves in each
        )

    put("night.zip", zipped(one_each(GAMES[:12])))
    put("log.gz", packed(GAMES[12:30]))
    put("log.txt", GAMES[30:50])
    put("one.txt", GAMES[60:61])
    put("skipped.txt", GAMES[61:65])
    with closing(ReleaseDeployment(releases("0002"), tmp_path, database_url)) as old:
        old.run("submit", "runs", "--exclude", "skipped.txt")
        put("log.txt", GAMES[50:60])
        old.run("submit", "runs", "--exclude", "skipped.txt")
    monkeypatch.chdir(tmp_path)
    with closing(Deployment(tmp_path, database_url)) as new:
        client = new.client
        assert client.submit("runs", exclude="skipped.txt").job == 2
        assert client.submit("runs").verdicts == 4
        put("log.gz", packed(GAMES[65:70]))
        put("log.txt", GAMES[70:80])
        put("copy.txt", GAMES[30:60])
        put("copy.zip", (tmp_path / "runs/night.zip").read_bytes())
        client.submit("runs")
        assert_holds(GAMES[:80])
        put("night.zip", b"").write_bytes(zipped(one_each(GAMES[:12] + GAMES[80:81])))
        with pytest.raises(InputChanged):
            client.submit("runs/night.zip")
        client.submit("runs/night.zip", replace=True)
        client.submit("runs/night.zip")
        assert_holds(GAMES[:81])
