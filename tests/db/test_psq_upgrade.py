"""Gomocup records that a release stored under the wrong names, or under none, are right after an upgrade."""

from contextlib import closing

import pytest

from tests.db.released.write_0002 import FIVE, psq
from tests.support.deployment import Deployment
from tests.support.release import RELEASES, ReleaseDeployment

ALDER, BRYONY = "alder.zip", "bryony.zip"
ODD = [0] * 3 + [31] * 6  # the times of a game with a set opening of three stones
EXPORTED = psq(FIVE[:4], [0] * 4, "1,Freestyle")  # Ezio resigned after his own move
MANY = [(f"p{number % 7}.zip", f"q{number}é.zip") for number in range(300)]
# For each file: its text, and its games' names and claims.
FILES = {
    "0_0_1_1.psq": (psq(FIVE, ODD, "2,Standard1"), [(ALDER, BRYONY, "Altair")]),
    "0_0_1_2.psq": (psq(FIVE[:8], ODD[:8], "1,Renju"), [(ALDER, BRYONY, "Ezio")]),
    "0x1-5(1).psq": (psq(FIVE[:5], ODD[:5]), [(ALDER, BRYONY, "Altair")]),
    "0x1-9(1).psq": (psq(FIVE, [0, 0, 0, 31, 0, 0, 31, 0, 31]), [(ALDER, BRYONY, None)]),
    "0x2-5(1).psq": (psq(FIVE[:5], ODD[:5]) * 2, [(ALDER, BRYONY, None)] * 2),
    "by-hand.psq": (psq(FIVE[:5], ODD[:5]), [(ALDER, BRYONY, None)]),
    "drawn.psq": (psq(FIVE[:5], ODD[:5], "0,Renju"), [(ALDER, BRYONY, "Stale")]),
    # The first move after an opening of two took no time, so the release gave the win to the wrong side.
    "instant.psq": (psq(FIVE[:7], ODD[:7], "1,Renju"), [(ALDER, BRYONY, "Altair")]),
    "many.psq": (
        "".join(
            psq(FIVE, ODD[at % 2 :] + [31] * (at % 2), f"{2 - at % 2},Freestyle1")
            .replace(ALDER, first)
            .replace(BRYONY, second)
            for at, (first, second) in enumerate(MANY)
        ),
        [(*names, "Altair") for names in MANY],
    ),
    "table.csv": ("size,moves,program1,program2\n3,1 4 2 5 3,a,b\n", [(None, None, None)]),
}
DIE_MIDWAY = """
import os, zstandard
from tictac_producer import Client

zstandard.decompress = lambda *_: os.kill(os.getpid(), 9)  # after the blocks, before the chunks
Client().migrate()
"""


@pytest.fixture(scope="module", params=RELEASES)
def release(request, releases):
    return request.param, releases(request.param)


@pytest.fixture
def sites(release, database_url, tmp_path):
    with (
        closing(ReleaseDeployment(release[1], tmp_path, database_url)) as old,
        closing(Deployment(tmp_path, database_url)) as new,
    ):
        yield old, new


def test_stored_and_queued_games_after_an_upgrade_that_is_killed(sites, release):
    old, new = sites
    files = FILES | ({"z.psq": (EXPORTED, [(ALDER, BRYONY, "Altair")])} if release[0] == "0002" else {})
    for name, (text, _) in files.items():
        old.write(f"cup/{name}", text)
    old.run("submit", "cup")
    old.run("submit", "cup", "--again", "--detach")
    old.sql("UPDATE tictac_chunks SET state = 'running', lease_until = 1e12 WHERE job = 2")
    before = old.sql("SELECT * FROM verdicts ORDER BY job, file, game")

    assert new.start_script(DIE_MIDWAY).wait() == -9
    assert old.sql("SELECT * FROM verdicts ORDER BY job, file, game") == before

    assert new.client.wait(2, timeout=100).state == "done"
    expected = [(f"cup/{name}", *labels) for name, (_, games) in files.items() for labels in games]
    for job in (1, 2):
        found = [
            (game.file, game.altair_name, game.ezio_name, game.claimed) for game in new.client.games(job)
        ]
        assert found == expected
    in_view = new.sql("SELECT file, altair_name, ezio_name, claimed FROM verdicts WHERE job = 1")
    assert sorted(in_view, key=str) == sorted(expected, key=str)


def test_the_standings_of_real_games(sites, shared):
    old, new = sites
    old.run("submit", shared / "public/gomocup-rules")
    assert {row.player: (row.wins, row.draws, row.losses) for row in new.client.players()} == {
        "KATAGOMO21.R.zip": (1, 0, 0),
        "XL.zip": (1, 0, 0),
        "PELA17.zip": (0, 0, 2),
        "KATAGOMO21.S.zip": (1, 0, 0),
        "SLOWRENJU20.zip": (0, 0, 1),
        "YIXIN18.zip": (0, 2, 0),
        "EMBRYO22.zip": (0, 1, 0),
        "RENJUSOLVER.S.zip": (0, 1, 0),
    }
    assert [game.claimed for game in new.client.verdicts()] == ["Ezio", "Ezio", "Altair", "Stale", "Stale"]
