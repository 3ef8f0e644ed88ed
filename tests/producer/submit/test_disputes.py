"""`submit` and `players` say how many games claim another result than their verdict."""

import re
import shlex

import pytest

HEADER = "size,moves,black,white,winner\n"
AGREED = "3,1 4 2 5 3,ash,birch,ash\n3,3 1 5 7 9 4,ash,birch,birch\n3,1 4,ash,birch,birch\n"
WON_DRAW = "3,1 4 2 5 3,ash,birch,draw\n"
DISPUTED = WON_DRAW + "3,5 9 3 7 8 2 4 6 1,ash,,ash\n"


def test_the_count_and_the_command_that_lists_them(laptop):
    assert "disputed" not in laptop.run("submit", laptop.write("a.csv", HEADER + AGREED)).stderr
    assert "disputed" not in laptop.run("players").stderr
    path = laptop.write("b.csv", HEADER + AGREED * 10 + DISPUTED)
    for told in (laptop.run("submit", path).stderr, laptop.run("players").stderr):
        command = re.search(r"2 games are disputed.*`tictac (.*)`", told)[1]
        assert [row["game"] for row in laptop.records(*shlex.split(command))] == [31, 32]


@pytest.mark.parametrize("rows", [WON_DRAW * 3, AGREED + WON_DRAW * 3], ids=["alike", "mixed"])
def test_no_chunk_with_a_claim_is_passed_over(rows, deploy, database_url):
    site = deploy(database_url)
    site.client.submit(site.write("plain.txt", "3 1 4 2 5 3\n"))
    site.client.submit(site.write("a.csv", HEADER + rows))
    assert site.client.verdicts(disputed=True).count() == 3
