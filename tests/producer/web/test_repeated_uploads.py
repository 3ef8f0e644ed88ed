"""Uploads go through the ledger, as a script with `curl --fail` sees it."""

import gzip
import json
import shutil
import subprocess
from contextlib import closing

from tests.conftest import unavailable
from tests.producer.test_ledger import GAMES, one_each, zipped
from tests.producer.web.server import Server
from tests.support.naive import archive_text


def test_each_game_counts_once(deploy, database_url):
    if not shutil.which("curl"):
        unavailable("curl is not installed")
    site = deploy(database_url)
    with closing(Server(site)) as server:

        def curl(path, content, fails=False):
            command = ["curl", "-s", "--fail-with-body", "--noproxy", "*", "-T", "-"]
            content = content if isinstance(content, bytes) else archive_text(content).encode()
            sent = subprocess.run(
                [*command, f"{server.url}/api/uploads/{path}"], input=content, capture_output=True
            )
            assert bool(sent.returncode) == fails, sent.stdout
            answer = json.loads(sent.stdout)
            server.ended(answer["job"])
            return answer

        def count():
            return site.client.verdicts().count()

        curl("log.txt", GAMES[:100])
        assert curl("log.txt", GAMES[:150])["notices"] == [
            "log.txt has grown: 50 new records; job 1 holds the first 100"
        ]
        copied = curl("log.txt.gz", gzip.compress(archive_text(GAMES[:150]).encode()))
        assert "already stored in jobs 1 and 2" in copied["notices"][0]
        assert curl("log.txt", GAMES[1:150], fails=True)["code"] == "changed"
        assert count() == 150
        curl("log.txt?replace=true", GAMES[1:150])
        curl("log.txt?k=4", GAMES[1:150])
        assert count() == site.client.verdicts(k=4).count() == 149

        for name, end in (("night.zip", 170), ("copy.zip", 170), ("night.zip", 171)):
            holder = curl(name, zipped(one_each(GAMES[150:end])))["job"]
        for name, games in (
            ("day", GAMES[171:200]),
            ("day?replace=true", GAMES[200:230]),
            ("day.1", GAMES[171:200]),
        ):
            curl(name, games)
        assert count() == 229
        curl("day.1?again=true", GAMES[171:200])
        assert count() == 258

        for _ in range(2):
            assert curl("bad.txt", b"3 1 1\n3 2 2\n", fails=True)["code"] == "nothing_usable"
        assert curl("mixed.txt?strict=true", b"3 1 1\n3 1 4 2 5 3\n", fails=True)["code"] == "not_strict"
        assert curl("clean.txt?strict=true", b"3 1 4 2 5 3\n")["state"] == "done"
        assert "skipped files" in server.delete(f"/api/jobs/{holder - 1}").headers["Tictac-Notices"]
        server.stop()
