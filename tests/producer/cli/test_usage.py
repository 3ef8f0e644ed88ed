"""Exit statuses, and what is said with them."""

GAME = "3 3 1 5 7 9 4 6 8 2\n"


def test_wrong_usage_exits_with_2(laptop):
    for arguments, words in [
        (["submit", "-", "--k", 2], "--k must be a whole number from 3 to 20"),
        (["submit", "-", "--layout", "sideways"], "--layout must"),
        (["submit", "-", "--output", "no/where.csv"], "--output names a folder"),
        (["verdicts", "--verdict", "Desmond"], "--verdict must be one of Altair"),
        (["verdicts", "--tag", "player"], "--tag must be NAME=VALUE"),
        (["stats", "--by", "mood"], "--by must be one of"),
        (["worker", "--queues", "express"], "--queues must be among"),
    ]:
        [line] = laptop.run(*arguments, stdin=GAME, status=2).stderr.splitlines()
        assert words in line


def test_exit_statuses_of_submit_and_judge(laptop):
    for command in ("submit", "judge"):
        laptop.run(command, "-", stdin=GAME + "3 5 5\n")
        laptop.run(command, "-", "--strict", stdin=GAME + "3 5 5\n", status=1)
        assert "nothing usable" in laptop.run(command, "-", stdin="", status=1).stderr
    assert laptop.run("status", 99, status=1).stderr == "tictac: there is no job 99\n"


def test_many_bad_lines_do_not_flood_the_terminal(laptop):
    for command in ("submit", "judge"):
        warnings = laptop.run(command, "-", stdin=(GAME + "3 5 5\n") * 3000).stderr
        assert "3,000 rejects" in warnings
        assert len(warnings.splitlines()) < 25


def test_a_blank_name_gives_way_to_the_default(laptop):
    for name, expected in ((" \t", "a.txt and 1 more"), (" mine ", "mine")):
        files = laptop.write("a.txt", GAME), laptop.write("b.txt", GAME)
        assert laptop.records("submit", *files, "--name", name, "--again")[0]["name"] == expected
